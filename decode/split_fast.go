package decode

import (
	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

// joinStreamsFast does the work of joinStreams if a kernel can.
func joinStreamsFast(dst, src []byte, n, width, stride int) (done bool) {
	if !cpu.AVX2 || n < asm.StreamsStep {
		return false
	}
	switch width {
	case 2:
		asm.JoinStreams2(dst, src, n, stride)
	case 4:
		asm.JoinStreams4(dst, src, n, stride)
	case 8:
		asm.JoinStreams8(dst, src, n, stride)
	default:
		return false
	}
	return true
}
