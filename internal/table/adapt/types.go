package adapt

import (
	"slices"

	"github.com/parqvec/parqvec/vector"
)

// Nullable returns a copy of s in which every field, at every depth, is nullable, but for map keys.
func Nullable(s *vector.Schema) *vector.Schema {
	return &vector.Schema{Fields: nullableFields(s.Fields)}
}

func nullableFields(fields []vector.Field) []vector.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		t := &fields[i].Type
		fields[i].Nullable, t.Fields = true, nullableFields(t.Fields)
		if t.Kind == vector.KindMap && len(t.Fields) > 0 {
			t.Fields[0].Nullable = false
		}
	}
	return fields
}

// sameValues reports whether two types store the same values in the same way. It
// ignores annotations such as a zone, and does not look at Fields.
func sameValues(a, b *vector.Type) bool {
	return a.Kind == b.Kind && a.Unit == b.Unit && a.HasNanos == b.HasNanos && a.Precision == b.Precision && a.Scale == b.Scale &&
		a.Size == b.Size && a.CRS == b.CRS && a.Edges == b.Edges && isNull(a) == isNull(b)
}

// sameType compares all but the nullability and the ids of fields.
func sameType(a, b *vector.Type) bool {
	return sameValues(a, b) && a.UTC == b.UTC && a.Zone == b.Zone && a.Content == b.Content &&
		a.Categorical == b.Categorical && a.Ordered == b.Ordered && sameFields(a.Fields, b.Fields)
}

func sameFields(a, b []vector.Field) bool {
	return slices.EqualFunc(a, b, func(x, y vector.Field) bool { return x.Name == y.Name && sameType(&x.Type, &y.Type) })
}

func isNested(t *vector.Type) bool {
	return t.Kind == vector.KindList || t.Kind == vector.KindMap || t.Kind == vector.KindStruct
}

func isNull(t *vector.Type) bool { return t.Content == vector.ContentNull }

func isInteger(t *vector.Type) bool { return t.Kind >= vector.KindInt8 && t.Kind <= vector.KindUint64 }

func isUnsigned(t *vector.Type) bool {
	return t.Kind >= vector.KindUint8 && t.Kind <= vector.KindUint64
}

func isExact(t *vector.Type) bool { return isInteger(t) || t.Kind == vector.KindDecimal }

func isFloat(t *vector.Type) bool {
	return t.Kind >= vector.KindFloat16 && t.Kind <= vector.KindFloat64
}

func isBytes(t *vector.Type) bool { return t.Kind == vector.KindString || t.Kind == vector.KindBinary }

func isBinary(t *vector.Type) bool {
	return t.Kind == vector.KindBinary || t.Kind == vector.KindFixedBinary
}
