package arrow

import "github.com/parqvec/parqvec/internal/base/mem"

// pool is an Arrow allocator backed by the scans' buffer pool. It suits only records that never
// leave this package: its memory is not zeroed, and is reused after its release.
type pool struct{}

func (pool) Allocate(size int) []byte { return mem.Get[byte](size) }

func (p pool) Reallocate(size int, b []byte) []byte {
	moved := p.Allocate(size)
	copy(moved, b)
	p.Free(b)
	return moved
}

func (pool) Free(b []byte) { mem.Put(&b) }
