package kernel

import (
	"slices"
	"testing"
)

func TestCountAndSelect(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, density := range densities {
			flags := randomFlags(f.Rand, n, density)
			bitmap := guarded(f, 0, pack(flags))
			got, want := []int{Select(bitmap, -1)}, []int{-1}
			for i, set := range flags {
				if set {
					got, want = append(got, Select(bitmap, len(got)-1)), append(want, i)
				}
			}
			count := len(want) - 1
			expect(f, got, want, "n=%d density=%v", n, density)
			expect(f, []int{Words(n), Count(bitmap), Select(bitmap, count)}, []int{len(bitmap), count, -1},
				"n=%d density=%v: words, count and one too far", n, density)
		}
	})
}

var bitOffsets = []int{0, 1, 31, 63, 64, 65, 127, 128}

func TestFill(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, at := range bitOffsets {
			before := randomFlags(f.Rand, at, 0.5)
			dst := guarded(f, 0, packOverJunk(f.Rand, before, at+n))
			Fill(dst, at, n)
			expect(f, dst, pack(slices.Concat(before, slices.Repeat([]bool{true}, n))), "at=%d n=%d", at, n)
		}
	})
}

func TestAppendBits(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, at := range bitOffsets {
			for _, from := range bitOffsets {
				before, source := randomFlags(f.Rand, at, 0.5), randomFlags(f.Rand, from+n, 0.5)
				dst := guarded(f, 0, packOverJunk(f.Rand, before, at+n))
				AppendBits(dst, at, guarded(f, 1, packOverJunk(f.Rand, source, from+n)), from, n)
				expect(f, dst, pack(slices.Concat(before, source[from:])), "at=%d from=%d n=%d", at, from, n)
			}
		}
	})
}
