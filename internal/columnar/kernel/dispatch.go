package kernel

import (
	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

// Each function here hands the assembly as much of a job as is safe for it,
// and reports how much that was. The portable loop does the rest.

const (
	convertBlock      = 32 // values that a conversion takes at a time
	bigEndianOverread = 16 // bytes
)

func mustMatchCount(ok bool) {
	if !ok {
		panic("kernel: dense is not the number of valid slots")
	}
}

func spreadFast[T any](values []T, valid []uint64, dense int) (done bool) {
	if !cpu.AVX2 {
		return false
	}
	valid = prefix(valid, len(values)/wordBits)
	switch values := any(values).(type) {
	case []uint32:
		mustMatchCount(asm.Spread32(values, valid, dense))
	case []uint64:
		mustMatchCount(asm.Spread64(values, valid, dense))
	default:
		return false
	}
	return true
}

func spreadBitsFast(values, valid []uint64, dense int) (done bool) {
	if !cpu.AVX2 {
		return false
	}
	mustMatchCount(asm.SpreadBits(values, valid, dense))
	return true
}

func compactBitsFast(dst, src, mask []uint64) (n int, done bool) {
	if !cpu.AVX2 {
		return 0, false
	}
	return asm.CompactBits(dst, src, mask), true
}

func compareLevelsFast(dst []uint64, levels []uint16, level uint16, flip uint64) (words int) {
	if !cpu.AVX2 {
		return 0
	}
	words = len(levels) / wordBits
	asm.LevelsAtLeast(prefix(dst, words), levels, level, uint32(flip))
	return words
}

func ranksFast(dst []int32, starts, elements []uint64) (words, written, rank int) {
	// The assembly's cost is per word and the portable loop's per list, so the portable loop wins on
	// lists longer than a word.
	if !cpu.AVX2 || len(dst) < len(starts) {
		return 0, 0, 0
	}
	return asm.ListRanks(dst, starts, elements)
}

func narrowFast[T int8 | int16](dst []T, src []int32) (n int) {
	if !cpu.AVX2 || len(dst) < convertBlock {
		return 0
	}
	switch dst := any(dst).(type) {
	case []int8:
		asm.Narrow8(dst, src)
	case []int16:
		asm.Narrow16(dst, src)
	}
	return len(dst) &^ (convertBlock - 1)
}

func widenFast(dst []int64, src []int32) (n int) {
	if !cpu.AVX2 || len(dst) < convertBlock {
		return 0
	}
	asm.Widen(dst, src)
	return len(dst) &^ (convertBlock - 1)
}

func bigEndian64Fast(dst []int64, src []byte, width int) (n int) {
	if !cpu.AVX2 || len(dst) < convertBlock {
		return 0
	}
	n = min(len(dst), (len(src)-bigEndianOverread)/width) &^ (convertBlock - 1)
	asm.BigEndian64(dst[:n], src, width)
	return n
}
