package mem

import (
	"sync"
	"sync/atomic"
)

// A Buffer is a reference to pooled memory, which goes back to the pool when its last
// reference is released. References to the same memory may be on different goroutines.
//
// A writer calls Reuse or Reset first. They move it to other memory if anyone else refers
// to the old, so shared bytes never change. The zero value is an empty buffer.
type Buffer struct {
	// Bytes may be resliced from its start, and grown with [Extend], between Reset and the next Share.
	Bytes []byte

	refs *atomic.Int32 // nil until Reuse or Reset
}

var refCounts = sync.Pool{New: func() any { return new(atomic.Int32) }}

// IsShared reports whether another Buffer refers to the same memory.
func (b *Buffer) IsShared() bool { return b.refs != nil && b.refs.Load() > 1 }

// Reuse makes Bytes n long, with arbitrary contents, followed by Slack.
func (b *Buffer) Reuse(n int) {
	b.unshare()
	Reuse(&b.Bytes, n)
}

// Reset makes Bytes empty, with room for about as much as it had.
func (b *Buffer) Reset() {
	if b.IsShared() {
		b.Reuse(min(cap(b.Bytes)-Slack, 2*len(b.Bytes)))
	} else if b.refs == nil {
		b.unshare()
	}
	b.Bytes = b.Bytes[:0]
}

func (b *Buffer) unshare() {
	if b.IsShared() {
		b.Release()
	}
	if b.refs == nil {
		b.refs = refCounts.Get().(*atomic.Int32)
		b.refs.Store(1)
	}
}

// Holds reports whether part lies in memory that Share can keep alive. b may be nil.
func (b *Buffer) Holds(part []byte) bool { return b != nil && b.refs != nil && contains(b.Bytes, part) }

// Share returns another reference to the memory, for which Holds must have been true.
// Several goroutines may call it at once.
func (b *Buffer) Share() Buffer {
	b.refs.Add(1)
	return *b
}

// Release drops the reference, and leaves b empty.
func (b *Buffer) Release() {
	switch {
	case b.refs == nil:
		Put(&b.Bytes)
	case b.refs.Add(-1) == 0:
		Put(&b.Bytes)
		refCounts.Put(b.refs)
	}
	*b = Buffer{}
}
