package testtable

import (
	"bytes"
	"cmp"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// statsPrefix is the number of characters that bounds keep of a string.
const statsPrefix = 32

// statsOf returns statistics that are as loose as the protocol allows: strings and timestamps are cut, and NaN is left out.
func (t *Table) statsOf(rows [][]any) Object {
	least, most, nulls := Object{}, Object{}, Object{}
	for i, f := range t.Schema.Fields {
		if !slices.Contains(t.PartitionColumns, f.Name) {
			t.addStats(f, mapped(rows, func(row []any) any { return row[i] }), least, most, nulls)
		}
	}
	return Object{"numRecords": int64(len(rows)), "minValues": least, "maxValues": most, "nullCount": nulls}
}

func (t *Table) addStats(f vector.Field, values []any, least, most, nulls Object) {
	name := t.physicalName(f)
	if f.Type.Kind == vector.KindStruct {
		a, b, c := Object{}, Object{}, Object{}
		least[name], most[name], nulls[name] = a, b, c
		for _, part := range f.Type.Fields {
			t.addStats(part, mapped(values, func(v any) any { fields, _ := v.(Object); return fields[part.Name] }), a, b, c)
		}
		return
	}
	numRows := len(values)
	values = slices.DeleteFunc(values, func(v any) bool { return v == nil })
	nulls[name] = int64(numRows - len(values))
	values = slices.DeleteFunc(values, func(v any) bool { r := reflect.ValueOf(v); return r.CanFloat() && math.IsNaN(r.Float()) })
	if len(values) > 0 && hasBounds(f.Type) {
		least[name], most[name] = cut(slices.MinFunc(values, Compare), f.Type), cut(slices.MaxFunc(values, Compare), f.Type)
	}
}

func hasBounds(t vector.Type) bool {
	return len(t.Fields) == 0 && !slices.Contains([]vector.Kind{vector.KindBool, vector.KindBinary, vector.KindVariant}, t.Kind)
}

// A date is a time.Time that JSON has without a clock.
type date time.Time

func (d date) MarshalText() ([]byte, error) {
	return time.Time(d).AppendFormat(nil, time.DateOnly), nil
}

func cut(bound any, t vector.Type) any {
	switch bound := bound.(type) {
	case string:
		characters := []rune(bound)
		return string(characters[:min(len(characters), statsPrefix)])
	case time.Time:
		if t.Kind == vector.KindDate {
			return date(bound)
		}
		return bound.Truncate(time.Millisecond)
	default:
		return bound
	}
}

// Compare orders two primitive values of one type. NaN is above every number, as in filters.
func Compare(a, b any) int {
	switch a := a.(type) {
	case string:
		return cmp.Compare(a, b.(string))
	case []byte:
		return bytes.Compare(a, b.([]byte))
	case [16]byte, bool:
		return cmp.Compare(string(singleValue(a, vector.Type{})), string(singleValue(b, vector.Type{})))
	case time.Time:
		return a.Compare(b.(time.Time))
	case vector.Decimal:
		return a.Rat().Cmp(b.(vector.Decimal).Rat())
	case float32, float64:
		return cmp.Compare(-reflect.ValueOf(b).Float(), -reflect.ValueOf(a).Float())
	default:
		return cmp.Compare(reflect.ValueOf(a).Int(), reflect.ValueOf(b).Int())
	}
}

func mapped[T, U any](values []T, f func(T) U) []U {
	results := make([]U, len(values))
	for i, value := range values {
		results[i] = f(value)
	}
	return results
}
