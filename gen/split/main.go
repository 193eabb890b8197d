// Command split writes the kernels for BYTE_STREAM_SPLIT.
package main

//go:generate go run .

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/gen/internal/emit"
)

func main() {
	emit.File("split", func() {
		for _, width := range []int{2, 4, 8} {
			joinStreams(width)
		}
	})
}

func joinStreams(width int) {
	name := fmt.Sprint("JoinStreams", width)
	emit.Func(name, "func(dst, src []byte, n, stride int)",
		fmt.Sprintf("%s interleaves the first n bytes of %d streams, which begin stride", name, width),
		"bytes apart. It needs n >= StreamsStep, and touches no other byte.")
	dst, stride := emit.Base("dst"), Load(Param("stride"), GP64())
	streams := []Register{emit.Base("src")}
	for k := 1; k < width; k++ {
		streams = append(streams, GP64())
		LEAQ(Mem{Base: streams[k-1], Index: stride, Scale: 1}, streams[k])
	}
	i, final := GP64(), Load(Param("n"), GP64())
	XORQ(i, i)
	SUBQ(U8(asm.StreamsStep), final)

	Label("step")
	vectors := make([]VecVirtual, width)
	for k := range vectors {
		vectors[k] = YMM()
		VMOVDQU(Mem{Base: streams[k], Index: i, Scale: 1}, vectors[k])
	}
	for span := 1; span < width; span *= 2 {
		vectors = riffle(vectors)
	}
	Comment("The low lanes hold the first 16 values, and the high lanes the rest.")
	out := Mem{Base: dst, Index: i, Scale: uint8(width)}
	for _, lanes := range []U8{0x20, 0x31} {
		for k := 0; k < width; k += 2 {
			values := YMM()
			VPERM2I128(lanes, vectors[k+1], vectors[k], values)
			VMOVDQU(values, out)
			out = out.Offset(32)
		}
	}
	ADDQ(U8(asm.StreamsStep), i)
	CMPQ(i, final)
	JLE(LabelRef("step"))

	Comment("A ragged end takes one more step, which overlaps the one before.")
	SUBQ(U8(asm.StreamsStep), i)
	CMPQ(i, final)
	MOVQ(final, i)
	JNE(LabelRef("step"))
	VZEROUPPER()
	RET()
}

// riffle interleaves, lane by lane, the bytes of the first half of vectors with those of the second.
func riffle(vectors []VecVirtual) []VecVirtual {
	var out []VecVirtual
	half := len(vectors) / 2
	for k := range half {
		low, high := YMM(), YMM()
		VPUNPCKLBW(vectors[half+k], vectors[k], low)
		VPUNPCKHBW(vectors[half+k], vectors[k], high)
		out = append(out, low, high)
	}
	return out
}
