package mem

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Buffer is a reference to pooled memory, which goes back to the pool when its last
// reference is released. References to the same memory may be on different goroutines.
//
// Call Reuse or Reset before writing. If the memory is shared, they switch to new
// memory, so shared bytes never change. The zero value is an empty buffer.
type Buffer struct {
	// Bytes may be resliced from its start, and grown with [Extend], between Reset and the next Share.
	Bytes []byte

	// refs is an *atomic.Int32, or nil until the first Share, so that a buffer which is never shared
	// costs no more than a slice. An atomic.Pointer would not let a Buffer be moved by assignment.
	refs unsafe.Pointer
}

var refCounts = sync.Pool{New: func() any { return new(atomic.Int32) }}

// refCount is safe because refs never points at anything else.
func (b *Buffer) refCount() *atomic.Int32 { return (*atomic.Int32)(atomic.LoadPointer(&b.refs)) }

// IsShared reports whether another Buffer refers to the same memory.
func (b *Buffer) IsShared() bool {
	refs := b.refCount()
	return refs != nil && refs.Load() > 1
}

// mustMove is IsShared for the writer, which never runs concurrently with Share. It
// avoids the atomic load of refs, which would make b escape to the heap.
func (b *Buffer) mustMove() bool { return b.refs != nil && (*atomic.Int32)(b.refs).Load() > 1 }

// Reuse makes Bytes n long, with arbitrary contents, followed by Slack.
func (b *Buffer) Reuse(n int) {
	if b.mustMove() {
		b.Release()
	}
	Reuse(&b.Bytes, n)
}

// ReuseWithPrefix is like Reuse, but Bytes then starts with prefix, which may lie in the old Bytes.
func (b *Buffer) ReuseWithPrefix(n int, prefix []byte) {
	if !b.mustMove() && fits(b.Bytes, n) {
		b.Bytes = b.Bytes[:n]
		copy(b.Bytes, prefix)
		return
	}
	moved := Get[byte](n)
	copy(moved, prefix)
	b.Release()
	b.Bytes = moved
}

// Reset makes Bytes empty, with room for about as much as it had.
func (b *Buffer) Reset() {
	if b.mustMove() {
		b.Reuse(min(cap(b.Bytes)-Slack, 2*len(b.Bytes)))
	}
	b.Bytes = b.Bytes[:0]
}

// Holds reports whether part is not empty, and lies in Bytes. b may be nil.
func (b *Buffer) Holds(part []byte) bool { return b != nil && contains(b.Bytes, part) }

// Share returns another reference to the memory. Several goroutines may call it at once.
func (b *Buffer) Share() Buffer {
	if b.refCount() == nil {
		refs := refCounts.Get().(*atomic.Int32)
		refs.Store(1)
		atomic.CompareAndSwapPointer(&b.refs, nil, unsafe.Pointer(refs)) // if this fails, another goroutine has installed a counter
	}
	refs := b.refCount()
	refs.Add(1)
	return Buffer{b.Bytes, unsafe.Pointer(refs)}
}

// Release drops the reference, and leaves b empty.
func (b *Buffer) Release() {
	if refs := (*atomic.Int32)(b.refs); refs != nil {
		if refs.Add(-1) > 0 {
			b.Bytes = nil
		} else {
			refCounts.Put(refs)
		}
		b.refs = nil
	}
	Put(&b.Bytes)
}
