package kernel

import "testing"

// masked returns the flags where mask is set, and flags with the others cleared.
func masked(flags, mask []bool) (dense, spread []bool) {
	spread = make([]bool, len(flags))
	for i, keep := range mask {
		if keep {
			dense, spread[i] = append(dense, flags[i]), flags[i]
		}
	}
	return dense, spread
}

func TestSpreadBits(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, density := range densities {
			valid := randomFlags(f.Rand, n, density)
			dense, want := masked(randomFlags(f.Rand, n, 0.5), valid)
			values := guarded(f, 0, packOverJunk(f.Rand, dense, n))
			SpreadBits(values, guarded(f, 1, pack(valid)), len(dense))
			expect(f, values, pack(want), "n=%d density=%v", n, density)
		}
	})
}

func TestCompactBits(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, density := range densities {
			flags, mask := randomFlags(f.Rand, n, 0.5), randomFlags(f.Rand, n, density)
			want, _ := masked(flags, mask)
			src := guarded(f, 0, pack(flags))
			for inPlace, dst := range [][]uint64{guarded(f, 1, random[uint64](f.Rand, len(src))), src} {
				if got := CompactBits(dst, src, guarded(f, 2, pack(mask))); got != len(want) {
					f.Fatalf("n=%d density=%v: kept %d bits, want %d", n, density, got, len(want))
				}
				expect(f, dst[:Words(len(want))], pack(want), "n=%d density=%v inPlace=%d", n, density, inPlace)
			}
		}
	})
}
