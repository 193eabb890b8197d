package colread

import (
	"slices"

	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// DecodeBounds decodes equal numbers of minima and maxima, stored as in statistics, into two columns of
// the leaf's type. A bound that is nil, or is not a valid value of that type, becomes null.
func DecodeBounds(leaf *schema.Node, minima, maxima [][]byte) (least, most *column.Data) {
	least, most = decodeBare(leaf, minima), decodeBare(leaf, maxima)
	switch {
	case leaf.Calendar == nil:
	case leaf.Field.Type.Kind == vector.KindDate:
		rebaseBounds[int32](leaf, least, most)
	default:
		rebaseBounds[int64](leaf, least, most)
	}
	return least, most
}

func decodeBare(leaf *schema.Node, stored [][]byte) *column.Data {
	d := column.New(layoutOf(&leaf.Field.Type))
	if leaf.Field.Type.Kind == vector.KindFixedBinary {
		// Spans keep missing bounds from taking memory, however large a fixed length the footer states.
		d = column.New(column.Spans, column.SpanWidth)
	}
	storedWidth := schema.StoredWidth(leaf.Element)
	convert := converterOf(leaf)
	var value []byte
	for _, bound := range stored {
		switch {
		case bound == nil, storedWidth > 0 && len(bound) != storedWidth:
		case d.Layout == column.Spans:
			if column.AppendSpan(d, bound) == nil {
				continue
			}
		case d.Layout == column.Bits:
			if len(bound) == 1 && bound[0] <= 1 {
				d.AppendBit(bound[0] == 1)
				continue
			}
		case len(bound) > 0:
			value = append(value[:0], make([]byte, d.Width)...)
			if convert.apply(value, bound, 1) == nil && !narrowed(leaf, value, bound) {
				d.AppendFixed(value)
				continue
			}
		}
		d.AppendNull()
	}
	return d
}

// narrowed reports whether an INT32 bound lies outside the 8 or 16 bits of its column.
func narrowed(leaf *schema.Node, value, bound []byte) bool {
	if leaf.Element.Type != format.Int32 || len(value) >= len(bound) {
		return false
	}
	var fill byte
	if leaf.Element.Logical.Signed {
		fill = byte(int8(value[len(value)-1]) >> 7)
	}
	return slices.ContainsFunc(bound[len(value):], func(b byte) bool { return b != fill })
}
