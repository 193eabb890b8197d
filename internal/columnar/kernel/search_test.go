package kernel

import (
	"bytes"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

func TestNeedleIndex(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, alphabet := range []string{"a", "ab", "aaaaaaaq", "etqz\x00\xff"} {
			draw := func(n int) []byte {
				text := make([]byte, n)
				for i := range text {
					text[i] = alphabet[f.IntN(len(alphabet))]
				}
				return text
			}
			text, needle := draw(n), append(draw(f.IntN(9)), "aq"[f.IntN(2)])
			if len(needle) <= n && f.IntN(2) == 0 {
				copy(text[n-len(needle):], needle)
			}
			got := NewNeedle(string(needle)).Index(guarded(f, 0, text))
			expect(f, []int{got}, []int{bytes.Index(text, needle)}, "%q in %q", needle, text)
		}
	})
}

func BenchmarkNeedleIndex(b *testing.B) {
	text := []byte(strings.Repeat("the quick requests sleep along the special packages; ", 1000))
	needle := NewNeedle("special requests")
	kerneltest.Each(b, func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			needle.Index(text)
		}
	})
}
