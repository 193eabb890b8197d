package render

import (
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/mem"
	storage "github.com/parqvec/parqvec/internal/columnar/column"
)

// A memo is a direct-mapped cache of one column's cells, with their separators. Most columns have few distinct
// values, as their dictionaries show, so each is formatted and checked once, and then only copied.
type memo struct {
	keys    []uint64 // for each row of the batch; empty while the memo is not in use
	entries []memoEntry
	shift   uint   // leaves an index of entries from a hash
	epoch   uint32 // marks the entries that are valid

	keysAreValues bool // else they are spans or indices, which hold for one batch
	misses        int  // in the batch
	idleBatches   int  // left until the memo is tried again
	prefetched    uint32
}

// A memoEntry fills a cache line.
type memoEntry struct {
	key           uint64
	epoch, length uint32
	text          [maxMemoText]byte
}

const (
	maxMemoText    = 48
	maxMemoEntries = 4096     // of a column
	memoBudget     = 64 << 10 // entries of all columns
	minMemoRows    = 256      // a shorter batch does not repay a memo, nor does a memo with fewer entries
	retryAfter     = 32       // batches, once most look-ups have missed

	nullKey = 0x8BAD_F00D_8BAD_F00D // a column that has this value is not memoized
)

// bind prepares for a batch, which has numColumns columns.
func (m *memo) bind(d *storage.Data, numColumns int) {
	if m.misses > len(m.keys)*2/3 {
		m.idleBatches = retryAfter
	}
	m.keys, m.misses, m.idleBatches = m.keys[:0], 0, max(m.idleBatches-1, 0)
	numEntries := min(maxMemoEntries, memoBudget/numColumns)
	if m.idleBatches > 0 || min(d.Len, numEntries) < minMemoRows || len(d.Nanos) > 0 || !m.takeKeys(d) {
		m.keys = m.keys[:0]
		return
	}
	if m.entries == nil {
		log := bits.Len(uint(numEntries)) - 1
		m.entries, m.shift = make([]memoEntry, 1<<log), uint(64-log)
	}
	keysAreValues := d.Layout == storage.Fixed && !d.Indexed
	if !keysAreValues || !m.keysAreValues {
		m.epoch++
	}
	if m.epoch == 0 { // it has wrapped around
		clear(m.entries)
		m.epoch++
	}
	m.keysAreValues = keysAreValues
}

// takeKeys reports false if the column's slots cannot serve as keys.
func (m *memo) takeKeys(d *storage.Data) bool {
	switch {
	case d.Indexed:
		return widenKeys(m, d, d.Indices())
	case d.Layout != storage.Fixed && d.Layout != storage.Spans:
		return false
	case d.Width == 4:
		return widenKeys(m, d, mem.Cast[uint32](d.Values))
	case d.Width == 8:
		return widenKeys(m, d, mem.Cast[uint64](d.Values))
	default:
		return false
	}
}

func widenKeys[T uint32 | uint64](m *memo, d *storage.Data, slots []T) bool {
	m.keys = mem.Resized(m.keys, d.Len)
	for i, slot := range slots[:len(m.keys)] {
		if uint64(slot) == nullKey {
			return false
		}
		m.keys[i] = uint64(slot)
	}
	for i := 0; i < d.Len && d.Nulls > 0; i++ {
		if !storage.Bit(d.Valid, i) {
			m.keys[i] = nullKey
		}
	}
	return true
}

// entryOf uses Fibonacci hashing, under which consecutive keys, such as dates, seldom collide.
func (m *memo) entryOf(key uint64) *memoEntry {
	return &m.entries[key*0x9E3779B97F4A7C15>>(m.shift&63)]
}

// prefetchRows is how many rows' entries are prefetched at a time.
const prefetchRows = 32

// prefetch loads the entries of the next rows. Their cache misses overlap here, and would not among the
// branches of a row. Go has no prefetch instruction, so it keeps a sum of what it loads.
func (m *memo) prefetch(row int) {
	if row < len(m.keys) {
		var sum uint32
		for _, key := range m.keys[row:min(row+prefetchRows, len(m.keys))] {
			sum += m.entryOf(key).length
		}
		m.prefetched = sum
	}
}

// remember keeps the text of a row's cell, if it is short.
func (m *memo) remember(row int, text []byte) {
	if len(text) <= maxMemoText {
		e := m.entryOf(m.keys[row])
		e.key, e.epoch, e.length = m.keys[row], m.epoch, uint32(copy(e.text[:], text))
	}
}

// appendKnown appends a row's cells from a column on, and returns the first column whose memo lacks its cell.
func appendKnown(buf []byte, memos []memo, row, column int) ([]byte, int) {
	for ; column < len(memos); column++ {
		m := &memos[column]
		if row >= len(m.keys) || cap(buf)-len(buf) < maxMemoText {
			break
		}
		e := m.entryOf(m.keys[row])
		if e.key != m.keys[row] || e.epoch != m.epoch {
			break
		}
		// Go copies 16 bytes without a call.
		to := (*[maxMemoText]byte)(buf[len(buf):cap(buf)])
		*(*[16]byte)(to[:]) = [16]byte(e.text[:])
		if e.length > 16 {
			*(*[16]byte)(to[16:]) = [16]byte(e.text[16:])
			*(*[16]byte)(to[32:]) = [16]byte(e.text[32:])
		}
		buf = buf[:len(buf)+int(e.length)]
	}
	return buf, column
}
