package kernel

import (
	"fmt"
	"math"
	"slices"
	"testing"
)

func TestInRange8(t *testing.T)  { testInRange[uint8](t) }
func TestInRange16(t *testing.T) { testInRange[uint16](t) }
func TestInRange32(t *testing.T) { testInRange[uint32](t) }
func TestInRange64(t *testing.T) { testInRange[uint64](t) }

func testInRange[T uint8 | uint16 | uint32 | uint64](t *testing.T) {
	largest := ^T(0)
	eachLength(t, func(f *fixture, n int) {
		bounds := []T{0, 1, largest / 2, largest/2 + 1, largest, T(f.Uint64())}
		values := guarded(f, 0, make([]T, n))
		for _, low := range bounds {
			for _, high := range bounds {
				near := []T{low - 1, low, low + 1, high - 1, high, high + 1, T(f.Uint64()), T(f.Uint64())}
				want := randomFlags(f.Rand, n, 0.1)
				dst := guarded(f, 1, pack(want))
				for i := range values {
					v := near[f.IntN(len(near))]
					values[i] = v
					want[i] = want[i] || low <= v && v <= high || low > high && (v >= low || v <= high)
				}
				InRange(dst, values, low, high)
				expect(f, dst, pack(want), "n=%d low=%d high=%d", n, low, high)
			}
		}
	})
}

func TestLookupBits(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, words := range []int{0, 1, 2, 3, 4, 5, 16, 29, 30, 31, 32, 2032} {
			table, size := guarded(f, 0, random[uint64](f.Rand, words)), uint32(64*words)
			for _, strays := range []float64{0, 0.1} {
				ids, want := guarded(f, 1, make([]uint32, n)), make([]bool, n)
				for i := range ids {
					if size == 0 || f.Float64() < strays {
						ids[i] = []uint32{size, size + f.Uint32N(2048), 1<<17 + f.Uint32N(64), 1<<31 + f.Uint32N(64), math.MaxUint32}[f.IntN(5)]
						continue
					}
					ids[i] = f.Uint32N(size)
					want[i] = table[ids[i]/64]&(1<<(ids[i]%64)) != 0
				}
				dst := guarded(f, 2, random[uint64](f.Rand, Words(n)))
				LookupBits(dst, table, ids)
				expect(f, dst, pack(want), "n=%d words=%d strays=%v", n, words, strays)
			}
		}
	})
}

func TestMax(t *testing.T) {
	if got := Max(nil); got != 0 {
		t.Errorf("got %d for no ids, want 0", got)
	}
	eachLength(t, func(f *fixture, n int) {
		for _, want := range []uint32{1, 1 << 31, math.MaxUint32} {
			ids := guarded(f, 0, slices.Repeat([]uint32{want - 1}, n))
			for at := n - 1; at >= 0; at -= 1 + n/200*7 {
				ids[at]++
				if got := Max(ids); got != want {
					f.Fatalf("n=%d: got %d, want the %d at %d", n, got, want, at)
				}
				ids[at]--
			}
		}
	})
}

func BenchmarkInRange(b *testing.B) {
	benchmarkInRange[uint8](b, 8)
	benchmarkInRange[uint16](b, 16)
	benchmarkInRange[uint32](b, 32)
	benchmarkInRange[uint64](b, 64)
}

func benchmarkInRange[T uint8 | uint16 | uint32 | uint64](b *testing.B, bitWidth int) {
	dst, values := make([]uint64, Words(batch)), random[T](benchRand(), batch)
	compare(b, fmt.Sprint("width=", bitWidth/8), bitWidth, func(int) { InRange(dst, values, 3, ^T(0)/2) })
}

func BenchmarkLookupBits(b *testing.B) {
	r, dst, ids := benchRand(), make([]uint64, Words(batch)), make([]uint32, batch)
	for _, entries := range []int{7, 256, 1000, 1920, 2500, 130_000} {
		table := random[uint64](r, Words(entries))
		for i := range ids {
			ids[i] = uint32(r.IntN(entries))
		}
		compare(b, fmt.Sprint("entries=", entries), 32, func(int) { LookupBits(dst, table, ids) })
	}
}

func BenchmarkMax(b *testing.B) {
	ids := random[uint32](benchRand(), batch)
	compare(b, "width=4", 32, func(int) { Max(ids) })
}

// BenchmarkShortFilter handles a batch in calls of a few values each.
func BenchmarkShortFilter(b *testing.B) {
	dst, table, ids := make([]uint64, 2), []uint64{5}, make([]uint32, 128)
	raw, mask := make([]byte, 4*len(ids)), []uint64{0b1001, 1}
	for _, n := range []int{8, 32, 64, 128} {
		for _, op := range []struct {
			name string
			call func()
		}{
			{"inrange", func() { InRange(dst, ids[:n], 1, 5) }},
			{"lookup", func() { LookupBits(dst, table, ids[:n]) }},
			{"max", func() { Max(ids[:n]) }},
			{"compact", func() { Compact(raw, raw[:4*n], 4, mask) }},
		} {
			compare(b, fmt.Sprintf("op=%s/n=%d", op.name, n), 32, func(int) {
				for range batch / n {
					op.call()
				}
			})
		}
	}
}
