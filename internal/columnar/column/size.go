package column

import "github.com/parqvec/parqvec/internal/base/mem"

// StringBytes adds up the lengths of the slots from one on, in the Spans layout.
// Null slots of a kept dictionary count as its first entry.
func (d *Data) StringBytes(from int) (size int64) {
	if !d.Indexed {
		for _, span := range d.Spans()[from:] {
			size += int64(span.Length)
		}
		return size
	}
	entries := d.Dictionary.Spans()
	for _, index := range d.Indices()[from:] {
		size += int64(entries[index].Length)
	}
	return size
}

// FitTo may come before CopyFrom, for a copy that is reused for many batches. It trades large
// buffers with the pool, so that they neither stay when rows get smaller nor turn into garbage.
func (b *Batch) FitTo(src *Batch) { b.Columns = fitAll(b.Columns, src.Columns) }

const (
	minIdleBytes  = 1 << 20 // of a buffer that is worth giving back
	minLargeBytes = 4 << 20 // above the pages of ordinary files
)

func fitAll(dst, src []*Data) []*Data {
	dst = mem.Resized(dst, len(src))
	for i, from := range src {
		if dst[i] == nil {
			dst[i] = new(Data)
		}
		d, numBytes := dst[i], len(from.Bytes)
		if numBytes >= minLargeBytes && from.Layout == Spans && !from.Indexed {
			numBytes = PlanMove(from.Spans()).Size
		}
		fit(&d.Bytes, numBytes)
		fit(&d.Values, len(from.Values))
		fit(&d.Offsets, len(from.Offsets))
		d.Children = fitAll(d.Children, from.Children)
	}
	return dst
}

func fit[T any](buffer *[]T, n int) {
	size := mem.SizeOf[T]()
	isIdle := cap(*buffer)*size >= minIdleBytes && cap(*buffer)/2 > n
	if isIdle {
		mem.Put(buffer)
	}
	if isIdle || n*size >= minLargeBytes {
		mem.Reuse(buffer, n)
	}
}

// Release drops the gatherer's slots, buffers and claims. It can be used again.
func (g *Gatherer) Release() {
	g.valuesClaim.Drop()
	g.bytesClaim.Drop()
	*g = Gatherer{KeepDictionary: g.KeepDictionary, Budget: g.Budget}
}
