package evolve

import (
	"slices"

	"github.com/parqvec/parqvec/vector"
)

// The digits of the decimals that stand for integers.
const (
	int32Digits = 10
	int64Digits = 20
)

// PlainType returns the type that files are compared by. As in Spark, it is never
// unsigned, of fixed length, or marked as having some content.
func PlainType(t *vector.Type) vector.Type {
	switch t.Kind {
	case vector.KindUint8:
		return vector.Type{Kind: vector.KindInt16}
	case vector.KindUint16:
		return vector.Type{Kind: vector.KindInt32}
	case vector.KindUint32:
		return vector.Type{Kind: vector.KindInt64}
	case vector.KindUint64:
		return vector.Type{Kind: vector.KindDecimal, Precision: int64Digits}
	case vector.KindString:
		return vector.Type{Kind: vector.KindString}
	case vector.KindBinary, vector.KindFixedBinary:
		return vector.Type{Kind: vector.KindBinary}
	default:
		return *t
	}
}

// sameType compares all but the nullability and the ids of fields.
func sameType(a, b *vector.Type) bool {
	return a.Kind == b.Kind && a.UTC == b.UTC && a.Unit == b.Unit && a.Precision == b.Precision &&
		a.Scale == b.Scale && a.Size == b.Size && a.Content == b.Content && a.CRS == b.CRS && a.Edges == b.Edges &&
		slices.EqualFunc(a.Fields, b.Fields, func(x, y vector.Field) bool { return x.Name == y.Name && sameType(&x.Type, &y.Type) })
}

func isNested(t *vector.Type) bool {
	return t.Kind == vector.KindList || t.Kind == vector.KindMap || t.Kind == vector.KindStruct
}

func isInteger(t *vector.Type) bool { return t.Kind >= vector.KindInt8 && t.Kind <= vector.KindUint64 }

func isBytes(t *vector.Type) bool { return t.Kind == vector.KindString || t.Kind == vector.KindBinary }
