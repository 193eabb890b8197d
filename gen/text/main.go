// Command text writes the kernels that concatenate strings and validate UTF-8.
package main

//go:generate go run .

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

func main() {
	emit.File("text", func() {
		for _, block := range []int{16, 32, 64} {
			concatenate(block)
		}
	}, validUTF8)
}

func concatenate(block int) {
	name := fmt.Sprint("Concatenate", block)
	emit.Func(name, "func(dst, src []byte, spans []uint64) (done, written int)",
		fmt.Sprintf("%s copies spans of src to dst, back to back, in blocks of %d bytes.", name, block),
		"It stops before a span that is not followed by a whole block in both.")
	dst, src, spans := emit.Base("dst"), emit.Base("src"), emit.Base("spans")
	dstLimit, srcLimit, count := emit.Len("dst"), emit.Len("src"), emit.Len("spans")
	SUBQ(U8(block), dstLimit)
	SUBQ(U8(block), srcLimit)
	i, at := GP64(), GP64()
	XORL(i.As32(), i.As32())
	XORL(at.As32(), at.As32())
	JMP(LabelRef("next"))

	Label("span")
	from, length, srcEnd, dstEnd := GP64(), GP64(), GP64(), GP64()
	MOVL(Mem{Base: spans, Index: i, Scale: 8}, from.As32())
	MOVL(Mem{Base: spans, Index: i, Scale: 8, Disp: 4}, length.As32())
	LEAQ(Mem{Base: from, Index: length, Scale: 1}, srcEnd)
	LEAQ(Mem{Base: at, Index: length, Scale: 1}, dstEnd)
	CMPQ(srcEnd, srcLimit)
	JGT(LabelRef("done"))
	CMPQ(dstEnd, dstLimit)
	JGT(LabelRef("done"))
	Label("block")
	for offset := 0; offset < block; offset += 32 {
		part := YMM()
		if block < 32 {
			part = XMM()
		}
		VMOVDQU(Mem{Base: src, Index: from, Scale: 1, Disp: offset}, part)
		VMOVDQU(part, Mem{Base: dst, Index: at, Scale: 1, Disp: offset})
	}
	ADDQ(U8(block), from)
	ADDQ(U8(block), at)
	CMPQ(at, dstEnd)
	JLT(LabelRef("block"))
	MOVQ(dstEnd, at)
	INCQ(i)
	Label("next")
	CMPQ(i, count)
	JLT(LabelRef("span"))

	Label("done")
	VZEROUPPER()
	Store(i, Return("done"))
	Store(at, Return("written"))
	RET()
}
