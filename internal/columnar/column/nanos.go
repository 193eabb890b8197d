package column

import (
	"slices"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

const nanosWidth = 2

// NanosAt returns the nanoseconds to add to the microseconds in slot i, which is not null.
func (d *Data) NanosAt(i int) int16 {
	switch {
	case d.Indexed:
		return d.Dictionary.NanosAt(int(d.Indices()[i]))
	case len(d.Nanos) == 0:
		return 0
	default:
		return d.Nanos[i]
	}
}

// AppendTimestamp adds a timestamp with its further nanoseconds, if its type has any.
func (d *Data) AppendTimestamp(ticks int64, nanos int16) {
	d.appendNanos(nanos)
	Append(d, ticks)
}

// appendNanos records the nanoseconds of the slot about to be added. It stores nothing for
// zero, since addSlot pads.
func (d *Data) appendNanos(nanos int16) {
	if nanos != 0 {
		d.Nanos = append(PadNanos(d.Nanos, d.Len), nanos)
	}
}

// PadNanos cuts nanos to n values, or adds zeros up to that many.
func PadNanos(nanos []int16, n int) []int16 {
	old := min(len(nanos), n)
	nanos = slices.Grow(nanos[:old], n-old)[:n]
	clear(nanos[old:])
	return nanos
}

// SplitNanos divides timestamps in nanoseconds into microseconds and the rest.
func SplitNanos(micros []int64, nanos []int16, src []int64) {
	for i, value := range src {
		whole := value/1000 + value%1000>>63
		micros[i], nanos[i] = whole, int16(value-whole*1000)
	}
}

// JoinNanos returns a timestamp in nanoseconds, and whether 64 bits hold it.
func JoinNanos(micros int64, nanos int16) (int64, bool) {
	// The product may overflow and the sum wrap back into range, so only the result is checked.
	sum := micros*1000 + int64(nanos)
	excess := sum/1000 - micros
	return sum, excess >= -1 && excess <= 1
}

// addNanos appends the nanoseconds of the chosen slots of src, which is not Indexed, to those of the first at slots.
func (g *Gatherer) addNanos(at int, src *Data, mask []uint64) {
	if len(src.Nanos) > 0 {
		g.Nanos = PadNanos(PadNanos(g.Nanos, at), at+src.Len)
		kernel.Compact(mem.Bytes(g.Nanos[at:]), mem.Bytes(src.Nanos), nanosWidth, mask)
	}
	if len(g.Nanos) > 0 {
		g.Nanos = PadNanos(g.Nanos, g.Len)
	}
}

// lookUpNanos gives the slots from at on their nanoseconds by g.indices.
func (g *Gatherer) lookUpNanos(at int, dictionary *Data) {
	if len(dictionary.Nanos) > 0 || len(g.Nanos) > 0 {
		g.Nanos = PadNanos(g.Nanos, at+len(g.indices))
	}
	for i := 0; i < len(g.indices) && len(dictionary.Nanos) > 0; i++ {
		if !g.IsNull(at + i) {
			g.Nanos[at+i] = dictionary.Nanos[g.indices[i]]
		}
	}
}
