package kernel

import "testing"

func TestAtLeastAndBelow(t *testing.T) {
	edges := []uint16{0, 1, 2, 3, 255, 256, 0x7fff, 0x8000, 0x8001, 0xffff}
	eachLength(t, func(f *fixture, n int) {
		levels := guarded(f, 0, make([]uint16, n))
		for _, level := range edges {
			atLeast, below := make([]bool, n), make([]bool, n)
			for i := range levels {
				levels[i] = edges[f.IntN(len(edges))]
				atLeast[i], below[i] = levels[i] >= level, levels[i] < level
			}
			dst := guarded(f, 1, random[uint64](f.Rand, Words(n)))
			AtLeast(dst, levels, level)
			expect(f, dst, pack(atLeast), "n=%d at least %d", n, level)
			Below(dst, levels, level)
			expect(f, dst, pack(below), "n=%d below %d", n, level)
		}
	})
}

func TestRanks(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, startDensity := range densities {
			for _, elementDensity := range densities {
				starts, elements := randomFlags(f.Rand, n, startDensity), randomFlags(f.Rand, n, elementDensity)
				var want []int32
				var rank int32
				for i := range n {
					if starts[i] {
						want = append(want, rank)
					}
					if elements[i] {
						rank++
					}
				}
				dst := guarded(f, 0, random[int32](f.Rand, len(want)))
				Ranks(dst, guarded(f, 1, pack(starts)), guarded(f, 2, pack(elements)))
				expect(f, dst, want, "n=%d starts=%v elements=%v", n, startDensity, elementDensity)
			}
		}
	})
}
