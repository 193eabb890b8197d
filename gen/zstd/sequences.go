package main

import (
	"reflect"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
	"github.com/parqvec/parqvec/internal/codec/unzstd/asm"
)

const (
	vectorBytes  = 32
	maxStateBits = 9 + 9 + 8
	freshBits    = 56 // unread in the window after a refill, at least
)

// The loop needs every register, so they are assigned by hand.
var (
	shared       = RDI // *asm.Sequences
	states       = [asm.Codes]GPPhysical{R8, R9, R10}
	repeats      = [3]GPPhysical{R11, R12, R13}
	out, literal = R14, R15
	// The low bits of window, as many as unread says, are the next in the stream.
	window, unread          = RSI, RBP
	numLiterals, numMatched = RCX, RDX
	t0, t1                  = RAX, RBX
)

// A sequenceLoop holds the stack slots, for what is only compared or can wait.
type sequenceLoop struct {
	windowAt, floor, frameStart, outLimit Mem // addresses
	patterns                              Mem
}

// runSequences decodes and executes in one pass: the chain from one FSE state
// to the next takes a dozen cycles, in which the copies are done for nothing.
func runSequences() {
	l := sequenceLoop{patterns: emit.Table("patterns", patterns())}
	emit.Func("RunSequences", "func(s *Sequences, dst, src, literals []byte) (pending bool)",
		"RunSequences decodes and executes sequences, but not the last of a block. It stops",
		"at s.ByteFloor, which must be 16 or more, or with a sequence pending that has a bad",
		"offset or passes s.OutLimit. It does not check the number of literals: there must",
		"be as many as dst has room up to the limit, and Overshoot more bytes of both.")
	l.enter()
	l.next()

	// Lengths without extra bits need only one load of the stream and one move each.
	// The branch that tells is the first thing known, so a wrong guess costs least.
	Label("sequence")
	MOVL(entry(asm.LiteralLength, asm.BaseAt), numLiterals.As32())
	MOVL(entry(asm.MatchLength, asm.BaseAt), numMatched.As32())
	readOffset()
	CMPQ(numLiterals, field("ShortLiterals"))
	JGT(LabelRef("long"))
	CMPL(numMatched.As32(), U8(asm.MaxShortMatch))
	JA(LabelRef("long"))
	resolveOffset()
	updateStates()
	l.check()
	VMOVDQU(Mem{Base: literal}, X0)
	VMOVDQU(X0, Mem{Base: out})
	startMatch()
	VMOVDQU(Mem{Base: t1}, Y0)
	VMOVDQU(Y0, Mem{Base: t0})
	Label("next")
	l.next()

	l.long()
	l.overlap()
	l.leave()
}

func (l *sequenceLoop) long() {
	Label("long")
	VMOVQ(t0, X1) // frees a register
	readBits(asm.MatchLength, asm.ExtraBitsAt, t0)
	ADDL(t0.As32(), numMatched.As32())
	MOVBLZX(entry(asm.LiteralLength, asm.ExtraBitsAt), t1.As32())
	ADDL(U8(maxStateBits), t1.As32())
	CMPL(unread.As32(), t1.As32())
	JB(LabelRef("refill"))
	Label("refilled")
	readBits(asm.LiteralLength, asm.ExtraBitsAt, t0)
	ADDL(t0.As32(), numLiterals.As32())
	VMOVQ(X1, t0)
	resolveOffset()
	updateStates()
	l.check()
	VMOVDQU(Mem{Base: literal}, Y0)
	VMOVDQU(Y0, Mem{Base: out})
	CMPL(numLiterals.As32(), U8(vectorBytes))
	JA(LabelRef("moreLiterals"))
	Label("longMatch")
	startMatch()
	Label("apart")
	for at := 0; at < asm.Overshoot; at += vectorBytes {
		VMOVDQU(Mem{Base: t1, Disp: at}, Y0)
		VMOVDQU(Y0, Mem{Base: t0, Disp: at})
	}
	ADDQ(U8(asm.Overshoot), t0)
	ADDQ(U8(asm.Overshoot), t1)
	CMPQ(t0, out)
	JB(LabelRef("apart"))
	l.next()

	Label("refill")
	l.moveWindow()
	MOVQ(Mem{Base: t0}, window)
	JMP(LabelRef("refilled"))

	Label("moreLiterals")
	MOVL(U32(vectorBytes), window.As32())
	Label("literalVector")
	VMOVDQU(Mem{Base: literal, Index: window, Scale: 1}, Y0)
	VMOVDQU(Y0, Mem{Base: out, Index: window, Scale: 1})
	ADDQ(U8(vectorBytes), window)
	CMPQ(window, numLiterals)
	JB(LabelRef("literalVector"))
	JMP(LabelRef("longMatch"))
}

// overlap copies a match that is longer than its offset. Its period is loaded
// once and stored again and again, since a load of fresh stores would stall.
func (l *sequenceLoop) overlap() {
	period, step := repeats[0], numLiterals
	Label("overlap")
	CMPL(period.As32(), U8(vectorBytes/2))
	JA(LabelRef("widePeriod"))
	TESTL(period.As32(), period.As32())
	JZ(LabelRef("zeroOffset"))
	VBROADCASTI128(Mem{Base: t1}, Y0)
	LEAQ(l.patterns, t1)
	MOVBLZX(Mem{Base: t1, Index: period, Scale: 1}, step.As32())
	IMUL3L(U8(vectorBytes), period.As32(), window.As32())
	VPSHUFB(Mem{Base: t1, Index: window, Scale: 1}, Y0, Y0)
	Label("period")
	VMOVDQU(Y0, Mem{Base: t0})
	VMOVDQU(Y0, Mem{Base: t0, Index: step, Scale: 1})
	LEAQ(Mem{Base: t0, Index: step, Scale: 2}, t0)
	CMPQ(t0, out)
	JB(LabelRef("period"))
	JMP(LabelRef("next"))

	Label("widePeriod")
	CMPL(period.As32(), U8(vectorBytes))
	JAE(LabelRef("apart"))
	VMOVDQU(Mem{Base: t1}, Y0)
	MOVQ(period, step)
	JMP(LabelRef("period"))

	Label("zeroOffset")
	MOVQ(t0, out)
	SUBQ(numLiterals, out)
	SUBQ(numLiterals, literal)
	JMP(LabelRef("pending"))
}

// patterns has, for each period up to 16, the shuffle that repeats it. In place
// of period 0 are the sizes of the whole periods that fit in a vector.
func patterns() []byte {
	table := make([]byte, (vectorBytes/2+1)*vectorBytes)
	for period := 1; period <= vectorBytes/2; period++ {
		table[period] = byte(vectorBytes - vectorBytes%period)
		for i := range vectorBytes {
			table[period*vectorBytes+i] = byte(i % period)
		}
	}
	return table
}

// next counts a sequence and loads the window for it.
func (l *sequenceLoop) next() {
	l.moveWindow()
	CMPQ(t0, l.floor)
	JB(LabelRef("done"))
	MOVQ(Mem{Base: t0}, window)
	DECQ(field("Count"))
	JNZ(LabelRef("sequence"))
	JMP(LabelRef("last"))
}

// moveWindow steps back over the whole bytes read, and leaves the address in t0.
func (l *sequenceLoop) moveWindow() {
	LEAQ(Mem{Base: unread, Disp: -freshBits}, t0)
	SARQ(U8(3), t0)
	ADDQ(l.windowAt, t0)
	MOVQ(t0, l.windowAt)
	ORL(U8(freshBits), unread.As32())
}

// readBits reads as many bits as a byte of a code's entry says. It uses t1.
func readBits(code, countAt int, value GPPhysical) {
	MOVBLZX(entry(code, countAt), t1.As32())
	SUBL(t1.As32(), unread.As32())
	SHRXQ(unread, window, value)
	BZHIL(t1.As32(), value.As32(), value.As32())
}

func readOffset() {
	readBits(asm.Offset, asm.ExtraBitsAt, t0)
	ADDL(entry(asm.Offset, asm.BaseAt), t0.As32())
}

// resolveOffset brings the offset that t0 stands for to the front of repeats.
// In columns of numbers new and repeated offsets alternate at random, so it has no branch.
func resolveOffset() {
	value, offset := t0.As32(), t1.As32()
	first, second, third := repeats[0].As32(), repeats[1].As32(), repeats[2].As32()
	LEAL(Mem{Base: repeats[0], Disp: -1}, offset)
	TESTL(value, value)
	CMOVLGT(value, offset)
	Comment("Without literals the repeats move up by one. Then -2, -1 and 0 name the three.")
	CMPL(numLiterals.As32(), U8(1))
	ADCL(U8(0), value)
	CMOVLEQ(third, offset)
	CMOVLGE(second, third)
	CMPL(value, I8(-1))
	CMOVLEQ(second, offset)
	CMOVLGE(first, second)
	CMOVLGE(offset, first)
}

func updateStates() {
	for _, code := range []int{asm.LiteralLength, asm.MatchLength, asm.Offset} {
		readBits(code, asm.StateBitsAt, t0)
		MOVWLZX(entry(code, asm.NextStateAt), states[code].As32())
		ADDL(t0.As32(), states[code].As32())
	}
}

// check leaves a sequence to the caller unless it is within bounds. It sets t0
// to the match's destination and t1 to its source, and uses window.
func (l *sequenceLoop) check() {
	LEAQ(Mem{Base: out, Index: numLiterals, Scale: 1}, t0)
	LEAQ(Mem{Base: t0, Index: numMatched, Scale: 1}, window)
	CMPQ(window, l.outLimit)
	JA(LabelRef("pending"))
	CMPQ(repeats[0], field("Window"))
	JA(LabelRef("pending"))
	MOVQ(t0, t1)
	SUBQ(repeats[0], t1)
	CMPQ(t1, l.frameStart)
	JLT(LabelRef("pending"))
}

// startMatch moves on to the end of the sequence, and leaves if its match overlaps itself.
func startMatch() {
	ADDQ(numLiterals, literal)
	LEAQ(Mem{Base: t0, Index: numMatched, Scale: 1}, out)
	CMPL(repeats[0].As32(), numMatched.As32())
	JB(LabelRef("overlap"))
}

func (l *sequenceLoop) enter() {
	Load(Param("s"), shared)
	address := func(slice, index string, to GPPhysical) Register {
		Load(Param(slice).Base(), to)
		ADDQ(field(index), to)
		return to
	}
	l.windowAt, l.floor, l.frameStart, l.outLimit = AllocLocal(8), AllocLocal(8), AllocLocal(8), AllocLocal(8)
	MOVQ(address("dst", "FrameStart", t0), l.frameStart)
	MOVQ(address("dst", "OutLimit", t0), l.outLimit)
	SUBQ(U8(freshBits/8), address("src", "ByteFloor", t0))
	MOVQ(t0, l.floor)
	address("dst", "Out", out)
	address("literals", "Literal", literal)
	Comment("With the window at the start of src, moving it finds the position.")
	MOVQ(Load(Param("src").Base(), t0), l.windowAt)
	MOVQ(field("Bit"), unread)
	l.moveWindow()
	ANDL(U8(63), unread.As32())
	for i := range states {
		MOVQ(field("States").Offset(8*i), states[i])
		MOVQ(field("Repeats").Offset(8*i), repeats[i])
	}
}

func (l *sequenceLoop) leave() {
	Label("pending")
	MOVQ(numLiterals, field("NumLiterals"))
	MOVQ(numMatched, field("NumMatched"))
	MOVL(U32(1), t1.As32())
	JMP(LabelRef("save"))
	Label("last")
	INCQ(field("Count"))
	Label("done")
	XORL(t1.As32(), t1.As32())
	Label("save")
	Store(t1.As8(), ReturnIndex(0))
	SUBQ(Load(Param("dst").Base(), t0), out)
	MOVQ(out, field("Out"))
	SUBQ(Load(Param("literals").Base(), t0), literal)
	MOVQ(literal, field("Literal"))
	MOVQ(l.windowAt, t1)
	SUBQ(Load(Param("src").Base(), t0), t1)
	LEAQ(Mem{Base: unread, Index: t1, Scale: 8}, t1)
	MOVQ(t1, field("Bit"))
	for i := range states {
		MOVQ(states[i], field("States").Offset(8*i))
		MOVQ(repeats[i], field("Repeats").Offset(8*i))
	}
	VZEROUPPER()
	RET()
}

// entry addresses a field of a code's current state.
func entry(code, at int) Mem {
	return Mem{Base: shared, Index: states[code], Scale: 8, Disp: code*asm.MaxStates*8 + at}
}

// field addresses a field of asm.Sequences.
func field(name string) Mem {
	f, found := reflect.TypeFor[asm.Sequences]().FieldByName(name)
	if !found {
		panic("no field " + name)
	}
	return Mem{Base: shared, Disp: int(f.Offset)}
}
