package decode

import (
	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/base/mem"
)

// readFast fills as many spans as the kernel can, and returns the others.
func (d *PlainBytes) readFast(dst []Span) []Span {
	if !cpu.AVX2 {
		return dst
	}
	next, left := asm.PlainSpans(mem.Cast[uint64](mem.Bytes(dst)), d.src, d.pos+4)
	d.pos = next - 4
	return dst[len(dst)-left:]
}
