package kernel

import (
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/mem"
)

const (
	wordBits = 64
	allOnes  = ^uint64(0)
)

// Words returns the number of words in a bitmap of n bits.
func Words(n int) int { return int((uint(n) + wordBits - 1) / wordBits) }

// Count returns the number of set bits.
func Count(bitmap []uint64) int {
	n := 0
	for _, word := range bitmap {
		n += bits.OnesCount64(word)
	}
	return n
}

// Select returns the position of the set bit that has k set bits before it, or
// -1 if there is none.
func Select(bitmap []uint64, k int) int {
	if k < 0 {
		return -1
	}
	for i, word := range bitmap {
		if n := bits.OnesCount64(word); k >= n {
			k -= n
			continue
		}
		for range k {
			word &= word - 1
		}
		return i*wordBits + bits.TrailingZeros64(word)
	}
	return -1
}

// Fill appends n set bits to the first at bits of dst, and zeroes the rest of
// the last word.
func Fill(dst []uint64, at, n int) {
	words := dst[at/wordBits : Words(at+n) : len(dst)]
	if len(words) == 0 {
		return
	}
	words[0] |= allOnes << (uint(at) % wordBits)
	const byHand = 16 // beyond this, copying is faster
	rest := words[1:]
	for i := range rest[:min(len(rest), byHand)] {
		rest[i] = allOnes
	}
	mem.RepeatPrefix(rest, byHand)
	words[len(words)-1] &= lastWordMask(at + n)
}

// Not sets dst to the complement of the n bits of src, and zeroes the rest of the last word.
func Not(dst, src []uint64, n int) {
	dst = prefix(dst, Words(n))
	for i, word := range src[:len(dst)] {
		dst[i] = ^word
	}
	if n > 0 {
		dst[len(dst)-1] &= lastWordMask(n)
	}
}

// AppendBits appends bits [from, from+n) of src to the first at bits of dst,
// and zeroes the rest of the last word. The slices must not overlap.
func AppendBits(dst []uint64, at int, src []uint64, from, n int) {
	if used := at % wordBits; used != 0 {
		head := min(n, wordBits-used)
		last := &dst[at/wordBits]
		*last = *last&lowBits(used) | bitsAt(src, from, head)<<used
		at, from, n = at+head, from+head, n-head
	}
	whole := n / wordBits
	if whole > 0 {
		copyShifted(prefix(dst[at/wordBits:], whole), src, from)
	}
	if tail := n % wordBits; tail != 0 {
		dst[at/wordBits+whole] = bitsAt(src, from+n-tail, tail)
	}
}

// copyShifted fills dst with the bits of src that start at from.
func copyShifted(dst, src []uint64, from int) {
	src = src[from/wordBits:]
	shift := uint(from) % wordBits
	if shift == 0 {
		copy(dst, src[:len(dst)])
		return
	}
	low := src[0]
	for i, high := range src[1:][:len(dst)] {
		dst[i] = low>>shift | high<<(-shift%wordBits)
		low = high
	}
}

// bitsAt returns bits [from, from+n) of src, for n up to 64.
func bitsAt(src []uint64, from, n int) uint64 {
	if n == 0 {
		return 0
	}
	// If the bits lie in one word, the second term adds only what is masked off.
	first, last, shift := uint(from)/wordBits, uint(from+n-1)/wordBits, uint(from)%wordBits
	return (src[first]>>shift | src[last]<<(-shift%wordBits)) & lastWordMask(n)
}

// lowBits returns a word whose lowest n bits are set, for n up to 64.
func lowBits(n int) uint64 { return 1<<uint(n) - 1 }

// lastWordMask returns the bits in use in the last word of a bitmap of n > 0 bits.
func lastWordMask(n int) uint64 { return allOnes >> (uint(-n) % wordBits) }

// prefix is s[:n], but panics rather than reach past len(s) into spare capacity.
func prefix[T any](s []T, n int) []T { return s[:n:len(s)] }
