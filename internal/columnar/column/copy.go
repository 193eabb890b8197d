package column

import (
	"math"
	"slices"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// CopyFrom makes b a copy of src that shares no buffer with it, reusing b's.
func (b *Batch) CopyFrom(src *Batch) {
	b.Rows = src.Rows
	b.Columns = copyAll(b.Columns, src.Columns)
	if src.RowIndexes == nil {
		b.RowIndexes = nil
	} else {
		b.RowIndexes = append(b.RowIndexes[:0], src.RowIndexes...)
	}
}

func copyAll(dst, src []*Data) []*Data {
	dst = slices.Grow(dst[:0], len(src))[:len(src)]
	for i := range src {
		dst[i] = copyInto(dst[i], src[i])
	}
	return dst
}

func copyInto(d, src *Data) *Data {
	if d == nil {
		d = new(Data)
	}
	d.Layout, d.Width, d.Len, d.Nulls, d.Indexed = src.Layout, src.Width, src.Len, src.Nulls, src.Indexed
	if src.Nulls > 0 {
		d.Valid = append(d.Valid[:0], src.Valid...)
	}
	d.Values = append(d.Values[:0], src.Values...)
	d.Bits = append(d.Bits[:0], src.Bits...)
	d.Offsets = append(d.Offsets[:0], src.Offsets...)
	d.Nanos, d.Categories, d.Serial = append(d.Nanos[:0], src.Nanos...), src.Categories, src.Serial
	d.Children = copyAll(d.Children, src.Children)
	d.Bytes = d.Bytes[:0]
	switch {
	case src.Indexed:
		d.Dictionary = copyInto(d.Dictionary, src.Dictionary)
	case src.Layout == Spans:
		move := PlanMove(d.Spans())
		d.Bytes = slices.Grow(d.Bytes, move.Size)[:move.Size]
		move.Apply(d.Bytes, 0, src.Bytes)
	}
	return d
}

// A Move copies the bytes that some spans use to another buffer.
//
// Spans that lie close together or overlap, as those of a PLAIN page or a small dictionary do, move as one
// block. Scattered ones move one by one, so that a whole page is never copied for a few values.
type Move struct {
	Size     int  // of the copy, in bytes
	Overlaps bool // the copy is smaller than the values together

	spans   []decode.Span
	asBlock bool
	start   uint32 // of the block
}

// blockGap is the largest mean gap between values that are moved as a block: the size of a PLAIN length prefix.
const blockGap = 4

// PlanMove chooses the cheaper way to move spans.
func PlanMove(spans []decode.Span) Move {
	var total uint64
	start, end := uint32(math.MaxUint32), uint32(0)
	for _, span := range spans {
		if span.Length > 0 {
			total += uint64(span.Length)
			start, end = min(start, span.Offset), max(end, span.Offset+span.Length)
		}
	}
	if total > 0 && uint64(end-start) <= total+blockGap*uint64(len(spans)) {
		return Move{Size: int(end - start), Overlaps: uint64(end-start) < total, spans: spans, asBlock: true, start: start}
	}
	return Move{Size: int(total), spans: spans}
}

// Apply copies the bytes from src to dst[at:], and points the spans into dst.
func (m Move) Apply(dst []byte, at int, src []byte) {
	if m.asBlock {
		copy(dst[at:], src[m.start:][:m.Size])
		for i, span := range m.spans {
			// An empty value may lie anywhere; at offset 0 it is inside every buffer.
			offset := span.Offset - m.start + uint32(at)
			if span.Length == 0 {
				offset = 0
			}
			m.spans[i].Offset = offset
		}
		return
	}
	kernel.Concatenate(dst[at:][:m.Size], src, m.spans)
	for i, span := range m.spans {
		m.spans[i].Offset = uint32(at)
		at += int(span.Length)
	}
}
