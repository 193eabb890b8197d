package testfile

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/parqvec/parqvec/variant"
	"github.com/parqvec/parqvec/vector"
)

// Diff describes the first difference between two lists of rows, or returns "".
// Floats are compared by their bits, so NaN equals itself and -0.0 is not 0.0.
func Diff(want, got [][]any) string {
	for i := range min(len(want), len(got)) {
		if !equal(want[i], got[i]) {
			return fmt.Sprintf("row %d:\n got %#v\nwant %#v", i, got[i], want[i])
		}
	}
	if len(want) != len(got) {
		return fmt.Sprintf("got %d rows, want %d", len(got), len(want))
	}
	return ""
}

// equal is written out because go-cmp takes time exponential in the depth of nested slices.
func equal(a, b any) bool {
	switch a := a.(type) {
	case float32:
		b, ok := b.(float32)
		return ok && math.Float32bits(a) == math.Float32bits(b)
	case float64:
		b, ok := b.(float64)
		return ok && math.Float64bits(a) == math.Float64bits(b)
	case []byte:
		b, ok := b.([]byte)
		return ok && bytes.Equal(a, b)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case []vector.MapEntry:
		b, ok := b.([]vector.MapEntry)
		return ok && slices.EqualFunc(a, b, func(x, y vector.MapEntry) bool { return equal(x.Key, y.Key) && equal(x.Value, y.Value) })
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, equal)
	case variant.Value:
		b, ok := b.(variant.Value)
		return ok && equal(Comparable(a), Comparable(b))
	default:
		return a == b
	}
}
