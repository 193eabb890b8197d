package column

import (
	"slices"
	"testing"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
)

func TestCopyTakesOnlyTheBytesInUse(t *testing.T) {
	page := []byte("ab....cd" + string(make([]byte, 1000)) + "far")
	ab, cd, far := decode.Span{Length: 2}, decode.Span{Offset: 6, Length: 2}, decode.Span{Offset: 1008, Length: 3}
	for _, c := range []struct {
		spans []decode.Span
		size  int
	}{
		{[]decode.Span{ab, cd, {Offset: 900}}, 8},
		{[]decode.Span{far, {}, ab}, 5},
		{slices.Repeat([]decode.Span{far}, 100), 3},
		{[]decode.Span{{Offset: 900}}, 0},
	} {
		src := &Data{Layout: Spans, Width: SpanWidth, Len: len(c.spans), Values: mem.Bytes(c.spans), Bytes: page}
		got := copyInto(nil, src)
		if len(got.Bytes) != c.size {
			t.Errorf("copied %d bytes for %v, want %d", len(got.Bytes), c.spans, c.size)
		}
		for i := range c.spans {
			if !slices.Equal(got.Slot(i), src.Slot(i)) {
				t.Errorf("value %d of %v became %q", i, c.spans, got.Slot(i))
			}
		}
	}
}
