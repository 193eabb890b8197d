package column

import (
	"bytes"
	"testing"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
)

func TestRetainSharesOnlyWhatHasAnOwner(t *testing.T) {
	const pageSize, partSize = 100_000, 800
	for _, c := range []struct {
		name      string
		owner     func(page *mem.Buffer) *mem.Buffer
		maxPinned int64
		isShared  bool
	}{
		{"an owner", func(page *mem.Buffer) *mem.Buffer { return page }, 1 << 20, true},
		{"a page too large to pin", func(page *mem.Buffer) *mem.Buffer { return page }, pageSize / 2, false},
		{"no owner", func(*mem.Buffer) *mem.Buffer { return nil }, 1 << 20, false},
		{"the wrong owner", func(*mem.Buffer) *mem.Buffer { b := new(mem.Buffer); b.Reuse(pageSize); return b }, 1 << 20, false},
	} {
		var page mem.Buffer
		page.Reuse(pageSize)
		want := bytes.Repeat([]byte("01234567"), partSize/8)
		part := page.Bytes[4000:][:copy(page.Bytes[4000:], want)]
		numbers := &Data{Layout: Fixed, Width: partSize, Len: 1, Values: part, ValuesOwner: c.owner(&page)}
		text := &Data{
			Layout: Spans, Width: SpanWidth, Len: 1, Values: mem.Bytes([]decode.Span{{Offset: 4000, Length: partSize}}),
			Bytes: page.Bytes, BytesOwner: c.owner(&page),
		}
		indexed := &Data{Layout: Fixed, Width: partSize, Len: 1, Values: make([]byte, IndexWidth), Indexed: true, Dictionary: numbers}

		var r Retained
		r.Retain(&Batch{Rows: 1, Columns: []*Data{numbers, text, indexed}}, c.maxPinned)
		if isCounted := r.Size >= pageSize; isCounted != c.isShared || r.Size >= 2*pageSize {
			t.Errorf("%s: the batch counts as %d bytes", c.name, r.Size)
		}
		page.Reuse(pageSize)
		clear(page.Bytes)
		for i, d := range r.Columns {
			if got := d.Slot(0); !bytes.Equal(got, want) || (&got[0] == &part[0]) != c.isShared {
				t.Errorf("%s: column %d has changed, or is not shared as it should be", c.name, i)
			}
		}
		r.Release()
	}
}
