package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The pre-pass stores four values ("notes") for each byte of the window, computed as if a pair started
// there. Each has an array of its own, with room for a pair that ends past the window.
const (
	noteStride = window + 2*vectorBytes
	notesSize  = 5 * noteStride
	notAPair   = 0x80 // as minusTotal, longer than any vector
)

// pairSize is the bytes of input up to the next pair.
func (d decoder) pairSize(in Register) Mem { return Mem{Base: in, Index: d.toNotes, Scale: 1} }

// minusTotal is the pair's bytes of output, negated. It is below -32 if the tag is not that of a copy
// with an offset of one or two bytes, or if the copy overlaps its source.
func (d decoder) minusTotal(in Register) Mem { return d.pairSize(in).Offset(noteStride) }

func (d decoder) copyLength(in Register) Mem { return d.pairSize(in).Offset(2 * noteStride) }

// copyOffset takes two bytes.
func (d decoder) copyOffset(in Register) Mem { return Mem{Base: d.toOffsets, Index: in, Scale: 2} }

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
	LEAQ(Mem{Base: d.toNotes, Disp: 3 * noteStride}, d.toOffsets)
	SUBQ(d.in, d.toOffsets)

	at := GP64()
	MOVQ(d.in, at)
	Label("note")
	PREFETCHT0(Mem{Base: at, Disp: window})
	d.note(at)
	ADDQ(U8(vectorBytes), at)
	CMPQ(at, d.windowEnd)
	JCS(LabelRef("note"))

	Comment("These marks end the main loop, which so needs no test of its own for the window's end.")
	mark := YMM()
	VMOVDQU(d.splat(notAPair), mark)
	VMOVDQU(mark, d.minusTotal(d.windowEnd))
	VMOVDQU(mark, d.minusTotal(d.windowEnd).Offset(vectorBytes))
}

// note stores the notes for a vector of input.
func (d decoder) note(at Register) {
	load := func(from Mem) VecVirtual {
		v := YMM()
		VMOVDQU(from, v)
		return v
	}
	tag, second, third := load(Mem{Base: at}), load(Mem{Base: at, Disp: 1}), load(Mem{Base: at, Disp: 2})
	zero, kind, short := YMM(), YMM(), YMM()
	VPXOR(d.lanes, d.lanes, zero)
	VPAND(d.splat(3), tag, kind)
	VPCMPEQB(d.splat(1), kind, short)

	Comment("The literal after the copy, if there is one. A long one gets a length that fits no vector.")
	next, isLiteral, literal := load(Mem{Base: at, Disp: 3}), YMM(), YMM()
	VPBLENDVB(short, third, next, next)
	VPAND(d.splat(3), next, isLiteral)
	VPCMPEQB(zero, isLiteral, isLiteral)
	VPSRLW(U8(2), next, literal)
	VPAND(d.splat(63), literal, literal)
	VPSUBB(isLiteral, literal, literal)
	VPAND(isLiteral, literal, literal)

	Comment("A true comparison is -1: a short copy takes a byte less, and a literal's tag one more.")
	size := YMM()
	VPADDB(d.splat(3), short, size)
	VPSUBB(isLiteral, size, size)
	VPADDB(literal, size, size)
	VMOVDQU(size, d.pairSize(at))

	length, mask, least := YMM(), load(d.table(lengthMaskByKindAt)), load(d.table(leastLengthByKindAt))
	VPSHUFB(kind, mask, mask)
	VPSHUFB(kind, least, least)
	VPSRLW(U8(2), tag, length)
	VPAND(mask, length, length)
	VPADDB(least, length, length)
	VMOVDQU(length, d.copyLength(at))

	high, first, last := YMM(), YMM(), YMM()
	VPSRLW(U8(5), tag, high)
	VPAND(d.splat(7), high, high)
	VPBLENDVB(short, high, third, high)
	VPUNPCKLBW(high, second, first)
	VPUNPCKHBW(high, second, last)
	VMOVDQU(first.AsX(), d.copyOffset(at))
	VMOVDQU(last.AsX(), d.copyOffset(at).Offset(16))
	VEXTRACTI128(U8(1), first, d.copyOffset(at).Offset(32))
	VEXTRACTI128(U8(1), last, d.copyOffset(at).Offset(48))

	Comment("A copy that is longer than its offset overlaps. That includes the invalid offset 0.")
	overlaps, total := YMM(), YMM()
	VPSUBUSB(second, length, overlaps)
	VPCMPGTB(zero, overlaps, overlaps)
	VPCMPEQB(zero, high, high)
	VPAND(high, overlaps, overlaps)
	VPAND(d.splat(notAPair), overlaps, total)
	VPSUBSB(length, total, total)
	VPSUBSB(literal, total, total)
	VMOVDQU(total, d.minusTotal(at))
}
