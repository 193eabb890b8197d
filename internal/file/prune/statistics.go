package prune

import (
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/file/colread"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/quirks"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// An order says which of a leaf's bounds were chosen in the order that filters use.
type order struct {
	current bool // min_value and max_value, and those in the page index
	legacy  bool // the deprecated min and max

	pagesOnly bool // the writer's page bounds are right, but its chunk bounds are not
}

func orderOf(leaf *schema.Node, footer *format.Footer, numLeaves int, writer quirks.Quirks) order {
	e, kind := leaf.Element, leaf.Field.Type.Kind
	isBytes := e.Type == format.ByteArray || e.Type == format.FixedLenByteArray
	isFloat := kind == vector.KindFloat16 || kind == vector.KindFloat32 || kind == vector.KindFloat64
	if e.Type == format.Int96 || !schema.HasDefinedOrder(leaf) ||
		kind == vector.KindDecimal && (writer.BadDecimals || isBytes && writer.BadByteDecimals || e.Type == format.ByteArray && writer.BadVariableDecimals) {
		return order{}
	}
	// Before column orders existed, writers compared everything as signed, which is right only for signed numbers.
	isSigned := !isBytes && (e.Logical.Kind != format.LogicalInteger || e.Logical.Signed)
	pagesOnly := isFloat && writer.BadFloatChunks || e.Type == format.ByteArray && writer.BadByteArrayChunks
	if len(footer.ColumnOrders) != numLeaves {
		return order{isSigned, isSigned, pagesOnly}
	}
	stated := footer.ColumnOrders[leaf.Column]
	known := stated == format.OrderTypeDefined || stated == format.OrderIEEE754Total && isFloat
	return order{known && (isSigned || !writer.SignedOrderOnly), known && isSigned, pagesOnly}
}

var noStatistics = format.Statistics{NullCount: -1, NaNCount: -1}

// ByStatistics reports whether the chunks' statistics rule the row group out. It reads nothing.
func (p *Pruner) ByStatistics() bool {
	ruledOut, _ := p.rulesOut(func(t *eval.Test, in *input) {
		s := &in.chunk.Statistics
		least, most := s.Min, s.Max
		if !in.order.current || least == nil || most == nil {
			least, most = nil, nil
			if in.order.legacy {
				least, most = s.LegacyMin, s.LegacyMax
			}
		}
		// A decimal that was cut short is another number, not a bound.
		if in.order.pagesOnly || in.leaf.Field.Type.Kind == vector.KindDecimal && (s.MinInexact || s.MaxInexact) {
			least = nil
		}
		claims := summary{numRows: p.numRows, numNulls: p.nullCount(s.NullCount), numNaNs: s.NaNCount}
		claims.allNull = claims.numNulls == p.numRows && !showsValues(&in.chunk)
		if in.leaf.Rep > 0 { // writers disagree on what counts as a null within a list
			claims = summary{numRows: in.chunk.NumValues, numNulls: -1, numNaNs: s.NaNCount}
		}
		byValue, byNull, sound := p.evaluate(t, in, claims, p.boundsOf(in, [][]byte{least}, [][]byte{most}), 0)
		if sound && in.chunk.NumValues == claims.numRows {
			p.byValue[t.ID], p.byNull[t.ID] = byValue, byNull
		}
	})
	return ruledOut
}

func (p *Pruner) boundsOf(in *input, least, most [][]byte) eval.Bounds {
	for i := range most {
		if len(most[i]) == 0 { // some writers store an empty value for a bound that is too long
			most[i] = nil
		}
	}
	bounds := eval.Bounds{MaxIsPrefix: p.writer.UnroundedMaxima}
	bounds.Min, bounds.Max = colread.DecodeBounds(in.leaf, least, most)
	return bounds
}

// A summary is what the statistics of a chunk or a page claim, besides bounds.
type summary struct {
	numRows           int64
	numNulls, numNaNs int64 // negative if unknown
	allNull           bool
}

// evaluate reports whether a test can pass on a value, and on a null, in the rows that s and
// entry i of bounds describe. sound is false if those statistics are impossible; the other
// results must then be ignored.
func (p *Pruner) evaluate(t *eval.Test, in *input, s summary, bounds eval.Bounds, i int) (byValue, byNull, sound bool) {
	nullable := in.leaf.Def > 0
	if s.numNulls > s.numRows || s.numNaNs > s.numRows || !nullable && (s.numNulls > 0 || s.allNull) {
		return true, true, false
	}
	if s.allNull {
		return false, t.MatchesNull, s.numNulls < 0 || s.numNulls == s.numRows
	}
	overlaps, sound := t.Overlaps(bounds, i)
	// Writers miss nulls that come from a struct above the leaf, as Arrow does for dictionaries.
	inheritsNulls := in.leaf.Def > 1 || !in.leaf.Field.Nullable
	byNull = t.MatchesNull && nullable && (s.numNulls != 0 || inheritsNulls || p.writer.LowNullCounts)
	return overlaps || t.MatchesNaN() && s.numNaNs != 0, byNull, sound
}
