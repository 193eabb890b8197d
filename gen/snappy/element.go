package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

const (
	maxShortLiteral = 60   // a longer one has its length after the tag
	maxLiteral      = 1024 // the caller's memmove is faster beyond this
)

// element decodes elements of any kind one by one, until a pair can start.
func (d decoder) element() {
	Label("next")
	d.stopAtEnds()
	TESTB(U8(3), Mem{Base: d.in})
	JZ(LabelRef("literal"))
	CMPQ(d.in, d.windowEnd)
	JCS(LabelRef("pair"))
	Comment("A pair reads up to a vector's length before its tag.")
	first := emit.Base("src")
	ADDQ(U8(vectorBytes), first)
	CMPQ(d.in, first)
	JCC(LabelRef("prepass"))

	Label("element")
	TESTB(U8(3), Mem{Base: d.in})
	JZ(LabelRef("literal"))
	d.copy()
	Label("literal")
	d.literal()
}

func (d decoder) copy() {
	tag := d.tag()
	offset := d.offset(tag)
	JZ(LabelRef("done"))
	from, to := Mem{Base: d.source(offset, "done")}, Mem{Base: d.out}
	CMPQ(offset, U8(maxPeriod))
	JLS(LabelRef("repeat"))
	for at := 0; at < maxCopy; at += maxPeriod {
		move(to.Offset(at), from.Offset(at), XMM())
	}
	JMP(LabelRef("copied"))

	Label("repeat")
	period := YMM()
	VBROADCASTI128(from, period)
	IMUL3Q(U8(maxCopy), offset, offset)
	for at := 0; at < maxCopy; at += vectorBytes {
		repeated := YMM()
		VPSHUFB(d.table(patternsAt+at).Idx(offset, 1), period, repeated)
		VMOVDQU(repeated, to.Offset(at))
	}

	Label("copied")
	d.advance(d.out, d.byTag(lengthAt, tag))
	d.advance(d.in, d.byTag(sizeAt, tag))
	JMP(LabelRef("next"))
}

func (decoder) advance(pointer Register, by Mem) {
	n := GP64()
	MOVL(by, n.As32())
	ADDQ(n, pointer)
}

func (d decoder) literal() {
	length, from := d.tag(), GP64()
	SHRL(U8(2), length.As32())
	LEAQ(Mem{Base: d.in, Disp: 1}, from)
	CMPL(length.As32(), U8(maxShortLiteral))
	JCS(LabelRef("bytes"))

	bits := GP64()
	LEAQ(Mem{Base: from, Index: length, Scale: 1, Disp: 1 - maxShortLiteral}, from)
	LEAQ(Mem{Base: length, Disp: 1 - maxShortLiteral}, bits)
	SHLL(U8(3), bits.As32())
	BZHIL(bits.As32(), Mem{Base: d.in, Disp: 1}, length.As32())
	CMPQ(length, U32(maxLiteral))
	JCC(LabelRef("done"))
	for _, side := range [][2]Register{{from, d.inEnd}, {d.out, d.outEnd}} {
		last := GP64()
		LEAQ(Mem{Base: side[0], Index: length, Scale: 1}, last)
		CMPQ(last, side[1])
		JCC(LabelRef("done"))
	}

	Label("bytes")
	at := GP64()
	XORL(at.As32(), at.As32())
	Label("vector")
	move(Mem{Base: d.out}.Idx(at, 1), Mem{Base: from}.Idx(at, 1), YMM())
	ADDQ(U8(vectorBytes), at)
	CMPQ(at, length)
	JLS(LabelRef("vector"))
	Comment("The format states a length less one.")
	LEAQ(Mem{Base: from, Index: length, Scale: 1, Disp: 1}, d.in)
	LEAQ(Mem{Base: d.out, Index: length, Scale: 1, Disp: 1}, d.out)
	JMP(LabelRef("next"))
}
