//go:build !parqvec_poison

package mem

// Track counts leaked buffers only with the build tag parqvec_poison.
func Track() (finish func() (leaked int)) { return func() int { return 0 } }

func noteTaken([]byte) {}

func poison([]byte) {}
