package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

// The tests build each input from the answer, or the answer from its
// definition one bit at a time, and hold every implementation to it.

// lengths has every size around the kernels' steps, and some of a batch.
func lengths() []int {
	all := []int{191, 192, 193, 256, 1000, 4095, 4096, 4097}
	for n := range 140 {
		all = append(all, n)
	}
	return all
}

var densities = []float64{0, 0.08, 0.5, 0.95, 0.998, 1}

// A fixture makes random inputs and puts them beside guard pages.
type fixture struct {
	*testing.T
	*rand.Rand
	guards [3]kerneltest.Guard
	atEnd  bool
}

// eachLength runs check for each implementation and length, with slices that
// touch the upper guard page and again the lower. At the upper one, the
// lengths also give every alignment.
func eachLength(t *testing.T, check func(f *fixture, n int)) {
	kerneltest.Each(t, func(t *testing.T) {
		f := &fixture{T: t, Rand: rand.New(rand.NewPCG(1, 2))}
		for i := range f.guards {
			f.guards[i] = kerneltest.NewGuard(t, 1<<18)
		}
		for _, f.atEnd = range []bool{false, true} {
			for _, n := range lengths() {
				check(f, n)
			}
		}
	})
}

// guarded copies values to the given one of the fixture's guards.
func guarded[T any](f *fixture, guard int, values []T) []T {
	if f.atEnd {
		return kerneltest.AtEnd(f.guards[guard], values)
	}
	return kerneltest.AtStart(f.guards[guard], values)
}

func random[T uint8 | int8 | uint16 | int16 | uint32 | int32 | int64 | uint64](r *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(r.Uint64())
	}
	return values
}

func randomFlags(r *rand.Rand, n int, density float64) []bool {
	flags := make([]bool, n)
	for i := range flags {
		flags[i] = r.Float64() < density
	}
	return flags
}

func pack(flags []bool) []uint64 {
	bitmap := make([]uint64, (len(flags)+63)/64)
	for i, set := range flags {
		if set {
			bitmap[i/64] |= 1 << (i % 64)
		}
	}
	return bitmap
}

// packOverJunk is pack for a destination of n bits, whose later bits are random.
func packOverJunk(r *rand.Rand, flags []bool, n int) []uint64 {
	return pack(slices.Concat(flags, randomFlags(r, (n+63)&^63-len(flags), 0.5)))
}

func expect[T comparable](f *fixture, got, want []T, format string, args ...any) {
	f.Helper()
	if len(got) != len(want) {
		f.Fatalf(format+": got %d entries, want %d", append(args, len(got), len(want))...)
	}
	for i := range want {
		if got[i] != want[i] {
			f.Fatalf(format+": entry %d is %#v, want %#v", append(args, i, got[i], want[i])...)
		}
	}
}

func TestNothingAllocates(t *testing.T) {
	const n = 200
	valid := pack(randomFlags(rand.New(rand.NewPCG(1, 2)), n, 0.5))
	dense, bitmap := Count(valid), make([]uint64, Words(n))
	raw, levels, ids := make([]byte, 32*n), make([]uint16, n), make([]uint32, n)
	int8s, int16s, int32s, int64s := make([]int8, n), make([]int16, n), make([]int32, n), make([]int64, n)
	kerneltest.Each(t, func(t *testing.T) {
		allocs := testing.AllocsPerRun(10, func() {
			for width := range 33 {
				Spread(raw[:n*width], width, valid, dense)
				Compact(raw, raw[:n*width], width, valid)
			}
			InRange(bitmap, levels, 1, 2)
			LookupBits(bitmap, valid, ids)
			Max(ids)
			Fill(bitmap, 0, 3)
			AppendBits(bitmap, 3, valid, 5, n-5)
			SpreadBits(bitmap, valid, CompactBits(bitmap, bitmap, valid))
			AtLeast(bitmap, levels, 1)
			Below(bitmap, levels, 1)
			Ranks(int32s[:dense], valid, valid)
			Narrow(int8s, int32s)
			Narrow(int16s, int32s)
			Widen(int64s, int32s)
			BigEndian64(int64s, raw, 7)
			Int96Micros(int64s, raw)
		})
		if allocs != 0 {
			t.Errorf("got %v allocations, want none", allocs)
		}
	})
}
