// Command spans writes the kernel that walks PLAIN byte arrays.
package main

//go:generate go run .

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

const (
	lengthBytes = 4
	spanBytes   = 8
	lineBytes   = 64

	// Far enough for a line to arrive from memory, and enough lines for values of up to 192 bytes.
	prefetchDistance = 2048
	prefetchLines    = 3
)

func main() { emit.File("spans", plainSpans) }

// plainSpans is the portable loop plus a prefetch instruction, which Go cannot express. Each length is
// found through the one before it, so on a page that has left the cache the loop would otherwise wait for
// one cache line after another.
func plainSpans() {
	emit.Func("PlainSpans", "func(dst []uint64, src []byte, start uint64) (next uint64, left int)",
		"PlainSpans fills dst with the offsets and lengths of byte arrays, the first of which starts at start,",
		"after its length. It stops early at a length that lies past src. It returns where the next value would",
		"start, and how many spans it has not filled.")
	dst, left, src, size := emit.Base("dst"), emit.Len("dst"), emit.Base("src"), emit.Len("src")
	start := Load(Param("start"), GP64())
	emit.Repeat(left, func() {
		CMPQ(start, size)
		JA(LabelRef("done"))
		length, past := GP64(), GP64()
		MOVL(Mem{Base: src, Index: start, Scale: 1, Disp: -lengthBytes}, length.As32())
		for line := range prefetchLines {
			PREFETCHT0(Mem{Base: src, Index: start, Scale: 1, Disp: prefetchDistance + line*lineBytes})
		}
		LEAQ(Mem{Base: start, Disp: lengthBytes}, past)
		span := GP64()
		RORXQ(Imm(32), length, span)
		ORQ(start, span)
		MOVQ(span, Mem{Base: dst})
		ADDQ(Imm(spanBytes), dst)
		ADDQ(length, past)
		MOVQ(past, start)
	})
	Store(start, Return("next"))
	Store(left, Return("left"))
	RET()
}
