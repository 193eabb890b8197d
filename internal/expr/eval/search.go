package eval

import (
	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// maxGapBytes is the average gap between values up to which one search of their buffer beats a search of each value.
const maxGapBytes = 64

// markContaining sets the bits of the byte arrays that contain n. It searches their
// whole buffer once, and maps the hits to slots. Unless the values lie close
// together and in order, it does nothing and reports false.
func markContaining(dst []uint64, d *column.Data, n *kernel.Needle) bool {
	if d.Layout != column.Spans {
		return false
	}
	spans := d.Spans()
	end, ok := denseEnd(spans)
	if !ok {
		return false
	}
	text, hit := d.Bytes[:end], -1 // the first occurrence since the start of the last value that was searched
	for i := 0; i < len(spans); i++ {
		if int(spans[i].Length) < n.Len() {
			continue
		}
		if start := int(spans[i].Offset); hit < start {
			at := n.Index(text[start:])
			if at < 0 {
				break
			}
			hit = start + at
		}
		if before := countEndingBefore(spans[i:], uint32(hit+n.Len())); before > 0 {
			i += before - 1
		} else {
			dst[i>>6] |= 1 << (i & 63)
		}
	}
	return true
}

// countEndingBefore returns the number of leading spans that end before end.
func countEndingBefore(spans []decode.Span, end uint32) int {
	for i, span := range spans {
		if span.Offset+span.Length >= end {
			return i
		}
	}
	return len(spans)
}

// denseEnd returns the end of the last span, if those that are not empty ascend with small gaps.
func denseEnd(spans []decode.Span) (end int, ok bool) {
	for len(spans) > 0 && spans[0].Length == 0 {
		spans = spans[1:]
	}
	var total int
	for _, span := range spans {
		if span.Length == 0 {
			continue
		}
		if int(span.Offset) < end {
			return 0, false
		}
		end, total = int(span.Offset+span.Length), total+int(span.Length)
	}
	return end, total == 0 || end-int(spans[0].Offset)-total <= maxGapBytes*len(spans)
}
