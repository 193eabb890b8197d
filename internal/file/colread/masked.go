package colread

import (
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/format"
)

// masks is a leaf's scratch space for reading the rows that a filter has selected. A mask over rows is
// converted to one over entries, and then to one over non-null values.
type masks struct {
	entries, values, scratch []uint64
	rowIsSelected            uint64 // 1 if the last row that started is selected
}

func (m *masks) release() {
	mem.Put(&m.entries)
	mem.Put(&m.values)
	mem.Put(&m.scratch)
}

// cutBits makes *dst the n bits of src that start at from.
func cutBits(dst *[]uint64, src []uint64, from, n int) []uint64 {
	mem.Reuse(dst, kernel.Words(n))
	kernel.AppendBits(*dst, 0, src, from, n)
	return *dst
}

// ofRows returns the bits of the next n rows.
func (m *masks) ofRows(rows *selection, n int) []uint64 {
	rows.at += n
	return cutBits(&m.entries, rows.mask, rows.at-n, n)
}

// ofEntries gives each of n entries the bit of its row. They start at bit from of rowStarts.
func (m *masks) ofEntries(rows *selection, numStarts int, rowStarts []uint64, from, n int) []uint64 {
	m.ofRows(rows, numStarts)
	growBitmap(&m.entries, n)
	starts := cutBits(&m.scratch, rowStarts, from, n)
	kernel.SpreadBits(m.entries, starts, numStarts)
	for i, selected := range m.entries {
		// The addition copies the bit of each selected row start to the entries up to the next
		// start, by carry propagation.
		rest := ^starts[i]
		m.entries[i] = selected | rest&^(rest+(selected<<1|m.rowIsSelected))
		m.rowIsSelected = m.entries[i] >> 63
	}
	if n&63 != 0 {
		m.entries[n>>6] &= 1<<(n&63) - 1
	}
	return m.entries
}

// sparseRatio is the number of entries that can be decoded and dropped in the time of one skip.
const sparseRatio = 256

// takeSome moves over n entries of the current page, and keeps those whose bit is set in mask.
func (l *leaf) takeSome(n int, mask []uint64) error {
	count := kernel.Count(mask)
	// DELTA_BYTE_ARRAY values would stay in the batch's buffer after they were dropped.
	if count == n || count*sparseRatio < n || l.pages.Header.Encoding == format.DeltaByteArray {
		return l.takeRuns(n, mask)
	}
	l.page.left -= n
	if err := l.applySkips(); err != nil {
		return err
	}
	if err := l.addEntries(count); err != nil {
		return err
	}
	m := l.masks
	if l.def.appendIfAllMax(&l.page.def, n, count) {
		if err := l.openValues(); err != nil {
			return err
		}
		return l.values.readSome(n, mask, &m.scratch)
	}
	l.scratch.clear()
	numValues, err := l.scratch.decode(&l.page.def, n)
	if err != nil {
		return err
	}
	l.def.appendSome(&l.scratch, 0, n, mask, &m.scratch)
	if numValues == 0 {
		return nil
	}
	if numValues < n {
		l.scratch.atLeast(&m.scratch, l.node.Def)
		mem.Reuse(&m.values, len(mask))
		kernel.CompactBits(m.values, mask, m.scratch)
		mask = m.values[:kernel.Words(numValues)]
	}
	if err := l.openValues(); err != nil {
		return err
	}
	return l.values.readSome(numValues, mask, &m.scratch)
}

// takeRuns is takeSome by alternating skips and reads, one for each run of equal bits.
func (l *leaf) takeRuns(n int, mask []uint64) error {
	for at := 0; at < n; {
		keep := column.Bit(mask, at)
		end := min(runEnd(mask, at, keep), n)
		if err := l.take(end-at, keep); err != nil {
			return err
		}
		at = end
	}
	return nil
}

// runEnd returns the position of the first bit from at on that differs from set.
func runEnd(mask []uint64, at int, set bool) int {
	var flip uint64
	if set {
		flip = ^flip
	}
	for at>>6 < len(mask) {
		if word := (mask[at>>6] ^ flip) >> (at & 63); word != 0 {
			return at + bits.TrailingZeros64(word)
		}
		at = (at | 63) + 1
	}
	return at
}

// readSome moves over the next n values of the page, and appends those whose bit is set in mask.
func (v *values) readSome(n int, mask []uint64, scratch *[]uint64) error {
	if kernel.Count(mask) == 0 {
		return v.decoder.Skip(n)
	}
	if usesDictionary(v.encoding) && v.out.Layout != column.Bits {
		return v.readSomeDictionary(n, mask)
	}
	bytesBefore := v.stringBytes
	if err := v.read(n); err != nil {
		return err
	}
	at := v.count - n
	if v.out.Layout == column.Bits {
		added := cutBits(scratch, v.out.Bits, at, n)
		v.count = at + kernel.CompactBits(added, added, mask)
		v.out.Bits = v.out.Bits[:kernel.Words(v.count)]
		kernel.AppendBits(v.out.Bits, at, added, 0, v.count-at)
		return nil
	}
	v.copyBorrowed()
	added := v.out.Values[at*v.out.Width:]
	v.count = at + kernel.Compact(added, added, v.out.Width, mask)
	v.slots.Bytes = v.slots.Bytes[:v.count*v.out.Width]
	v.out.Values = v.slots.Bytes
	compactNanos(&v.out, at, n, mask)
	if v.out.Layout == column.Spans {
		v.stringBytes = bytesBefore + v.out.StringBytes(at)
	}
	return nil
}
