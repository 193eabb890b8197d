package verify

import (
	"fmt"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/colread"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/vector"
)

// The places that hold statistics, as faults name them.
const (
	chunkStatistics = "the column chunk's statistics"
	pageStatistics  = "the page's statistics"
	columnIndex     = "the column index"
)

// A bound is a stated minimum or maximum.
type bound struct {
	owner           string
	isMax, isLegacy bool
	size            int // as stored

	field *vector.Field
	data  *column.Data // null if the bound is no value of the type
	slot  int

	refuted bool
}

func (b *bound) name() string {
	name := "minimum"
	if b.isMax {
		name = "maximum"
	}
	if b.isLegacy {
		return "deprecated " + name
	}
	return name
}

func (b *bound) String() string { return b.name() + " " + show(b.field, b.data, b.slot) }

// boundsOf returns those of the statistics' bounds that are present, and in a known order.
func (c *chunk) boundsOf(owner string, s *format.Statistics) (bounds []bound) {
	// A decimal that was cut short is another number, not a bound.
	isCut := c.leaf.Field.Type.Kind == vector.KindDecimal && (s.MinInexact || s.MaxInexact)
	add := func(stored []byte, isOrdered bool, kind bound) {
		if stored != nil && isOrdered && !isCut {
			bounds = append(bounds, c.decodeBounds(kind, [][]byte{stored})...)
		}
	}
	add(s.Min, c.hasOrder, bound{owner: owner})
	add(s.Max, c.hasOrder, bound{owner: owner, isMax: true})
	add(s.LegacyMin, c.legacyOrder, bound{owner: owner, isLegacy: true})
	add(s.LegacyMax, c.legacyOrder, bound{owner: owner, isLegacy: true, isMax: true})
	return bounds
}

// decodeBounds decodes the stored bounds. Their other fields are copied from kind.
func (c *chunk) decodeBounds(kind bound, stored [][]byte) []bound {
	leaf := c.leaf
	if leaf.Field.Type.Kind == vector.KindFixedBinary || leaf.Field.Type.Kind == vector.KindUUID {
		leaf = &anyBytes // as such bounds may be cut short
	}
	kind.field = leaf.Field
	kind.data, _ = colread.DecodeBounds(leaf, stored, nil)
	bounds := make([]bound, len(stored))
	for i := range bounds {
		kind.slot, kind.size = i, len(stored[i])
		bounds[i] = kind
	}
	return bounds
}

var anyBytes = schema.Node{
	Field:   &vector.Field{Type: vector.Type{Kind: vector.KindBinary}},
	Element: &format.SchemaElement{Type: format.ByteArray},
}

// isKnown is false for a bound that readers must ignore.
func (c *chunk) isKnown(b *bound) bool {
	return !b.data.IsNull(b.slot) && !c.order.IsNaN(b.data, b.slot)
}

// checkBounds reports each bound that leaves out the least or the greatest of the values, but only once.
func (c *chunk) checkBounds(bounds []bound, values *column.Data, least, most int) {
	for i := range bounds {
		b := &bounds[i]
		slot, outside, side := least, -1, "below"
		if b.isMax {
			slot, outside, side = most, 1, "above"
		}
		switch width := schema.StoredWidth(c.leaf.Element); {
		case b.refuted:
		case c.meta.Type != format.FixedLenByteArray && width > 0 && b.size != width:
			b.refuted = true
			c.faultf("the %s in %s has the length %d, but a value takes %d bytes", b.name(), b.owner, b.size, width)
		case c.isKnown(b) && c.order.Compare(values, slot, b.data, b.slot) == outside:
			b.refuted = true
			c.faultf("the value %s is %s the %v in %s", show(c.leaf.Field, values, slot), side, b, b.owner)
		}
	}
}

// checkCounts compares the stated counts of nulls and NaNs with those found. A negative count means absent.
func (c *chunk) checkCounts(owner string, numNulls, numNaNs int64, found tally) {
	if numNulls >= 0 && c.miscountsNulls(numNulls, found) {
		c.faultf("the data has %d nulls, but the count in %s is %d", found.NumNulls, owner, numNulls)
	}
	if numNaNs >= 0 && numNaNs != found.numNaNs {
		c.faultf("the data has %d NaNs, but the count in %s is %d", found.numNaNs, owner, numNaNs)
	}
}

// miscountsNulls reports whether a stated null count is wrong. Inside a list it may be
// too low, since writers disagree on whether null and empty lists count.
func (c *chunk) miscountsNulls(stated int64, found tally) bool {
	return stated > found.NumNulls || stated < found.NumNulls && c.leaf.Rep == 0
}

// show returns the text of a value, or its start if it is long.
func show(field *vector.Field, values *column.Data, slot int) string {
	batch := batchdata.View(&vector.Schema{Fields: []vector.Field{*field}}, &column.Batch{Rows: values.Len, Columns: []*column.Data{values}})
	text := render.Scalar(field.Type, batch.Column(0).Value(slot))
	if start := fmt.Sprintf("%.100s", text); len(start) < len(text) {
		return start + "..."
	}
	return text
}
