package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The pre-pass stores two values ("notes") for each byte of the window, computed as if that byte were the
// tag of a copy with an offset of one or two bytes.

// pairSize is the bytes of input up to the next pair.
func (d decoder) pairSize(in Register) Mem { return Mem{Base: in, Index: d.toNotes, Scale: 1} }

// literalLength is 0 if no literal follows, and over maxShortLiteral for a long one.
func (d decoder) literalLength(in Register) Mem { return d.pairSize(in).Offset(window) }

func splat(value byte) Register {
	scalar, vector := GP32(), YMM()
	MOVL(U32(value), scalar)
	VMOVD(scalar, vector.AsX())
	VPBROADCASTB(vector.AsX(), vector)
	return vector
}

func (d decoder) prepass(notes Mem) {
	Label("prepass")
	Comment("The last copy starts no pair: what follows the input may look like a literal.")
	last := GP64()
	LEAQ(Mem{Base: d.inEnd, Disp: -3}, last)
	CMPQ(d.in, last)
	JCC(LabelRef("element"))
	d.run(last)
	LEAQ(notes.Offset(vectorBytes-1), d.toNotes)
	ANDQ(I8(-vectorBytes), d.toNotes)
	SUBQ(d.in, d.toNotes)
	zero, one, three, low6, at := splat(0), splat(1), splat(3), splat(63), GP64()
	MOVQ(d.in, at)

	Label("note")
	PREFETCHT0(Mem{Base: at, Disp: window})
	short, next, isLiteral, length, size := YMM(), YMM(), YMM(), YMM(), YMM()
	VPAND(Mem{Base: at}, one, short)
	VPCMPEQB(short, one, short)
	VMOVDQU(Mem{Base: at, Disp: 3}, next)
	VPBLENDVB(short, Mem{Base: at, Disp: 2}, next, next)
	VPAND(next, three, isLiteral)
	VPCMPEQB(isLiteral, zero, isLiteral)
	VPSRLW(U8(2), next, length)
	VPAND(low6, length, length)
	VPADDB(one, length, length)
	VPAND(isLiteral, length, length)
	VMOVDQU(length, d.literalLength(at))
	Comment("A true comparison is -1: a short copy takes a byte less, and a literal's tag one more.")
	VPADDB(short, three, size)
	VPSUBB(isLiteral, size, size)
	VPADDB(length, size, size)
	VMOVDQU(size, d.pairSize(at))
	ADDQ(U8(vectorBytes), at)
	CMPQ(at, d.windowEnd)
	JCS(LabelRef("note"))
}

// pairs is the main loop. A third note, to step over two pairs with one load,
// gained nothing: the number of instructions limits the loop about as much as the chain.
func (d decoder) pairs(lanes Register) {
	Label("pair")
	d.pair(lanes)
	CMPQ(d.in, d.windowEnd)
	JCC(LabelRef("next"))
	d.pair(lanes)
	PREFETCHT0(Mem{Base: d.out, Disp: outputAhead})
	CMPQ(d.out, d.outEnd)
	JCC(LabelRef("done"))
	CMPQ(d.in, d.windowEnd)
	JCS(LabelRef("pair"))
	JMP(LabelRef("next"))
}

// pair decodes a pair if it fits a vector, and its copy does not overlap its source.
func (d decoder) pair(lanes Register) {
	size, tag, length, total := GP64(), GP64(), GP64(), GP64()
	MOVBLZX(d.pairSize(d.in), size.As32())
	MOVBLZX(Mem{Base: d.in}, tag.As32())
	MOVBLZX(d.literalLength(d.in), total.As32())
	MOVL(d.byTag(pairLengthAt, tag), length.As32())
	ADDL(length.As32(), total.As32())
	CMPL(total.As32(), U8(vectorBytes))
	JHI(LabelRef("element"))
	offset := d.offset(tag)
	CMPL(offset.As32(), length.As32())
	JCS(LabelRef("element"))
	from := d.source(offset, "element")

	Comment("The literal ends the pair in input and output, so this load puts it in place.")
	ADDQ(size, d.in)
	literal, isCopy, pair := GP64(), YMM(), YMM()
	MOVQ(d.in, literal)
	SUBQ(total, literal)
	VMOVDQU(Mem{Base: literal}, pair)
	VPBROADCASTD(d.byTag(spreadAt, tag), isCopy)
	VPCMPGTB(lanes, isCopy, isCopy)
	VPBLENDVB(isCopy, Mem{Base: from}, pair, pair)
	VMOVDQU(pair, Mem{Base: d.out})
	ADDQ(total, d.out)
}
