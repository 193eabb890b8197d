package decode

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

const (
	runBenchBatch = 4096
	// runBenchValues is enough that the branch predictor cannot learn the runs by heart.
	runBenchValues = 256 * runBenchBatch
)

// timeRunValues times body, which writes n values of the given number of bits.
func timeRunValues(b *testing.B, n, valueBits int, body func() error) {
	b.SetBytes(int64(n * valueBits / 8))
	b.ReportAllocs()
	for b.Loop() {
		if err := body(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N)*float64(n)/float64(b.Elapsed().Nanoseconds()), "values/ns")
}

// benchRunCopy is the baseline for the other benchmarks.
func benchRunCopy[T any](b *testing.B) {
	b.Run("impl=copy", func(b *testing.B) {
		dst, src := make([]T, runBenchBatch), make([]T, runBenchBatch)
		timeRunValues(b, len(dst), 8*mem.SizeOf[T](), func() error { copy(dst, src); return nil })
	})
}

// benchRuns times read, which takes batch values, over a stream of values from draw.
func benchRuns(b *testing.B, name string, width, batch, valueBits int, draw func() uint32, read func(*RLE) error) {
	b.Run(name, func(b *testing.B) {
		src := slices.Grow(encodeRunsAsWriters(drawIndices(runBenchValues, draw), width).src, 64)
		kerneltest.Each(b, func(b *testing.B) {
			var d RLE
			timeRunValues(b, runBenchValues/batch*batch, valueBits, func() error {
				err := d.Reset(src, width)
				for i := runBenchValues / batch; i > 0 && err == nil; i-- {
					err = read(&d)
				}
				return err
			})
		})
	})
}

// drawSkewed gives the highest value below limit, but for the given share of others.
func drawSkewed(limit uint32, percentOthers int) func() uint32 {
	rng := rand.New(rand.NewPCG(1, 2))
	return func() uint32 {
		if rng.IntN(100) < percentOthers {
			return rng.Uint32N(limit - 1)
		}
		return limit - 1
	}
}

func drawEvenly(limit uint64) func() uint32 { return drawBelow(rand.New(rand.NewPCG(1, 2)), limit) }

func BenchmarkUnpack(b *testing.B) {
	benchRunCopy[uint32](b)
	for _, width := range []int{1, 7, 12, 16, 17, 26, 27, 31, 32} {
		dst := drawIndices(runBenchBatch, drawEvenly(1<<width))
		src := slices.Grow(packLowBitFirst(dst, width), 64)
		b.Run(fmt.Sprint("width=", width), func(b *testing.B) {
			kerneltest.Each(b, func(b *testing.B) {
				timeRunValues(b, len(dst), 32, func() error { return Unpack(dst, src, width) })
			})
		})
	}
}

func BenchmarkRLERead(b *testing.B) {
	benchRunCopy[uint32](b)
	dst := make([]uint32, runBenchBatch)
	read := func(d *RLE) error { return d.Read(dst) }
	for _, width := range []int{3, 12, 17} {
		benchRuns(b, fmt.Sprint("runs=packed/width=", width), width, len(dst), 32, drawEvenly(1<<width), read)
		benchRuns(b, fmt.Sprint("runs=mixed/width=", width), width, len(dst), 32, drawSkewed(1<<width, 10), read)
	}
}

func BenchmarkRLEReadLevels(b *testing.B) {
	benchRunCopy[uint16](b)
	dst := make([]uint16, runBenchBatch)
	read := func(d *RLE) error { return d.ReadLevels(dst) }
	for _, width := range []int{1, 3} {
		for _, others := range []int{0, 10, 25, 50} {
			name := fmt.Sprintf("width=%d/others=%d%%", width, others)
			benchRuns(b, name, width, len(dst), 16, drawSkewed(1<<width, others), read)
		}
	}
}

func BenchmarkRLEReadBits(b *testing.B) {
	dst := make([]uint64, runBenchBatch/64)
	b.Run("impl=copy", func(b *testing.B) {
		src := slices.Clone(dst)
		timeRunValues(b, runBenchBatch, 1, func() error { copy(dst, src); return nil })
	})
	for _, nulls := range []int{0, 1, 5, 10, 25, 50} {
		benchRuns(b, fmt.Sprintf("nulls=%d%%", nulls), 1, runBenchBatch, 1, drawSkewed(2, nulls), func(d *RLE) error {
			_, err := d.ReadBits(dst, 0, runBenchBatch)
			return err
		})
	}
}

func BenchmarkReadDictionary(b *testing.B) {
	b.Run("bytes=4", benchReadDictionary[int32])
	b.Run("bytes=8", benchReadDictionary[int64])
	b.Run("bytes=16", benchReadDictionary[[2]uint64])
}

func benchReadDictionary[T any](b *testing.B) {
	benchRunCopy[T](b)
	run := func(runs string, size, batch int, draw func() uint32) {
		dst, dict := make([]T, batch), make([]T, size)
		clear(dict) // untouched pages would all be the same one
		benchRuns(b, fmt.Sprintf("runs=%s/entries=%d/batch=%d", runs, size, batch), bits.Len(uint(size-1)),
			batch, 8*mem.SizeOf[T](), draw, func(d *RLE) error { return ReadDictionary(dst, dict, d) })
	}
	for _, size := range []int{4, 16, 32, 64, 4096, 130000} {
		run("packed", size, runBenchBatch, drawEvenly(uint64(size)))
	}
	run("packed", 64, 499, drawEvenly(64))
	run("packed", 64, 3, drawEvenly(64))
	run("mixed", 64, runBenchBatch, drawSkewed(64, 10))
	run("repeated", 64, runBenchBatch, drawSkewed(64, 0))
}

func BenchmarkLookup(b *testing.B) {
	b.Run("bytes=4", benchLookup[int32])
	b.Run("bytes=8", benchLookup[int64])
}

func benchLookup[T any](b *testing.B) {
	benchRunCopy[T](b)
	for _, size := range []int{4, 16, 64, 4096} {
		dst, dict, ids := make([]T, runBenchBatch), make([]T, size), drawIndices(runBenchBatch, drawEvenly(uint64(size)))
		b.Run(fmt.Sprint("entries=", size), func(b *testing.B) {
			kerneltest.Each(b, func(b *testing.B) {
				timeRunValues(b, len(dst), 8*mem.SizeOf[T](), func() error { return Lookup(dst, dict, ids) })
			})
		})
	}
}
