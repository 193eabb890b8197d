package colread

import (
	"github.com/parqvec/parqvec/internal/column"
	"github.com/parqvec/parqvec/internal/schema"
)

// DecodeBounds makes a column of the leaf's type from values that are stored
// bare, as in statistics. One that is nil, or is no value of that type, is null.
func DecodeBounds(leaf *schema.Node, stored ...[]byte) *column.Data {
	d := column.New(layoutOf(&leaf.Field.Type))
	storedWidth := schema.StoredWidth(leaf.Element)
	convert := converterFor(leaf.Element.Type, storedWidth, &leaf.Field.Type)
	var value []byte
	for _, bound := range stored {
		switch {
		case bound == nil:
		case d.Layout == column.Spans:
			if column.AppendSpan(d, bound) == nil {
				continue
			}
		case d.Layout == column.Bits:
			if len(bound) == 1 && bound[0] <= 1 {
				d.AppendBit(bound[0] == 1)
				continue
			}
		case len(bound) > 0 && (storedWidth == 0 || len(bound) == storedWidth):
			if value = append(value[:0], make([]byte, d.Width)...); convert.apply(value, bound, 1) == nil {
				d.AppendFixed(value)
				continue
			}
		}
		d.AppendNull()
	}
	return d
}
