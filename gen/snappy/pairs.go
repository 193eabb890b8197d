package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	pairsPerRound = 4 // they write no more than the 128 bytes that may follow the output

	// The main loop is a tenth faster with half vectors, but each pair that does not fit costs a
	// mispredicted branch. These amounts, in bytes of output, decide between the two widths.
	missCost  = 160      // the output that pays for one such pair
	maxCredit = 2 << 10  // how much may be paid in advance
	wideFor   = 32 << 10 // how long whole vectors are used once the credit is spent
)

// pairs emits the main loop in both widths.
func (d decoder) pairs() {
	Label("pair")
	CMPQ(d.out, d.paidUntil)
	JCS(LabelRef("wide"))
	d.loop(vectorBytes/2, "miss")
	Label("wide")
	d.loop(vectorBytes, "no_pair")

	Label("miss")
	paid := GP64()
	LEAQ(Mem{Base: d.out, Disp: -maxCredit}, paid)
	CMPQ(paid, d.paidUntil)
	CMOVQLT(d.paidUntil, paid)
	ADDQ(U32(missCost), paid)
	wideUntil := GP64()
	LEAQ(Mem{Base: d.out, Disp: wideFor}, wideUntil)
	CMPQ(paid, d.out)
	CMOVQGT(wideUntil, paid)
	MOVQ(paid, d.paidUntil)

	Label("no_pair")
	CMPQ(d.in, d.windowEnd)
	JCC(LabelRef("next"))
	CMPQ(d.out, d.outEnd)
	JCS(LabelRef("element"))
}

// loop decodes pairs of up to width bytes, and goes to other at anything else.
func (d decoder) loop(width int, other LabelRef) {
	round, size := fmt.Sprint("round", width), GP64()
	MOVBLZX(d.pairSize(d.in), size.As32())
	Label(round)
	for range pairsPerRound {
		d.pair(width, size, other)
	}
	PREFETCHT0(Mem{Base: d.out, Disp: outputAhead})
	CMPQ(d.out, d.outEnd)
	JCS(LabelRef(round))
	JMP(LabelRef("done"))
}

func (d decoder) pair(width int, size GPVirtual, other LabelRef) {
	sized := func(v VecVirtual) Register {
		if width < vectorBytes {
			return v.AsX()
		}
		return v
	}
	minusTotal, offset, isCopy, pair := GP64(), GP64(), sized(YMM()), sized(YMM())
	MOVBQSX(d.minusTotal(d.in), minusTotal)
	MOVWLZX(d.copyOffset(d.in), offset.As32())
	CMPQ(minusTotal, I8(-width))
	JLT(other)
	from := d.source(offset, other)
	VPBROADCASTB(d.copyLength(d.in), isCopy)

	Comment("The processor serves the oldest load first, so the one in the chain is issued early.")
	ADDQ(size, d.in)
	MOVBLZX(d.pairSize(d.in), size.As32())
	Comment("The literal ends the pair in input and output, so this load puts it in place.")
	VMOVDQU(Mem{Base: d.in, Index: minusTotal, Scale: 1}, pair)
	VPCMPGTB(sized(d.lanes), isCopy, isCopy)
	VPBLENDVB(isCopy, Mem{Base: from}, pair, pair)
	VMOVDQU(pair, Mem{Base: d.out})
	SUBQ(minusTotal, d.out)
}
