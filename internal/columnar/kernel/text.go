package kernel

import (
	"unicode/utf8"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/base/mem"
)

// Concatenate fills dst, which has their total length, with the spans of src. It may read all of src's capacity.
func Concatenate(dst, src []byte, spans []decode.Span) {
	// An unaligned store costs by its size, and a value longer than a block costs a mispredicted branch.
	block, copyBlocks := 64, asm.Concatenate64
	switch {
	case len(dst) <= 8*len(spans):
		block, copyBlocks = 16, asm.Concatenate16
	case len(dst) <= 20*len(spans):
		block, copyBlocks = 32, asm.Concatenate32
	}
	for i := 0; i < len(spans); i++ {
		if cpu.AVX2 && len(dst) > block && cap(src) > block {
			done, written := copyBlocks(dst, src[:cap(src)], mem.Cast[uint64](mem.Bytes(spans[i:])))
			i, dst = i+done, dst[written:]
			if i == len(spans) {
				return
			}
		}
		dst = dst[copy(dst, src[spans[i].Offset:][:spans[i].Length]):]
	}
}

// ValidUTF8 is [utf8.Valid], and several times as fast on text that is not ASCII.
func ValidUTF8(text []byte) bool {
	const context, block = 3, 32
	if !cpu.AVX2 || len(text) < 2*block {
		return utf8.Valid(text)
	}
	// Zeros stand in for the bytes before the text and after it.
	var first, last [context + block]byte
	end := len(text) &^ (block - 1)
	copy(first[context:], text)
	copy(last[:], text[end-context:])
	return asm.ValidUTF8(first[:]) && asm.ValidUTF8(text[block-context:end]) && asm.ValidUTF8(last[:])
}
