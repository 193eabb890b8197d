package kernel

import (
	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

// The functions here dispatch the kernels that filters use, in the same way as dispatch.go.

const (
	maxBlock = 32 // ids that asm.MaxID takes at a time

	smallTableWords = 30                 // the most that asm.LookupBitsSmall takes
	reachableWords  = 1 << 32 / wordBits // of a table, by 32-bit ids
)

func inRangeFast[T uint8 | uint16 | uint32 | uint64](dst []uint64, values []T, low, span T) (words int) {
	words = len(values) / wordBits
	if !cpu.AVX2 || words == 0 {
		return 0
	}
	dst = prefix(dst, words)
	switch values := any(values).(type) {
	case []uint8:
		asm.InRange8(dst, values, uint64(low), uint64(span))
	case []uint16:
		asm.InRange16(dst, values, uint64(low), uint64(span))
	case []uint32:
		asm.InRange32(dst, values, uint64(low), uint64(span))
	case []uint64:
		asm.InRange64(dst, values, uint64(low), uint64(span))
	}
	return words
}

func lookupBitsFast(dst, table []uint64, ids []uint32) (words int) {
	words = len(ids) / wordBits
	if !cpu.AVX2 || words == 0 || len(table) == 0 {
		return 0
	}
	dst = prefix(dst, words)
	if len(table) > smallTableWords {
		asm.LookupBitsLarge(dst, table[:min(len(table), reachableWords)], ids)
		return words
	}
	var padded [smallTableWords]uint64
	copy(padded[:], table)
	asm.LookupBitsSmall(dst, padded[:len(table)+len(table)%2], ids)
	return words
}

func maxFast(ids []uint32) (largest uint32, done bool) {
	if !cpu.AVX2 || len(ids) < maxBlock {
		return 0, false
	}
	return asm.MaxID(ids), true
}

func compactFast[T any](dst, src []T, mask []uint64, occupied uint64) (n int, done bool) {
	if !cpu.AVX2 {
		return 0, false
	}
	dst, src = prefix(dst, len(mask)*wordBits), prefix(src, len(mask)*wordBits)
	switch dst := any(dst).(type) {
	case []uint32:
		return asm.Compact32(dst, any(src).([]uint32), mask, occupied), true
	case []uint64:
		return asm.Compact64(dst, any(src).([]uint64), mask, occupied), true
	}
	return 0, false
}
