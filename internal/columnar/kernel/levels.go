package kernel

import (
	"encoding/binary"
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/mem"
)

// AtLeast writes the bitmap of levels[i] >= level to the first
// Words(len(levels)) words of dst.
func AtLeast(dst []uint64, levels []uint16, level uint16) { compareLevels(dst, levels, level, 0) }

// Below writes the bitmap of levels[i] < level to the first Words(len(levels))
// words of dst.
func Below(dst []uint64, levels []uint16, level uint16) { compareLevels(dst, levels, level, allOnes) }

// compareLevels is AtLeast with each word XORed with flip.
func compareLevels(dst []uint64, levels []uint16, level uint16, flip uint64) {
	whole := len(levels) / wordBits
	for i := compareLevelsFast(dst, levels, level, flip); i < whole; i++ {
		dst[i] = atLeastWord(levels[i*wordBits:][:wordBits], level) ^ flip
	}
	if tail := levels[whole*wordBits:]; len(tail) > 0 {
		dst[whole] = (atLeastWord(tail, level) ^ flip) & lowBits(len(tail))
	}
}

// atLeastWord compares up to 64 levels, four at a time as the lanes of a word.
func atLeastWord(levels []uint16, level uint16) uint64 {
	const (
		lanes  = 0x0001_0001_0001_0001
		tops   = lanes << 15
		gather = 1<<45 | 1<<30 | 1<<15 | 1 // as a factor, moves the four top bits to bits 60-63
	)
	var word uint64
	n := len(levels)
	for ; n%4 != 0; n-- {
		word = word<<1 | (uint64(level)-1-uint64(levels[n-1]))>>63
	}
	y := uint64(level) * lanes
	for rest := mem.Bytes(levels[:n]); len(rest) >= 8; rest = rest[:len(rest)-8] {
		x := binary.LittleEndian.Uint64(rest[len(rest)-8:])
		// The low 15 bits decide, unless the top bits differ.
		lowAtLeast := (x | tops) - y&^tops
		atLeast := (x&^y | lowAtLeast&^(x^y)) & tops
		word = word<<4 | atLeast*gather>>60
	}
	return word
}

// Ranks computes list offsets: for the j-th set bit of starts, dst[j] becomes
// the number of set bits of elements that lie before it. dst has Count(starts)
// entries, and the bitmaps have one length. For the lists [a b] [] [c]:
//
//	starts    1 0 1 1
//	elements  1 1 0 1
//	dst       0   2 2
func Ranks(dst []int32, starts, elements []uint64) {
	elements = prefix(elements, len(starts))
	i, j, rank := ranksFast(dst, starts, elements)
	for ; i < len(starts); i++ {
		for word := starts[i]; word != 0; word &= word - 1 {
			dst[j] = int32(rank + bits.OnesCount64(elements[i]&(word-1)&^word))
			j++
		}
		rank += bits.OnesCount64(elements[i])
	}
}
