package kernel

import "testing"

func TestSpread(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, width := range []int{0, 1, 2, 3, 4, 8, 12, 16, 32} {
			for _, density := range densities {
				valid := randomFlags(f.Rand, n, density)
				values, want := random[byte](f.Rand, n*width), make([]byte, n*width)
				dense := 0
				for i, set := range valid {
					if set {
						copy(want[i*width:][:width], values[dense*width:])
						dense++
					}
				}
				values = guarded(f, 0, values)
				Spread(values, width, guarded(f, 1, pack(valid)), dense)
				expect(f, values, want, "n=%d width=%d density=%v", n, width, density)
			}
		}
	})
}
