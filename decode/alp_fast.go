package decode

import (
	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

// readGroupsFast decodes as many groups as a kernel can, and returns their number.
func (v *alpVector[T]) readGroupsFast(dst [][alpGroup]T, packed []byte) int {
	room := cap(packed) - asm.ALPSlack
	if len(dst)*v.bitWidth > room {
		dst = dst[:max(0, room)/max(1, v.bitWidth)]
	}
	if !cpu.AVX2 || len(dst) == 0 {
		return 0
	}
	switch dst := any(dst).(type) {
	case [][alpGroup]float32:
		asm.ALP32(dst, packed, v.bitWidth, int32(v.frame), float32(v.up), float32(v.down))
	case [][alpGroup]float64:
		asm.ALP64(dst, packed, v.bitWidth, v.frame, float64(v.up), float64(v.down))
	}
	return len(dst)
}
