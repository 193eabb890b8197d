package kernel

import (
	"bytes"
	"testing"
	"unicode/utf8"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

func TestConcatenate(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		src := guarded(f, 0, random[byte](f.Rand, 1+f.IntN(400)))
		longest := []int{1, 10, 150}[f.IntN(3)]
		var want []byte
		spans := make([]decode.Span, min(n, 100))
		for i := range spans {
			length := f.IntN(1 + min(longest, len(src)))
			offset := f.IntN(1 + len(src) - length)
			spans[i], want = decode.Span{Offset: uint32(offset), Length: uint32(length)}, append(want, src[offset:][:length]...)
		}
		dst := guarded(f, 1, make([]byte, len(want)))
		Concatenate(dst, src, guarded(f, 2, spans))
		expect(f, dst, want, "n=%d", n)
	})
}

// Every sequence of four bytes from the edges of UTF-8's ranges is tried across the edges of blocks.
func TestValidUTF8(t *testing.T) {
	edges := []byte{0, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xED, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5, 0xFF}
	kerneltest.Each(t, func(t *testing.T) {
		for _, size := range []int{96, 127} {
			text := kerneltest.AtEnd(kerneltest.NewGuard(t, size), bytes.Repeat([]byte{'a'}, size))
			for _, at := range []int{0, 30, 61, size - 4} {
				for n := range len(edges) * len(edges) * len(edges) * len(edges) {
					for i := range 4 {
						text[at+i], n = edges[n%len(edges)], n/len(edges)
					}
					if got := ValidUTF8(text); got != utf8.Valid(text) {
						t.Fatalf("got %v for % x at %d of %d", got, text[at:at+4], at, size)
					}
				}
				copy(text[at:], "aaaa")
			}
		}
	})
}
