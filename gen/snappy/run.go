package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const (
	valueBytes = 8
	headBytes  = 3   // of a pair in a run: the copy's tag, its offset, the literal's tag
	longRun    = 8   // values; a run this long repays the mispredicted branch at its end
	patience   = 128 // values after a long run during which runs are still tried
)

// run decodes the pairs at the input for as long as each makes one 8-byte value
// in the same way: so many bytes of the value before, and a literal for the rest.
// Sorted keys and timestamps compress to that. The main loop would wait for each
// value to come back from memory, while here the copied bytes stay in a register.
//
// It is tried before each pre-pass, so the data chooses it and not the column's
// type. It takes no pair that starts at or after last, and sets the window's end if no run is likely.
func (d decoder) run(last Register) {
	head, tag := GP64(), d.tag()
	MOVL(Mem{Base: d.in}, head.As32())
	SHLL(U8(32-8*headBytes), head.As32())
	CMPL(head.As32(), d.byTag(runHeadAt, tag))
	JNE(LabelRef("no_run"))
	copiedBits, size, copied := GP64(), GP64(), GP64()
	MOVL(d.byTag(lengthAt, tag), copiedBits.As32())
	MOVQ(U32(headBytes+valueBytes), size)
	SUBQ(copiedBits, size)
	SHLL(U8(3), copiedBits.As32())
	BZHIQ(copiedBits, Mem{Base: d.source(U8(valueBytes), "no_run")}, copied)
	longAt := d.toNotes // registers are short, and the pre-pass sets this one afresh
	LEAQ(Mem{Base: d.out, Disp: longRun * valueBytes}, longAt)

	Label("value")
	value := GP64()
	SHLXQ(copiedBits, Mem{Base: d.in, Disp: headBytes}, value)
	ORQ(copied, value)
	MOVQ(value, Mem{Base: d.out})
	ADDQ(size, d.in)
	ADDQ(U8(valueBytes), d.out)
	CMPQ(d.out, d.outEnd)
	JCC(LabelRef("done"))
	CMPQ(d.in, last)
	JCC(LabelRef("next"))
	MOVL(Mem{Base: d.in}, value.As32())
	SHLL(U8(32-8*headBytes), value.As32())
	CMPL(value.As32(), head.As32())
	JEQ(LabelRef("value"))

	Comment("A long run ends at a carry, and another is likely to follow soon.")
	CMPQ(d.out, longAt)
	JCS(LabelRef("no_run"))
	LEAQ(Mem{Base: d.out, Disp: patience * valueBytes}, value)
	MOVQ(value, d.runsLikelyUntil)
	Label("no_run")
	CMPQ(d.out, d.runsLikelyUntil)
	JCS(LabelRef("element"))
	LEAQ(Mem{Base: d.in, Disp: window}, d.windowEnd)
	CMPQ(d.windowEnd, last)
	CMOVQHI(last, d.windowEnd)
}
