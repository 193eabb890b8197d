package kernel

import "math/bits"

// InRange ORs the bitmap of values[i]-low <= high-low into the first
// Words(len(values)) words of dst. The arithmetic wraps, so signed values and
// bounds may be passed as their bits, and low > high means all but the values
// between the two.
func InRange[T uint8 | uint16 | uint32 | uint64](dst []uint64, values []T, low, high T) {
	span := high - low
	for at := wordBits * inRangeFast(dst, values, low, span); at < len(values); at += wordBits {
		dst[at/wordBits] |= inRangeWord(values[at:min(at+wordBits, len(values))], low, span)
	}
}

// inRangeWord compares up to 64 values. It shifts each borrow of span-(value-low)
// into the word with an add-with-carry, and so has no branch.
func inRangeWord[T uint8 | uint16 | uint32 | uint64](values []T, low, span T) uint64 {
	var outside uint64
	for i := len(values) - 1; i >= 0; i-- {
		_, borrow := bits.Sub64(uint64(span), uint64(values[i]-low), 0)
		outside, _ = bits.Add64(outside, outside, borrow)
	}
	return outside ^ lowBits(len(values))
}

// LookupBits overwrites the first Words(len(ids)) words of dst, so that bit i
// is bit ids[i] of table. An id past the table gives 0.
func LookupBits(dst, table []uint64, ids []uint32) {
	for at := wordBits * lookupBitsFast(dst, table, ids); at < len(ids); at += wordBits {
		dst[at/wordBits] = lookupWord(table, ids[at:min(at+wordBits, len(ids))])
	}
}

// lookupWord looks up at most 64 ids.
func lookupWord(table []uint64, ids []uint32) uint64 {
	var word uint64
	for i := len(ids) - 1; i >= 0; i-- {
		var bit uint64
		if id := uint(ids[i]); id/wordBits < uint(len(table)) {
			bit = table[id/wordBits] >> (id % wordBits) & 1
		}
		word = 2*word + bit
	}
	return word
}

// Max returns the largest of ids, or 0 if there is none.
func Max(ids []uint32) uint32 {
	if largest, done := maxFast(ids); done {
		return largest
	}
	var largest uint32
	// Four at a time, so that few comparisons wait for the one before.
	for ; len(ids) >= 4; ids = ids[4:] {
		largest = max(largest, max(max(ids[0], ids[1]), max(ids[2], ids[3])))
	}
	for _, id := range ids {
		largest = max(largest, id)
	}
	return largest
}
