package adapt

import (
	"cmp"
	"time"

	"github.com/parqvec/parqvec/vector"
)

const maxDecimalDigits = 76

// commonType returns the narrowest type that holds the values of both, and false if there is none.
// It does not look at Fields. allIntegers says that a, if it is a decimal, stands for integers.
func commonType(a, b vector.Type, allIntegers bool) (vector.Type, bool) {
	switch {
	case isInteger(&a) && isInteger(&b):
		return commonInteger(&a, &b), true
	case isExact(&a) && isExact(&b):
		scale := max(a.Scale, b.Scale)
		precision := scale + max(wholeDigits(&a), wholeDigits(&b))
		return vector.Type{Kind: vector.KindDecimal, Precision: precision, Scale: scale}, precision <= maxDecimalDigits
	case isFloat(&b) && (isFloat(&a) || isInteger(&a) || allIntegers), isFloat(&a) && isInteger(&b):
		return vector.Type{Kind: max(floatFor(&a), floatFor(&b))}, true
	case isBinary(&a) && isBinary(&b) && (a.Kind != b.Kind || a.Size != b.Size):
		return vector.Type{Kind: vector.KindBinary}, true
	case a.Kind != b.Kind, a.Kind == vector.KindTimestamp && a.UTC != b.UTC:
		return vector.Type{}, false
	case a.CRS != "" && b.CRS != "" && (a.CRS != b.CRS || a.Edges != b.Edges):
		return vector.Type{}, false // the same coordinates mean other places in another CRS
	}
	// Both types have the same kind. Keep the annotations that they share.
	t := vector.Type{
		Kind: a.Kind, UTC: a.UTC && b.UTC, Unit: min(a.Unit, b.Unit), HasNanos: a.HasNanos || b.HasNanos,
		Categorical: a.Categorical && b.Categorical, Ordered: a.Ordered && b.Ordered,
		Zone: ifSame(a.Zone, b.Zone), Size: ifSame(a.Size, b.Size),
		Content: ifSame(a.Content, b.Content), CRS: ifSame(a.CRS, b.CRS), Edges: ifSame(a.Edges, b.Edges),
	}
	if t.HasNanos { // microseconds plus nanoseconds have both the range of the one and the precision of the other
		t.Unit = time.Microsecond
	}
	return t, true
}

func ifSame[T comparable](a, b T) (same T) {
	if a == b {
		return a
	}
	return same
}

var signedKinds = map[int]vector.Kind{2: vector.KindInt16, 4: vector.KindInt32, 8: vector.KindInt64}

func commonInteger(a, b *vector.Type) vector.Type {
	if isUnsigned(a) == isUnsigned(b) {
		return vector.Type{Kind: max(a.Kind, b.Kind)}
	}
	if isUnsigned(a) {
		a, b = b, a
	}
	if kind, ok := signedKinds[max(a.Width(), 2*b.Width())]; ok {
		return vector.Type{Kind: kind}
	}
	return vector.Type{Kind: vector.KindDecimal, Precision: wholeDigits(b)}
}

var integerDigits = map[vector.Kind]int{
	vector.KindInt8: 3, vector.KindInt16: 5, vector.KindInt32: 10, vector.KindInt64: 19,
	vector.KindUint8: 3, vector.KindUint16: 5, vector.KindUint32: 10, vector.KindUint64: 20,
}

// wholeDigits counts the digits before the point of an integer or a decimal.
func wholeDigits(t *vector.Type) int { return cmp.Or(integerDigits[t.Kind], t.Precision-t.Scale) }

// floatFor returns the narrowest float that holds the values of a number. No float holds
// every 64-bit integer, so their conversion checks each value.
func floatFor(t *vector.Type) vector.Kind {
	switch {
	case isFloat(t):
		return t.Kind
	case t.Width() <= 2:
		return vector.KindFloat32
	default:
		return vector.KindFloat64
	}
}
