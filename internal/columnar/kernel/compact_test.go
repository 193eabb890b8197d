package kernel

import (
	"fmt"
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
		if n == 1000 {
			n = 2*wordBits*wordBits - 3 // more words than one call of the assembly takes
		}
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

// A mask that is too short, or has bits past the length, is a bug in the
// caller, as is a short dst. None may take a kernel past a guard page.
func TestWrongMaskStaysInBounds(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, width := range []int{3, 4, 8} {
			src := guarded(f, 0, make([]byte, n*width))
			for _, bits := range []int{n / 2, n, n + 100} {
				mask := guarded(f, 1, pack(randomFlags(f.Rand, bits, 0.9)))
				survive(func() { Compact(src, src, width, mask) })
				survive(func() { Compact(guarded(f, 2, src[:len(src)/2]), src, width, mask) })
			}
		}
	})
}

func BenchmarkCompact(b *testing.B) {
	for _, percent := range []int{0, 1, 2, 10, 20, 50, 98, 100} {
		masks, _ := validities(100 - percent)
		for _, width := range []int{1, 2, 4, 8, 12, 16, 32} {
			dst, src := make([]byte, batch*width), make([]byte, batch*width)
			compare(b, fmt.Sprintf("width=%d/selected=%d", width, percent), 8*width, func(i int) {
				Compact(dst, src, width, masks[i])
			})
		}
	}
}
