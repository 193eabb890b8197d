// Command snappy writes the Snappy decoder. The format is laid out in internal/file/codec/snappy.go.
//
// Elements are short, 6 to 9 bytes of output in text and numbers alike, and
// their kinds cannot be predicted. So a plain decoder spends its time on wrong
// branches, and a branch-free one on the chain from each tag to the next. This
// one takes a copy and the literal after it, if there is one, as a pair:
//
//   - A vector pre-pass parses the pair that would start at each byte of a window
//     of input. The chain is then one load and one addition a pair.
//   - The copy and the literal are blended and stored as one vector, with no
//     branch on the kind of copy or on whether there is a literal.
//
// Runs of pairs of one shape have a loop of their own. What fits neither is
// decoded an element at a time, and what is rare or wrong is left to the caller.
package main

//go:generate go run .

import (
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

const (
	vectorBytes = 32
	window      = 1024 // bytes of input in one pre-pass
	outputAhead = 512  // bytes; prefetching pays on pages that outgrow the cache
)

func main() { emit.File("snappy", decode) }

// A decoder is the registers that last from one element to the next.
type decoder struct {
	in, inEnd                  Register
	out, outStart, outEnd      Register
	tables                     Register
	windowEnd                  Register // the pre-pass has covered the input up to here
	toNotes, toOffsets         Register // lead from an address in the window to its notes
	lanes                      VecVirtual
	runsLikelyUntil, paidUntil Mem // addresses in the output
}

func decode() {
	tables := emit.Table("snappyTables", tableBytes())
	emit.Func("Snappy", "func(dst, src []byte, written, read int) (nowWritten, nowRead int)",
		"Snappy decodes the elements at src[read:] to dst[written:]. It stops at or past the end",
		"of either slice, or before an element that is invalid or a very long literal. It may",
		"touch 128 bytes past the end of each slice.")
	Attributes(0) // the notes need a frame, and so a stack check
	notes := AllocLocal(notesSize + vectorBytes)
	d := decoder{
		in: emit.Base("src"), inEnd: emit.Len("src"),
		out: Load(Param("written"), GP64()), outStart: emit.Base("dst"), outEnd: emit.Len("dst"),
		tables: emit.Address(tables), windowEnd: GP64(), toNotes: GP64(), toOffsets: GP64(), lanes: YMM(),
		runsLikelyUntil: AllocLocal(8), paidUntil: AllocLocal(8),
	}
	ADDQ(d.in, d.inEnd)
	ADDQ(Load(Param("read"), GP64()), d.in)
	ADDQ(d.outStart, d.out)
	ADDQ(d.outStart, d.outEnd)
	XORQ(d.windowEnd, d.windowEnd)
	XORQ(d.toNotes, d.toNotes)
	XORQ(d.toOffsets, d.toOffsets)
	MOVQ(d.out, d.runsLikelyUntil)
	MOVQ(U32(0), d.paidUntil)
	VMOVDQU(d.table(lanesAt), d.lanes)

	d.element()
	d.prepass(notes)
	d.pairs()

	Label("done")
	SUBQ(d.outStart, d.out)
	SUBQ(emit.Base("src"), d.in)
	Store(d.out, ReturnIndex(0))
	Store(d.in, ReturnIndex(1))
	VZEROUPPER()
	RET()
}

func (d decoder) table(at int) Mem { return Mem{Base: d.tables, Disp: at} }

// splat returns a vector that has one of the values of splats in each byte.
func (d decoder) splat(value byte) Mem {
	return d.table(splatsAt + vectorBytes*slices.Index(splats[:], value))
}

func (d decoder) byTag(at int, tag Register) Mem { return d.table(at).Idx(tag, 4) }

func (d decoder) stopAtEnds() {
	CMPQ(d.in, d.inEnd)
	JCC(LabelRef("done"))
	CMPQ(d.out, d.outEnd)
	JCC(LabelRef("done"))
}

func (d decoder) tag() GPVirtual {
	tag := GP64()
	MOVBLZX(Mem{Base: d.in}, tag.As32())
	return tag
}

// offset returns the offset of the copy at the input.
func (d decoder) offset(tag Register) GPVirtual {
	offset := GP64()
	MOVL(Mem{Base: d.in, Disp: 1}, offset.As32())
	ANDL(d.byTag(offsetMaskAt, tag), offset.As32())
	ORL(d.byTag(offsetHighAt, tag), offset.As32())
	return offset
}

// source returns the address that a copy reads, or goes to invalid if that is before the output.
func (d decoder) source(offset Op, invalid LabelRef) Register {
	from := GP64()
	MOVQ(d.out, from)
	SUBQ(offset, from)
	CMPQ(from, d.outStart)
	JLT(invalid) // signed, as an offset can exceed an address
	return from
}

func move(to, from Mem, through VecVirtual) {
	VMOVDQU(from, through)
	VMOVDQU(through, to)
}
