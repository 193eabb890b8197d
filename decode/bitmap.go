package decode

import "math/bits"

// The functions here build a bitmap from left to right. Each leaves zeros in
// the rest of the last word that it writes, and the next one relies on them.

// truncateBitmap zeroes the bits from at on, in a word that has bits below at.
func truncateBitmap(dst []uint64, at int) {
	if used := uint(at) % 64; used != 0 {
		dst[uint(at)/64] &= 1<<used - 1
	}
}

// appendRepeatedBit writes n > 0 copies of bit from at on, and counts the ones.
func appendRepeatedBit(dst []uint64, at, n int, bit uint32) (ones int) {
	word, used, last := -uint64(bit), uint(at)%64, uint(at+n-1)
	dst = dst[uint(at)/64 : last/64+1]
	first := dst[0]&(1<<used-1) | word<<used
	fillRun(dst, word)
	dst[0] = first
	dst[len(dst)-1] &= ^uint64(0) >> (63 - last%64)
	return n * int(bit)
}

// appendPackedBits writes the n > 0 bits of src that follow its first skip < 8
// from at on, and counts the ones.
func appendPackedBits(dst []uint64, at, n int, src []byte, skip int) (ones int) {
	used, shift := uint(at)%64, uint(skip)%8
	dst = dst[uint(at)/64 : uint(at+n-1)/64+1]
	carry := dst[0] & (1<<used - 1)
	for i := range dst {
		var word uint64
		if n > 0 {
			word = packedWord(src) >> shift
			if len(src) > 8 {
				src = src[8:]
				word |= uint64(src[0]) << 1 << (63 - shift)
			}
			if n < 64 {
				word &= 1<<n - 1
			}
		}
		ones += bits.OnesCount64(word)
		dst[i], carry = carry|word<<used, word>>1>>(63-used)
		n -= 64
	}
	return ones
}
