package testtable

import (
	"maps"
	"slices"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// As returns a value in the form of vector.Vector.Value for a type, which may be wider than the value's.
func As(value any, t vector.Type) any {
	switch value := value.(type) {
	case Object:
		if t.Kind == vector.KindMap {
			return mapped(slices.Sorted(maps.Keys(value)), func(key string) vector.MapEntry { return vector.MapEntry{Key: key, Value: value[key]} })
		}
		fields := Object{}
		for _, f := range t.Fields {
			fields[f.Name] = As(value[f.Name], f.Type)
		}
		return fields
	case []string:
		return mapped(value, func(s string) any { return s })
	case []any:
		return mapped(value, func(element any) any { return As(element, t.Fields[0].Type) })
	case []vector.MapEntry:
		return mapped(value, func(e vector.MapEntry) vector.MapEntry {
			return vector.MapEntry{Key: As(e.Key, t.Fields[0].Type), Value: As(e.Value, t.Fields[1].Type)}
		})
	case date:
		return time.Time(value)
	case int8:
		return integerAs(int64(value), t)
	case int16:
		return integerAs(int64(value), t)
	case int32:
		return integerAs(int64(value), t)
	case int64:
		return integerAs(value, t)
	case float32:
		if t.Kind == vector.KindFloat64 {
			return float64(value)
		}
	case vector.Decimal:
		return must(vector.ParseDecimal(value.Rat().FloatString(t.Scale)))
	}
	return value
}

func integerAs(n int64, t vector.Type) any {
	if t.Kind == vector.KindDecimal {
		return As(vector.NewDecimal(n, 0), t)
	}
	return map[vector.Kind]any{
		vector.KindInt8: int8(n), vector.KindInt16: int16(n), vector.KindInt32: int32(n), vector.KindInt64: n, vector.KindFloat64: float64(n),
	}[t.Kind]
}
