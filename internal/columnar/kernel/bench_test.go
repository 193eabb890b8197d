package kernel

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

const (
	batch = 4096
	// variants is how many bitmaps a benchmark cycles through: too many for the
	// branch predictor to learn.
	variants = 256
)

var nullPercents = []int{5, 50, 92}

func benchRand() *rand.Rand { return rand.New(rand.NewPCG(3, 4)) }

// measure times call, which handles a batch of values of the given width in bits.
func measure(b *testing.B, bitWidth int, call func(variant int)) {
	b.SetBytes(int64(batch * bitWidth / 8))
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		call(i % variants)
	}
	b.ReportMetric(float64(b.N)*batch/float64(b.Elapsed().Nanoseconds()), "values/ns")
}

// compare measures call with each kernel set, beside a plain copy of as many bytes.
func compare(b *testing.B, name string, bitWidth int, call func(variant int)) {
	b.Run(name, func(b *testing.B) {
		kerneltest.Each(b, func(b *testing.B) { measure(b, bitWidth, call) })
		dst, src := make([]byte, batch*bitWidth/8), make([]byte, batch*bitWidth/8)
		b.Run("impl=copy", func(b *testing.B) { measure(b, bitWidth, func(int) { copy(dst, src) }) })
	})
}

func validities(nullPercent int) (bitmaps [variants][]uint64, counts [variants]int) {
	r := benchRand()
	for i := range bitmaps {
		bitmaps[i] = pack(randomFlags(r, batch, 1-float64(nullPercent)/100))
		counts[i] = Count(bitmaps[i])
	}
	return bitmaps, counts
}

func BenchmarkBitmap(b *testing.B) {
	dst, src := make([]uint64, Words(batch)+1), random[uint64](benchRand(), Words(batch)+1)
	last := Count(src[1:]) - 1
	for _, op := range []struct {
		name string
		call func(int)
	}{
		{"count", func(int) { Count(src[1:]) }},
		{"select", func(int) { Select(src[1:], last) }},
		{"fill", func(int) { Fill(dst, 3, batch) }},
		{"append-aligned", func(int) { AppendBits(dst, 0, src, 0, batch) }},
		{"append-shifted", func(int) { AppendBits(dst, 3, src, 17, batch) }},
		{"copy", func(int) { copy(dst[1:], src) }},
	} {
		b.Run("op="+op.name, func(b *testing.B) { measure(b, 1, op.call) })
	}
}

func BenchmarkSpread(b *testing.B) {
	for _, nulls := range nullPercents {
		valid, dense := validities(nulls)
		for _, width := range []int{1, 2, 4, 8, 12, 16, 32} {
			values := make([]byte, batch*width)
			compare(b, fmt.Sprintf("width=%d/nulls=%d", width, nulls), 8*width, func(i int) {
				Spread(values, width, valid[i], dense[i])
			})
		}
	}
}

func BenchmarkMaskBits(b *testing.B) {
	dst, src := make([]uint64, Words(batch)), random[uint64](benchRand(), Words(batch))
	for _, nulls := range append([]int{0}, nullPercents...) {
		valid, dense := validities(nulls)
		compare(b, fmt.Sprint("op=spread/nulls=", nulls), 1, func(i int) { SpreadBits(dst, valid[i], dense[i]) })
		compare(b, fmt.Sprint("op=compact/nulls=", nulls), 1, func(i int) { CompactBits(dst, src, valid[i]) })
	}
}

func BenchmarkLevels(b *testing.B) {
	dst, levels := make([]uint64, Words(batch)), random[uint16](benchRand(), batch)
	compare(b, "op=atleast", 16, func(int) { AtLeast(dst, levels, 0x7000) })
	compare(b, "op=below", 16, func(int) { Below(dst, levels, 0x7000) })
}

// BenchmarkRanks counts levels as values.
func BenchmarkRanks(b *testing.B) {
	r := benchRand()
	for _, longest := range []int{2, 12, 200} {
		var starts, elements [variants][]uint64
		var lists [variants]int
		for i := range variants {
			isStart, isElement := make([]bool, batch), randomFlags(r, batch, 1)
			for at := 0; at < batch; lists[i]++ {
				length := r.IntN(longest + 1)
				isStart[at], isElement[at] = true, length > 0
				at += max(length, 1)
			}
			starts[i], elements[i] = pack(isStart), pack(isElement)
		}
		dst := make([]int32, batch)
		compare(b, fmt.Sprint("longest=", longest), 32, func(i int) { Ranks(dst[:lists[i]], starts[i], elements[i]) })
	}
}

func BenchmarkConvert(b *testing.B) {
	raw := random[byte](benchRand(), 12*batch)
	ints := mem.Cast[int32](raw)[:batch]
	dst8, dst16, dst64 := make([]int8, batch), make([]int16, batch), make([]int64, batch)
	compare(b, "op=narrow8", 32, func(int) { Narrow(dst8, ints) })
	compare(b, "op=narrow16", 32, func(int) { Narrow(dst16, ints) })
	compare(b, "op=widen", 64, func(int) { Widen(dst64, ints) })
	for _, width := range []int{2, 5, 7, 8} {
		compare(b, fmt.Sprint("op=bigendian/width=", width), 64, func(int) { BigEndian64(dst64, raw[:batch*width], width) })
	}
	compare(b, "op=int96", 64, func(int) { Int96Micros(dst64, raw) })
}
