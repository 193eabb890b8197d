package kernel

import (
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/mem"
)

// Compact copies those of the len(src)/width values of src whose bit is set in
// mask to the front of dst, and returns their number. dst is at least as long
// as src, and is either src or apart from it. What follows the result, up to
// len(src) bytes, is overwritten with anything:
//
//	src     a b c d e
//	mask    0 1 0 1 1
//	result  b d e ? ?
//
// Values of width 0 are as many as the bits of mask.
func Compact(dst, src []byte, width int, mask []uint64) int {
	dst = prefix(dst, len(src))
	switch width {
	case 0:
		return Count(mask)
	case 1:
		return compact(dst, src, mask)
	case 2:
		return compact(mem.Cast[uint16](dst), mem.Cast[uint16](src), mask)
	case 4:
		return compact(mem.Cast[uint32](dst), mem.Cast[uint32](src), mask)
	case 8:
		return compact(mem.Cast[uint64](dst), mem.Cast[uint64](src), mask)
	case 16:
		return compact(mem.Cast[[2]uint64](dst), mem.Cast[[2]uint64](src), mask)
	case 32:
		return compact(mem.Cast[[4]uint64](dst), mem.Cast[[4]uint64](src), mask)
	default:
		return compactAnyWidth(dst, src, width, mask)
	}
}

// compact takes 64 words of mask at a time, and first makes a bitmap of the words that are not zero. At 1%
// selected that is half of them, so a branch on each word would be unpredictable.
func compact[T any](dst, src []T, mask []uint64) (n int) {
	whole := len(src) / wordBits
	for i := 0; i < whole; i += wordBits {
		words, values := mask[i:min(i+wordBits, whole):len(mask)], src[i*wordBits:]
		var occupied [1]uint64
		InRange(occupied[:], words, 1, allOnes)
		kept, done := compactFast(dst[n:], values, words, occupied[0])
		if !done {
			kept = compactWords(dst[n:], values, words, occupied[0])
		}
		n += kept
	}
	if tail := src[whole*wordBits:]; len(tail) > 0 {
		n += compactWords(dst[n:], tail, mask[whole:], 1)
	}
	return n
}

// compactWords handles the words of mask whose bits are set in occupied.
func compactWords[T any](dst, src []T, mask []uint64, occupied uint64) (n int) {
	for ; occupied != 0; occupied &= occupied - 1 {
		i := bits.TrailingZeros64(occupied)
		word, values := mask[i], src[i*wordBits:]
		if word == allOnes {
			n += copy(dst[n:], prefix(values, wordBits))
			continue
		}
		for ; word != 0; word &= word - 1 {
			dst[n] = values[bits.TrailingZeros64(word)]
			n++
		}
	}
	return n
}

// compactAnyWidth copies a run of set bits at a time, as each copy is a call.
func compactAnyWidth(dst, src []byte, width int, mask []uint64) (n int) {
	for i, word := range prefix(mask, Words(len(src)/width)) {
		for word != 0 {
			run := lowestRun(word)
			first, count := i*wordBits+bits.TrailingZeros64(run), bits.OnesCount64(run)
			copy(dst[n*width:], prefix(src[first*width:], count*width))
			n += count
			word ^= run
		}
	}
	return n
}
