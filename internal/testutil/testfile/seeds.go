package testfile

import "testing"

// Seeds returns how many random cases a property test tries: n, or about an
// eighth as many with -short.
func Seeds(n uint64) uint64 {
	if testing.Short() {
		return 1 + n/8
	}
	return n
}
