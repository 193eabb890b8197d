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

// A wrong count is a bug in the caller. It may panic, but must not take a
// kernel past a guard page, which would end the test.
func TestWrongCountStaysInBounds(t *testing.T) {
	eachLength(t, func(f *fixture, n int) {
		for _, density := range densities {
			valid := guarded(f, 0, pack(randomFlags(f.Rand, n, density)))
			for _, dense := range []int{-1, 0, n / 2, n - 1, n + 100} {
				for _, width := range []int{4, 8} {
					survive(func() { Spread(guarded(f, 1, make([]byte, n*width)), width, valid, dense) })
				}
				survive(func() { SpreadBits(guarded(f, 1, valid), valid, dense) })
				survive(func() { Ranks(guarded(f, 1, make([]int32, max(dense, 0))), valid, valid) })
			}
		}
	})
}

func survive(call func()) {
	defer func() { _ = recover() }()
	call()
}
