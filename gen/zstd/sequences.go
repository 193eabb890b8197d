package main

import (
	"reflect"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/decode/asm"
)

const (
	vectorBytes  = 32
	maxStateBits = 9 + 9 + 8
	freshBits    = 56 // unread in the window after a refill, at least
)

// The loop needs every register, so they are assigned by hand.
var (
	shared       = RDI // *asm.ZstdSequences
	states       = [asm.ZstdCodes]GPPhysical{R8, R9, R10}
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
	reach                                 Mem // offsets up to this are known to be valid
}

// short decodes a sequence whose lengths have no extra bits, or goes to "long". That branch is resolved
// first, so that a misprediction costs least.
//
// The loop is bound by the chain from one state to the next. Taking the four
// fields off the count of unread bits in turn would put four subtractions in it;
// summed in pairs, they put two.
func short(resolve func(value GPPhysical)) {
	Label("sequence")
	MOVL(entry(asm.ZstdLiteralLength, asm.ZstdBaseAt), numLiterals.As32())
	CMPQ(numLiterals, field("ShortLiterals"))
	JGT(LabelRef("long"))
	CMPL(entry(asm.ZstdMatchLength, asm.ZstdBaseAt), U8(asm.ZstdMaxShortMatch))
	JA(LabelRef("long"))

	offsetBits, n := t0, numMatched
	peekAfterOffset := func(value, n GPPhysical) {
		MOVL(unread.As32(), value.As32())
		SUBL(offsetBits.As32(), value.As32())
		SHRXQ(value, window, value)
		BZHIL(n.As32(), value.As32(), value.As32())
	}
	MOVBLZX(entry(asm.ZstdOffset, asm.ZstdExtraBitsAt), offsetBits.As32())
	peekAfterOffset(n, offsetBits)
	ADDL(entry(asm.ZstdOffset, asm.ZstdBaseAt), n.As32())
	resolve(n)
	for _, code := range []int{asm.ZstdLiteralLength, asm.ZstdMatchLength} {
		MOVBLZX(entry(code, asm.ZstdStateBitsAt), n.As32())
		SUBL(n.As32(), unread.As32())
		peekAfterOffset(t1, n)
		if code == asm.ZstdMatchLength {
			MOVL(entry(code, asm.ZstdBaseAt), numMatched.As32())
		}
		advance(code, t1)
	}
	MOVBLZX(entry(asm.ZstdOffset, asm.ZstdStateBitsAt), t1.As32())
	ADDL(t1.As32(), offsetBits.As32())
	SUBL(offsetBits.As32(), unread.As32())
	SHRXQ(unread, window, t0)
	BZHIL(t1.As32(), t0.As32(), t0.As32())
	advance(asm.ZstdOffset, t0)
}

// long decodes any sequence.
func (l *sequenceLoop) long() {
	Label("refill")
	l.moveWindow()
	MOVQ(Mem{Base: window}, window)
	JMP(LabelRef("refilled"))

	Label("long")
	readValue(asm.ZstdOffset, t0)
	readValue(asm.ZstdMatchLength, numMatched)
	MOVBLZX(entry(asm.ZstdLiteralLength, asm.ZstdExtraBitsAt), t1.As32())
	ADDL(U8(maxStateBits), t1.As32())
	CMPL(unread.As32(), t1.As32())
	JB(LabelRef("refill"))
	Label("refilled")
	readValue(asm.ZstdLiteralLength, numLiterals)
	resolveOffset(t0)
	for _, code := range []int{asm.ZstdLiteralLength, asm.ZstdMatchLength, asm.ZstdOffset} {
		readBits(code, asm.ZstdStateBitsAt, t0)
		advance(code, t0)
	}
}

// next starts another sequence, unless the stream is used up or only one is left.
func (l *sequenceLoop) next() {
	l.moveWindow()
	CMPQ(window, l.floor)
	JB(LabelRef("done"))
	MOVQ(Mem{Base: window}, window)
	DECQ(field("Count"))
	JNZ(LabelRef("sequence"))
	JMP(LabelRef("last"))
}

// moveWindow steps back over the whole bytes read, and leaves the address in window.
func (l *sequenceLoop) moveWindow() {
	LEAQ(Mem{Base: unread, Disp: -freshBits}, window)
	SARQ(U8(3), window)
	ADDQ(l.windowAt, window)
	MOVQ(window, l.windowAt)
	ORL(U8(freshBits), unread.As32())
}

// readBits reads as many bits as a byte of a code's entry says. It uses t1.
func readBits(code, countAt int, value GPPhysical) {
	MOVBLZX(entry(code, countAt), t1.As32())
	SUBL(t1.As32(), unread.As32())
	SHRXQ(unread, window, value)
	BZHIL(t1.As32(), value.As32(), value.As32())
}

func readValue(code int, value GPPhysical) {
	readBits(code, asm.ZstdExtraBitsAt, value)
	ADDL(entry(code, asm.ZstdBaseAt), value.As32())
}

// resolveOffset brings the offset that code stands for to the front of repeats.
// In columns of numbers new and repeated offsets alternate at random, so it has no branch.
func resolveOffset(code GPPhysical) {
	value, offset := code.As32(), t1.As32()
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

// newOffset does the same for a new offset, with moves that cost nothing, and
// leaves a repeat to "long". In text that is one sequence in a hundred.
func newOffset(code GPPhysical) {
	TESTL(code.As32(), code.As32())
	JLE(LabelRef("long"))
	MOVQ(repeats[1], repeats[2])
	MOVQ(repeats[0], repeats[1])
	MOVQ(code, repeats[0])
}

// advance moves a code to the next state, which bits choose.
func advance(code int, bits GPPhysical) {
	MOVWLZX(entry(code, asm.ZstdNextStateAt), states[code].As32())
	ADDL(bits.As32(), states[code].As32())
}

// check goes to "pending" unless the sequence is within bounds. It sets t0 to
// the start of the match. A single comparison catches offsets that are zero,
// beyond the frame's window or before the frame's start.
func (l *sequenceLoop) check(path string) {
	LEAQ(Mem{Base: out, Index: numLiterals, Scale: 1}, t0)
	LEAQ(Mem{Base: t0, Index: numMatched, Scale: 1}, window)
	CMPQ(window, l.outLimit)
	JA(LabelRef("pending"))
	LEAQ(Mem{Base: repeats[0], Disp: -1}, t1)
	CMPQ(t1, l.reach)
	JAE(LabelRef(path + "Recheck"))
	Label(path + "Checked")
}

// recheck brings the reach up to date, which is needed ever less often as the output grows.
func (l *sequenceLoop) recheck(path string) {
	Label(path + "Recheck")
	MOVQ(t0, window)
	SUBQ(l.frameStart, window)
	CMPQ(window, field("Window"))
	CMOVQHI(field("Window"), window)
	MOVQ(window, l.reach)
	CMPQ(t1, window)
	JAE(LabelRef("pending"))
	JMP(LabelRef(path + "Checked"))
}

func (l *sequenceLoop) enter() {
	Load(Param("s"), shared)
	MOVB(U8(0), field("Pending"))
	address := func(slice, index string, to GPPhysical) Register {
		Load(Param(slice).Base(), to)
		ADDQ(field(index), to)
		return to
	}
	l.windowAt, l.floor, l.frameStart, l.outLimit = AllocLocal(8), AllocLocal(8), AllocLocal(8), AllocLocal(8)
	l.reach = AllocLocal(8)
	MOVQ(U32(0), l.reach)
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
	Label("last")
	INCQ(field("Count"))
	JMP(LabelRef("done"))
	Label("pending")
	MOVQ(numLiterals, field("NumLiterals"))
	MOVQ(numMatched, field("NumMatched"))
	MOVB(U8(1), field("Pending"))
	Label("done")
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
	return Mem{Base: shared, Index: states[code], Scale: 8, Disp: code*asm.ZstdMaxStates*8 + at}
}

// field addresses a field of asm.ZstdSequences.
func field(name string) Mem {
	f, found := reflect.TypeFor[asm.ZstdSequences]().FieldByName(name)
	if !found {
		panic("no field " + name)
	}
	return Mem{Base: shared, Disp: int(f.Offset)}
}
