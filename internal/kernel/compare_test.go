package kernel

import (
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
		for _, words := range []int{0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 2032} {
			table, size := guarded(f, 0, random[uint64](f.Rand, words)), uint32(64*words)
			for _, strays := range []float64{0, 0.1} {
				ids, want := guarded(f, 1, make([]uint32, n)), make([]bool, n)
				for i := range ids {
					if size == 0 || f.Float64() < strays {
						ids[i] = []uint32{size, size + f.Uint32N(2048), 1<<31 + f.Uint32N(64), math.MaxUint32}[f.IntN(4)]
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
