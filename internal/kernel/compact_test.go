package kernel

import (
	"slices"
	"testing"
)

// selections has masks of each density, and one whose density changes from word to word.
func selections(f *fixture, n int) [][]bool {
	var mixed []bool
	for len(mixed) < n {
		mixed = append(mixed, randomFlags(f.Rand, 64, densities[f.IntN(len(densities))])...)
	}
	all := [][]bool{mixed[:n], randomFlags(f.Rand, n, 0.015)}
	for _, density := range densities {
		all = append(all, randomFlags(f.Rand, n, density))
	}
	return all
}

func TestCompact(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, width := range []int{0, 1, 2, 3, 4, 8, 12, 16, 32} {
			values := random[byte](f.Rand, n*width)
			for kind, flags := range selections(f, n) {
				var want []byte
				count := 0
				for i, set := range flags {
					if set {
						want = append(want, values[i*width:][:width]...)
						count++
					}
				}
				src, mask := guarded(f, 0, values), guarded(f, 1, pack(flags))
				for place, dst := range [][]byte{guarded(f, 2, make([]byte, len(src))), src} {
					if !slices.Equal(src, values) {
						f.Fatalf("n=%d width=%d mask=%d: src changed", n, width, kind)
					}
					if got := Compact(dst, src, width, mask); got != count {
						f.Fatalf("n=%d width=%d mask=%d: got %d values, want %d", n, width, kind, got, count)
					}
					expect(f, dst[:len(want)], want, "n=%d width=%d mask=%d inplace=%d", n, width, kind, place)
				}
			}
		}
	})
}
