package kernel

import "math/bits"

// SpreadBits is Spread for booleans: it moves the first dense bits of values,
// which must be Count(valid), to the set bits of valid, and zeroes the others.
// values has at least as many words as valid.
func SpreadBits(values, valid []uint64, dense int) {
	values = prefix(values, len(valid))
	if spreadBitsFast(values, valid, dense) {
		return
	}
	for i := len(valid) - 1; i >= 0; i-- {
		n := bits.OnesCount64(valid[i])
		dense -= n
		values[i] = deposit(bitsAt(values, dense, n), valid[i])
	}
}

// CompactBits packs the bits of src where mask is set into the start of dst,
// and returns their number n. dst has as many words as mask, and may be src;
// those after the first Words(n) are scratch space.
func CompactBits(dst, src, mask []uint64) int {
	dst, src = prefix(dst, len(mask)), prefix(src, len(mask))
	if n, done := compactBitsFast(dst, src, mask); done {
		return n
	}
	var n uint
	var pending uint64 // the bits of the unfinished word
	for i, keep := range mask {
		kept, count, used := extract(src[i], keep), uint(bits.OnesCount64(keep)), n%wordBits
		pending |= kept << used
		dst[n/wordBits] = pending
		if used+count >= wordBits {
			pending = kept >> (wordBits - used)
		}
		n += count
	}
	if n%wordBits != 0 {
		dst[n/wordBits] = pending
	}
	return int(n)
}

// deposit moves the low bits of x to the set bits of mask, as PDEP does. It
// takes a step for each run of set bits.
func deposit(x, mask uint64) uint64 {
	var result uint64
	for mask != 0 {
		run := lowestRun(mask)
		result |= x << bits.TrailingZeros64(mask) & run
		x >>= bits.OnesCount64(run) % wordBits
		mask ^= run
	}
	return result
}

// extract is the inverse of deposit, as PEXT is.
func extract(x, mask uint64) uint64 {
	var result uint64
	for n := 0; mask != 0; {
		run := lowestRun(mask)
		result |= x & run >> (uint(bits.TrailingZeros64(mask)-n) % wordBits)
		n += bits.OnesCount64(run)
		mask ^= run
	}
	return result
}

// lowestRun keeps the lowest run of set bits: adding its first bit carries through it.
func lowestRun(mask uint64) uint64 { return mask &^ (mask + mask&-mask) }
