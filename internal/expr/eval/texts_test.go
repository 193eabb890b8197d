package eval

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

func randomText(rng *rand.Rand, maxLength int) string {
	const alphabet = "aaaabb`\x00\xff"
	text := make([]byte, rng.IntN(maxLength+1))
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(text)
}

// randomTexts has bytes between its values that look like theirs, and some values empty or out of order.
func randomTexts(rng *rand.Rand) *column.Data {
	d := &column.Data{Layout: column.Spans, Width: column.SpanWidth, Len: rng.IntN(200)}
	spans, maxGap := make([]decode.Span, d.Len), []int{0, 4, 300}[rng.IntN(3)]
	for i := range spans {
		d.Bytes = append(d.Bytes, randomText(rng, maxGap)...)
		if value := randomText(rng, 20); value != "" {
			spans[i] = decode.Span{Offset: uint32(len(d.Bytes)), Length: uint32(len(value))}
			d.Bytes = append(d.Bytes, value...)
		}
	}
	if d.Len > 0 && rng.IntN(4) == 0 {
		spans[rng.IntN(d.Len)] = spans[rng.IntN(d.Len)]
	}
	d.Values = mem.Bytes(spans)
	return d
}

func TestTextMatchersAgreeWithEachValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 1000 {
		d, x, y := randomTexts(rng), randomText(rng, 6), randomText(rng, 3)
		low, high := randomText(rng, 10), randomText(rng, 10)
		low, high = min(low, high), max(low, high)+"\x00"
		check := func(what string, m matcher, passes func(string) bool) {
			got := make([]uint64, kernel.Words(d.Len))
			if err := m(got, d); err != nil {
				t.Fatal(err)
			}
			for i := range d.Len {
				if value := string(d.Slot(i)); column.Bit(got, i) != passes(value) {
					t.Fatalf("%s of %q is wrong for x=%q y=%q low=%q high=%q", what, value, x, y, low, high)
				}
			}
		}
		check("contains", parsePattern("%"+x+"%").matcher(), func(v string) bool { return strings.Contains(v, x) })
		check("two literals", parsePattern("%"+y+"%"+x+"%").matcher(), func(v string) bool {
			_, rest, found := strings.Cut(v, y)
			return found && strings.Contains(rest, x)
		})
		check("prefix", newTextRange(withPrefix(x).cuts).match, func(v string) bool { return strings.HasPrefix(v, x) })
		check("range", newTextRange([]string{low, high}).match, func(v string) bool { return low <= v && v < high })
		check("equality", equalsMatcher(y), func(v string) bool { return v == y })
	}
}
