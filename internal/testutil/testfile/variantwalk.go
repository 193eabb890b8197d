package testfile

import (
	"bytes"
	"math/big"
	"slices"

	"github.com/parqvec/parqvec/variant"
	"github.com/parqvec/parqvec/vector"
)

// Comparable returns a value in a form that [Diff] can compare, with the same form for
// each variant in it whether that is a model or a variant.Value.
func Comparable(value any) any {
	switch v := value.(type) {
	case variant.Value:
		return walk(v)
	case Primitive:
		return plainPrimitive(v)
	case []any:
		elements := make([]any, len(v))
		for i := range v {
			elements[i] = Comparable(v[i])
		}
		return elements
	case map[string]any:
		fields := map[string]any{}
		for name := range v {
			fields[name] = Comparable(v[name])
		}
		return fields
	default:
		return value
	}
}

func plainPrimitive(p Primitive) any {
	switch v := p.Value.(type) {
	case int8:
		return int64(v)
	case int16:
		return int64(v)
	case int32:
		return int64(v)
	case float32:
		return float64(v)
	case vector.Decimal:
		return plainDecimal(v.Unscaled.Big(), v.Scale)
	}
	if t := primitiveTypes[p.ID]; t.Kind == vector.KindDate || t.Kind == vector.KindTimestamp {
		return []any{t.Kind == vector.KindDate, t.UTC, p.Value}
	}
	return p.Value
}

func plainDecimal(unscaled *big.Int, scale int) any { return []any{unscaled.String(), scale} }

func walk(v variant.Value) any {
	switch kind := v.Kind(); kind {
	case variant.KindBool:
		return sure(v.Bool())
	case variant.KindInt:
		return sure(v.Int())
	case variant.KindFloat:
		return sure(v.Float())
	case variant.KindDecimal:
		unscaled, scale, _ := v.Decimal()
		return plainDecimal(unscaled, scale)
	case variant.KindString:
		return sure(v.Text())
	case variant.KindBinary:
		return bytes.Clone(sure(v.Bytes()))
	case variant.KindUUID:
		return sure(v.UUID())
	case variant.KindDate, variant.KindTimestamp, variant.KindTimestampNTZ:
		return []any{kind == variant.KindDate, kind == variant.KindTimestamp, sure(v.Time())}
	case variant.KindTimeOfDay:
		return sure(v.TimeOfDay())
	case variant.KindArray:
		elements := make([]any, v.Len())
		for i := range elements {
			elements[i] = walk(sure(v.Index(i)))
		}
		return elements
	case variant.KindObject:
		fields := map[string]any{}
		for name := range v.Fields() {
			fields[name] = walk(sure(v.Field(name)))
		}
		return fields
	default:
		return nil
	}
}

func sure[T any](value T, ok bool) T {
	if !ok {
		panic("testfile: a variant lacks what its kind promises")
	}
	return value
}

// IsSorted reports whether each object in v has its fields in the order of their names.
func IsSorted(v variant.Value) bool {
	var names []string
	parts := slices.Collect(v.Elements())
	for name, field := range v.Fields() {
		names, parts = append(names, name), append(parts, field)
	}
	return slices.IsSorted(names) && !slices.ContainsFunc(parts, func(part variant.Value) bool { return !IsSorted(part) })
}
