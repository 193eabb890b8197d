package structs

import (
	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// An allocation for each string would cost more than the rest of a scan, so neighbours share one.
const (
	// maxSharedBytes bounds what a short string keeps alive, unless values repeat.
	maxSharedBytes = 8 << 10
	// A buffer of up to smallBuffer bytes is most often a dictionary, which serves many batches.
	smallBuffer = 2 << 10
)

// A stringCopier fills strings from a column of spans.
type stringCopier struct {
	small string // a copy of the last small buffer
	spans []decode.Span
}

func (c *stringCopier) fill(dst mem.Cells, src *column.Data, from int) *fault {
	spans := src.Spans()[from:][:dst.Len()]
	if len(src.Bytes) > smallBuffer {
		c.spans = append(c.spans[:0], spans...)
		copyStrings(dst, c.spans, src.Bytes)
		return nil
	}
	if c.small != string(src.Bytes) {
		c.small = string(src.Bytes)
	}
	cutStrings(dst, spans, c.small)
	return nil
}

// copyStrings copies the bytes that the spans use, and changes the spans.
func copyStrings(dst mem.Cells, spans []decode.Span, lent []byte) {
	move := column.PlanMove(spans)
	if half := len(spans) / 2; move.Size > maxSharedBytes && half > 0 && !move.Overlaps {
		copyStrings(dst.Range(0, half), spans[:half], lent)
		copyStrings(dst.Range(half, len(spans)), spans[half:], lent)
		return
	}
	own := make([]byte, move.Size)
	move.Apply(own, 0, lent)
	cutStrings(dst, spans, mem.String(own)) // own never changes again
}

func cutStrings(dst mem.Cells, spans []decode.Span, text string) {
	out := mem.As[string](dst)
	for i, span := range spans {
		*out.At(i) = text[span.Offset : span.Offset+span.Length]
	}
}
