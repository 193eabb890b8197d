//go:build parqvec_poison

package mem

// poison overwrites a buffer on its way to the pool, so that any later use gives wrong values.
func poison(b []byte) {
	if len(b) > 0 {
		b[0] = 0xDB
	}
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}
