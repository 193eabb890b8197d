package column

import "github.com/parqvec/parqvec/internal/base/mem"

// A Retained is a batch that stays valid after its source is reused, and may go to another goroutine. It
// shares the Values and Bytes that have an owner, by reference count, and copies everything else. Its own
// Values and Bytes all have owners. The zero value is empty.
type Retained struct {
	Batch
	// Size estimates the memory that this batch keeps alive, not counting buffers that were already shared.
	Size int64

	pinnable int64
}

// MinSharedBytes is the size below which a copy is cheaper than a reference.
const MinSharedBytes = 256

// Retain makes r, which must be empty, hold the rows of src.
//
// A batch may use a small part of a large buffer, such as a page. It keeps
// up to maxPinned bytes of those alive, and copies its part of the others.
func (r *Retained) Retain(src *Batch, maxPinned int64) {
	r.Rows, r.Size, r.pinnable = src.Rows, 0, maxPinned
	r.RowIndexes = copyPooled(r, src.RowIndexes)
	r.Columns = r.retainAll(r.Columns, src.Columns)
}

func (r *Retained) retainAll(dst, src []*Data) []*Data {
	dst = mem.Resized(dst, len(src))
	for i := range src {
		dst[i] = r.retain(dst[i], src[i], false)
	}
	return dst
}

func (r *Retained) retain(d, src *Data, isDictionary bool) *Data {
	const overhead = 256 // of a Data
	r.Size += overhead
	if d == nil {
		d = &Data{ValuesOwner: new(mem.Buffer), BytesOwner: new(mem.Buffer)}
	}
	d.Layout, d.Width, d.Len, d.Nulls = src.Layout, src.Width, src.Len, src.Nulls
	d.Indexed, d.Categories = src.Indexed, src.Categories
	if src.Nulls > 0 {
		d.Valid = copyPooled(r, src.Valid)
	}
	d.Bits, d.Offsets, d.Nanos = copyPooled(r, src.Bits), copyPooled(r, src.Offsets), copyPooled(r, src.Nanos)
	d.Children = r.retainAll(d.Children, src.Children)
	if src.Indexed {
		d.Dictionary = r.retain(d.Dictionary, src.Dictionary, true)
		d.Dictionary.Serial = src.Dictionary.Serial
	}
	if src.Layout == Spans && !src.Indexed {
		r.retainSpans(d, src, isDictionary)
	} else {
		d.Values = r.shareOrCopy(d.ValuesOwner, src.ValuesOwner, src.Values)
	}
	return d
}

// wholeBytesPerSpan is how many bytes can be copied in bulk in the time that moving one span takes.
const wholeBytesPerSpan = 32

func (r *Retained) retainSpans(d, src *Data, isDictionary bool) {
	switch {
	case isDictionary, len(src.Bytes) <= wholeBytesPerSpan*src.Len:
		d.Bytes = r.shareOrCopy(d.BytesOwner, src.BytesOwner, src.Bytes)
	case src.BytesOwner.Holds(src.Bytes) && (r.pin(src.BytesOwner) || isMostOf(src.BytesOwner, PlanMove(src.Spans()).Size)):
		d.Bytes = r.share(d.BytesOwner, src.BytesOwner, src.Bytes)
	default: // the spans change as their bytes move, so they are copied too
		d.Values = r.copy(d.ValuesOwner, src.Values)
		move := PlanMove(d.Spans())
		d.Bytes = r.allocate(d.BytesOwner, move.Size)
		move.Apply(d.Bytes, 0, src.Bytes)
		return
	}
	d.Values = r.shareOrCopy(d.ValuesOwner, src.ValuesOwner, src.Values)
}

func (r *Retained) shareOrCopy(dst, owner *mem.Buffer, part []byte) []byte {
	if len(part) >= MinSharedBytes && owner.Holds(part) && (isMostOf(owner, len(part)) || r.pin(owner)) {
		return r.share(dst, owner, part)
	}
	return r.copy(dst, part)
}

func isMostOf(owner *mem.Buffer, size int) bool { return size >= cap(owner.Bytes)/2 }

// pin counts a buffer against maxPinned, and reports whether it fits.
func (r *Retained) pin(owner *mem.Buffer) bool {
	size := int64(cap(owner.Bytes))
	if size > r.pinnable {
		return false
	}
	r.pinnable -= size
	return true
}

func (r *Retained) share(dst, owner *mem.Buffer, part []byte) []byte {
	if !owner.IsShared() {
		r.Size += int64(cap(owner.Bytes))
	}
	*dst = owner.Share()
	return part
}

func (r *Retained) copy(dst *mem.Buffer, part []byte) []byte {
	copied := r.allocate(dst, len(part))
	copy(copied, part)
	return copied
}

func (r *Retained) allocate(dst *mem.Buffer, size int) []byte {
	if size > 0 {
		dst.Reuse(size)
	}
	r.Size += int64(size)
	return dst.Bytes
}

func copyPooled[T any](r *Retained, src []T) []T {
	if len(src) == 0 {
		return nil
	}
	r.Size += int64(len(src) * mem.SizeOf[T]())
	return append(mem.Get[T](len(src))[:0], src...)
}

// Release gives up the batch's memory, and leaves r empty.
func (r *Retained) Release() {
	mem.Put(&r.RowIndexes)
	for _, d := range r.Columns {
		release(d)
	}
}

func release(d *Data) {
	d.ValuesOwner.Release()
	d.BytesOwner.Release()
	d.Values, d.Bytes, d.Categories = nil, nil, nil
	mem.Put(&d.Valid)
	mem.Put(&d.Bits)
	mem.Put(&d.Offsets)
	mem.Put(&d.Nanos)
	for _, child := range d.Children {
		release(child)
	}
	if d.Indexed {
		release(d.Dictionary)
	}
}
