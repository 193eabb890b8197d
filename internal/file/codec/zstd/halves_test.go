package zstd

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

// These pages have few matches, so their blocks are long runs of literals.
func TestLongHuffmanStreams(t *testing.T) {
	h, r := newHarness(t), rand.New(rand.NewPCG(3, 3))
	for name, symbol := range map[string]func(place float64) int{
		"codes of one length":        func(float64) int { return r.IntN(128) },
		"codes of nearly one length": func(float64) int { return r.IntN(129) },
		"skewed":                     func(float64) int { return r.IntN(1 + r.IntN(128)) },
		"codes that lengthen":        func(place float64) int { return r.IntN(20 + int(150*place*place)) },
		"codes that shorten":         func(place float64) int { return r.IntN(170 - int(150*place)) },
	} {
		for _, size := range []int{4*minSplit - 3, 4*minSplit + r.IntN(100), 20_000 + r.IntN(100), maxBlockSize, maxBlockSize + 9000} {
			page := make([]byte, size)
			for i := range page {
				page[i] = byte(symbol(float64(i) / float64(size)))
			}
			frame := encoder().EncodeAll(page, nil)
			if got, err := h.decode(t, frame, size); err != nil || !bytes.Equal(got, page) || len(frame) >= size {
				t.Fatalf("%s, %d bytes in %d: wrong output, error %v", name, size, len(frame), err)
			}
			for range 10 {
				damaged := slices.Clone(frame)
				damaged[r.IntN(1+r.IntN(len(frame)))] ^= 1 << r.IntN(8)
				h.compare(t, damaged, size)
			}
		}
	}
}
