package structs

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// A site pairs a Go type with the column that fills it. Either may be nested.
type site struct {
	goType reflect.Type
	goName string // as in Order.Items[].Price
	tag    tag

	column *vector.Type
	path   colpath.Path

	used *[]string // collects the paths to read
}

// A filler sets each cell of dst from a slot of src, starting at slot from. A null gives the zero value.
// The values that it sets share no memory with src, or with the old contents of dst.
type filler func(dst mem.Cells, src *column.Data, from int) *fault

// A rule returns the filler for a site whose column has a certain type, or nil if it does not handle the Go type.
type rule func(*site) (filler, error)

func ruleFor(t *vector.Type) rule {
	switch t.Kind {
	case vector.KindBool:
		return bindBool
	case vector.KindInt8, vector.KindInt16, vector.KindInt32, vector.KindInt64,
		vector.KindUint8, vector.KindUint16, vector.KindUint32, vector.KindUint64:
		return bindInteger
	case vector.KindFloat16, vector.KindFloat32, vector.KindFloat64:
		return bindFloat
	case vector.KindDecimal:
		return bindDecimal
	case vector.KindString, vector.KindBinary, vector.KindFixedBinary, vector.KindUUID:
		return bindBytes
	case vector.KindDate, vector.KindTimestamp:
		return bindInstant
	case vector.KindTime:
		return bindTimeOfDay
	case vector.KindDuration:
		return bindDuration
	case vector.KindInterval:
		return bindInterval
	case vector.KindList:
		return bindList
	case vector.KindMap:
		return bindMap
	case vector.KindStruct:
		return bindStruct
	case vector.KindVariant:
		return bindVariant
	default:
		return func(*site) (filler, error) { return nil, nil }
	}
}

func bind(s *site) (filler, error) {
	for _, try := range []rule{bindNullable, bindAny, bindScanner, ruleFor(s.column), bindText} {
		fill, err := try(s)
		if err != nil && s.column.Content == vector.ContentNull {
			break
		}
		if fill != nil || err != nil {
			return fill, err
		}
	}
	if s.column.Content == vector.ContentNull { // a column of the null type fits any Go type, unless it holds a value after all
		return reflectFiller(s, func(reflect.Value, *column.Data, int) error { return errUnfit }), nil
	}
	return nil, s.unfit("")
}

// unfit returns the error for a type that cannot take the column, with a reason if there is more to say.
func (s *site) unfit(reason string, args ...any) error {
	if reason != "" {
		reason = ": " + fmt.Sprintf(reason, args...)
	}
	if len(s.path) == 0 {
		return fmt.Errorf("%v cannot take rows%s", s.goType, reason)
	}
	return fmt.Errorf("%v cannot take %s of type %v%s", s, s.columnName(), s.column, reason)
}

func (s *site) String() string { return fmt.Sprintf("field %s (%v)", s.goName, s.goType) }

func (s *site) columnName() string { return fmt.Sprintf("column %q", strings.Join(s.path, ".")) }

// A fault is the error for a value that does not fit its Go variable, with its slot.
type fault struct {
	slot int
	err  error
}

// errUnfit is the cause of a fault that needs no explanation beyond the value itself.
var errUnfit = errors.New("unfit value")

func (s *site) fault(src *column.Data, slot int, cause error) *fault {
	var value string
	switch v := s.viewer()(src).Value(slot).(type) {
	case nil:
		value = "null"
	case string, []byte:
		value = fmt.Sprintf("%.60q", v)
	default:
		value = strings.Trim(fmt.Sprintf("%.80q", fmt.Sprint(v)), `"`) // a list may hold any text
	}
	err := fmt.Errorf("%s: %v cannot hold %s", s.columnName(), s, value)
	if !errors.Is(cause, errUnfit) {
		err = fmt.Errorf("%w: %w", err, cause)
	}
	return &fault{slot, err}
}

// viewer returns a function that shows the column's storage as a vector.
func (s *site) viewer() func(*column.Data) vector.Vector {
	data := &column.Batch{Columns: make([]*column.Data, 1)}
	batch := batchdata.View(&vector.Schema{Fields: []vector.Field{{Type: *s.column}}}, data)
	return func(d *column.Data) vector.Vector {
		data.Columns[0] = d
		return batch.Column(0)
	}
}

// typedFiller makes a filler from a function that converts one non-null slot.
func typedFiller[T any](s *site, convert func(src *column.Data, slot int) (T, error)) filler {
	return func(dst mem.Cells, src *column.Data, from int) *fault {
		out := mem.As[T](dst)
		for i := range dst.Len() {
			var value T
			if !src.IsNull(from + i) {
				var err error
				if value, err = convert(src, from+i); err != nil {
					return s.fault(src, from+i, err)
				}
			}
			*out.At(i) = value
		}
		return nil
	}
}

// reflectFiller is like typedFiller, for a type that is known only at run time. set gets a zeroed dst.
func reflectFiller(s *site, set func(dst reflect.Value, src *column.Data, slot int) error) filler {
	return func(dst mem.Cells, src *column.Data, from int) *fault {
		for i := range dst.Len() {
			cell := dst.Value(i)
			cell.SetZero()
			if src.IsNull(from + i) {
				continue
			}
			if err := set(cell, src, from+i); err != nil {
				return s.fault(src, from+i, err)
			}
		}
		return nil
	}
}

// bindAny gives an empty interface the form of [vector.Vector.Value].
func bindAny(s *site) (filler, error) {
	if !mem.CanView[any](s.goType) || s.tag.json && holdsJSON(s.column.Kind) {
		return nil, nil
	}
	return values[any](s)
}

// values fills a T with what [vector.Vector.Value] returns, which must be a T.
func values[T any](s *site) (filler, error) {
	if name, found := repeatedName(s.column); found {
		return nil, s.unfit("a map cannot hold both fields named %q", name)
	}
	view := s.viewer()
	return typedFiller(s, func(src *column.Data, slot int) (T, error) { return view(src).Value(slot).(T), nil }), nil
}

func repeatedName(t *vector.Type) (name string, found bool) {
	seen := make(map[string]bool, len(t.Fields))
	for i := range t.Fields {
		f := &t.Fields[i]
		if seen[f.Name] && t.Kind == vector.KindStruct {
			return f.Name, true
		}
		seen[f.Name] = true
		if name, found := repeatedName(&f.Type); found {
			return name, true
		}
	}
	return "", false
}
