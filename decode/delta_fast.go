package decode

import (
	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

// readGroups decodes as many whole groups as a kernel can, and returns the number of values.
func (d *Delta[T]) readGroups(dst []T) int {
	size := min(len(d.src), cap(d.src)-asm.DeltaSlack)
	if !cpu.AVX2 || len(dst) < deltaGroup || d.cursor.Left%deltaGroup != 0 || size < 0 {
		return 0
	}
	if dst, ok := any(dst).([]int32); ok {
		return asm.Delta32(dst, d.src[:size], &d.cursor)
	}
	return asm.Delta64(any(dst).([]int64), d.src[:size], &d.cursor)
}

// joinPrefixesFast does the work of joinPrefixes if a kernel can.
func (d *DeltaBytes) joinPrefixesFast(dst []byte, run frontCoded) (done bool) {
	src := d.suffixes.src
	if !cpu.AVX2 || min(cap(dst)-len(dst), cap(d.previous)-len(d.previous), cap(src)-d.suffixes.pos) < asm.PrefixSlack {
		return false
	}
	// The loads before the first suffix stay in src: earlier suffixes made the previous value.
	asm.JoinPrefixes(dst, d.previous, src[run.pos:], run.prefixLengths, run.suffixLengths)
	return true
}
