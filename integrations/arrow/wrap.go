package arrow

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// A sharing says which of a batch's memory a record may use without a copy.
type sharing uint8

const (
	shareNothing sharing = iota // the record's memory must come from the user's allocator
	shareOwned                  // the record may outlive the batch, so it takes a reference
	shareAll                    // the record is released before the batch expires
)

const (
	valueAlignment = 8 // that Arrow asks of a buffer of numbers
	// maxPinned is the largest buffer that a record may keep alive while it
	// uses less than half of it. Ordinary pages are smaller.
	maxPinned = 2 << 20
)

// wrap returns a zero-copy Arrow buffer over part, or nil if part has to be copied. owner may be nil.
func (c *converter) wrap(part []byte, owner *mem.Buffer, alignment int) *memory.Buffer {
	if c.sharing == shareAll {
		return memory.NewBufferBytes(part)
	}
	canShare := c.sharing == shareOwned && owner.Holds(part) && mem.IsAligned(part, alignment)
	if !canShare || len(part) < column.MinSharedBytes || cap(owner.Bytes) > max(maxPinned, 2*len(part)) {
		return nil
	}
	buffer := memory.NewBufferWithAllocator(slices.Clip(part), &reference{owner.Share()})
	c.held = append(c.held, buffer)
	return buffer
}

// A reference is the allocator of a wrapped buffer. Freeing the buffer releases the scan's memory.
type reference struct{ shared mem.Buffer }

func (r *reference) Allocate(size int) []byte { return memory.DefaultAllocator.Allocate(size) }

func (r *reference) Reallocate(size int, b []byte) []byte {
	moved := r.Allocate(size)
	copy(moved, b)
	return moved
}

func (r *reference) Free([]byte) { r.shared.Release() }
