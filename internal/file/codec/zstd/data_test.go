package zstd

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
)

// A kind appends one more value of some kind of column.
type kind struct {
	name string
	next func(page []byte, r *rand.Rand) []byte
}

var le = binary.LittleEndian

var kinds = []kind{
	{"text", func(page []byte, r *rand.Rand) []byte {
		var text []byte
		for range 2 + r.IntN(5) {
			text = append(append(text, word(r, 200)...), ' ')
		}
		return appendString(page, string(text))
	}},
	{"urls", func(page []byte, r *rand.Rand) []byte {
		return appendString(page, fmt.Sprintf("https://www.%s.example/catalog/products/%s/%s?utm_source=newsletter&id=%d",
			word(r, 20), word(r, 30), word(r, 2000), r.IntN(1e6)))
	}},
	{"sorted", func(page []byte, r *rand.Rand) []byte {
		return le.AppendUint64(page, lastValue(page)+uint64(r.IntN(4)/3))
	}},
	{"keys", func(page []byte, r *rand.Rand) []byte { return le.AppendUint64(page, r.Uint64N(200_000)) }},
	{"doubles", func(page []byte, r *rand.Rand) []byte {
		return le.AppendUint64(page, math.Float64bits(float64(r.IntN(1e7))/100))
	}},
	{"timestamps", func(page []byte, r *rand.Rand) []byte {
		return le.AppendUint64(page, max(lastValue(page), 17e14)+r.Uint64N(30)*1e6)
	}},
	{"indices", func(page []byte, r *rand.Rand) []byte { return append(page, byte(r.ExpFloat64()*40)) }},
	{"runs", func(page []byte, r *rand.Rand) []byte {
		period := 1 + r.IntN(70)
		for range period * r.IntN(3) / 2 {
			page = append(page, byte(r.Uint32()))
		}
		for n := r.IntN(1 << r.IntN(11)); n > 0 && period <= len(page); n-- {
			page = append(page, page[len(page)-period])
		}
		return page
	}},
}

func (k kind) page(r *rand.Rand, size int) (page []byte) {
	for len(page) < size {
		page = k.next(page, r)
	}
	return page[:size]
}

// word draws from a vocabulary of n words, the first ones most often.
func word(r *rand.Rand, n int) []byte {
	letters := rand.NewPCG(uint64(r.IntN(1+r.IntN(n))), 0)
	w := make([]byte, 3+letters.Uint64()%8)
	for i := range w {
		w[i] = 'a' + byte(letters.Uint64()%26)
	}
	return w
}

func appendString(page []byte, s string) []byte {
	return append(le.AppendUint32(page, uint32(len(s))), s...)
}

func lastValue(page []byte) uint64 {
	if len(page) < 8 {
		return 0
	}
	return le.Uint64(page[len(page)-8:])
}
