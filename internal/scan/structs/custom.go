package structs

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// scanner is sql.Scanner. Importing its package would link it into every program.
type scanner interface{ Scan(src any) error }

func isScanner(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[scanner]())
}

// bindScanner fills a sql.Scanner by its Scan method, unless the column has a more direct way into it.
func bindScanner(s *site) (filler, error) {
	isRow := len(s.path) == 0
	if isRow || !isScanner(s.goType) || s.tag.json || s.tag.logical.name != "" || s.bypassesScan() {
		return nil, nil
	}
	if name, found := repeatedName(s.column); found {
		return nil, s.unfit("a map cannot hold both fields named %q", name)
	}
	value := driverValues(s)
	return reflectFiller(s, func(dst reflect.Value, src *column.Data, slot int) error {
		return dst.Addr().Interface().(scanner).Scan(value(src, slot))
	}), nil
}

// bypassesScan reports whether the Go type has the column's own shape, or parses its text. The Scan
// method of such a type is written for some database's encoding, as that of a PostgreSQL array is.
func (s *site) bypassesScan() bool {
	t := s.goType
	//exhaustive:ignore every other kind goes to Scan
	switch s.column.Kind {
	case vector.KindList:
		return t.Kind() == reflect.Slice || t.Kind() == reflect.Array
	case vector.KindMap:
		return t.Kind() == reflect.Map
	case vector.KindStruct:
		return mem.CanView[map[string]any](t) || t.Kind() == reflect.Struct && hasExportedField(t)
	case vector.KindUUID, vector.KindFixedBinary, vector.KindBinary:
		return isBytes(t) && t.Kind() == reflect.Array || !isBytes(t) && unmarshalsText(t) && s.column.Kind != vector.KindFixedBinary
	case vector.KindString, vector.KindDecimal:
		return unmarshalsText(t)
	default:
		return false
	}
}

func hasExportedField(t reflect.Type) bool {
	return slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// driverValues returns a function that gives a slot as a database driver would, where there is such a form.
func driverValues(s *site) func(src *column.Data, slot int) any {
	view := s.viewer()
	return func(src *column.Data, slot int) any {
		//exhaustive:ignore the others go by their Go type
		switch s.column.Kind {
		case vector.KindUUID:
			return uuidText(src, slot)
		case vector.KindVariant:
			return src.Variant(slot).AppendJSON(nil, nil)
		case vector.KindDuration:
			return valueAt[int64](src, slot)
		}
		switch v := view(src).Value(slot).(type) {
		case int8, int16, int32:
			return reflect.ValueOf(v).Int()
		case uint8, uint16, uint32, uint64:
			if n := reflect.ValueOf(v).Uint(); n <= math.MaxInt64 {
				return int64(n)
			}
			return fmt.Sprint(v)
		case vector.Float16:
			return float64(v.Float32())
		case float32:
			return float64(v)
		case vector.Decimal:
			return v.String()
		case time.Duration:
			return timeOfDayText(v)
		default:
			return v
		}
	}
}

func timeOfDayText(sinceMidnight time.Duration) string {
	if sinceMidnight == 24*time.Hour { // which some databases allow
		return "24:00:00"
	}
	return time.Time{}.Add(sinceMidnight).Format("15:04:05.999999999")
}

// scanNulls passes nil to the Scan method for each null, except those that stand for a null parent.
func scanNulls(s *site, dst mem.Cells, src, parent *column.Data, from int) *fault {
	for i := range dst.Len() {
		if slot := from + i; src.IsNull(slot) && !parent.IsNull(slot) {
			if err := dst.Value(i).Addr().Interface().(scanner).Scan(nil); err != nil {
				return s.fault(src, slot, err)
			}
		}
	}
	return nil
}

// bindText fills an encoding.TextUnmarshaler that no other rule takes, from a column that is not nested.
func bindText(s *site) (filler, error) {
	t, kind := s.goType, s.column.Kind
	// A time.Time takes only dates and timestamps, so that another column is refused before any row is read.
	if !unmarshalsText(t) || t == reflect.TypeFor[time.Time]() || len(s.column.Fields) > 0 || kind == vector.KindInterval || kind == vector.KindVariant {
		return nil, nil
	}
	layout, bitSize := time.RFC3339Nano, 64
	switch {
	case kind == vector.KindDate:
		layout = time.DateOnly
	case kind == vector.KindTimestamp && !s.column.UTC:
		layout = "2006-01-02T15:04:05.999999999"
	case kind == vector.KindFloat32:
		bitSize = 32
	}
	value := driverValues(s)
	return fromText(s, func(src *column.Data, slot int) string {
		switch v := value(src, slot).(type) {
		case time.Time:
			return v.Format(layout)
		case float64:
			return strconv.FormatFloat(v, 'f', -1, bitSize)
		case []byte:
			return string(v)
		default:
			return fmt.Sprint(v)
		}
	}), nil
}
