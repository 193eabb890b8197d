//go:build parqvec_poison

package mem

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// taken is the set of first bytes of the buffers that are out of the pool, or nil unless a test tracks them.
var taken atomic.Pointer[sync.Map]

// Track returns a function that counts the buffers which were taken since the call and have not been returned.
// Nothing else in the process may use the pool meanwhile.
func Track() (finish func() (leaked int)) {
	taken.Store(new(sync.Map))
	return func() (leaked int) {
		for range taken.Swap(nil).Range {
			leaked++
		}
		return leaked
	}
}

func noteTaken(b []byte) {
	if set := taken.Load(); set != nil {
		set.Store(unsafe.SliceData(b), nil)
	}
}

// poison overwrites a buffer on its way to the pool, so that any later use gives wrong values.
func poison(b []byte) {
	if set := taken.Load(); set != nil {
		set.Delete(unsafe.SliceData(b))
	}
	if len(b) > 0 {
		b[0] = 0xDB
	}
	for n := 1; n < len(b); n *= 2 {
		copy(b[n:], b[:n])
	}
}
