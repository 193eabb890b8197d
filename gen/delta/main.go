// Command delta writes the kernels for DELTA_BINARY_PACKED.
//
// A kernel walks blocks and miniblocks (this file), unpacks eight differences
// at a time (package packed) and sums them (sum.go). It reports no errors: it stops
// before anything unusual, and the portable fallback takes over from its cursor.
package main

//go:generate go run .

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
	"github.com/parqvec/parqvec/gen/internal/packed"
)

// groupSize is the number of values that a loop decodes at a time.
const groupSize = packed.GroupSize

func main() {
	Package("github.com/parqvec/parqvec/decode/asm")
	emit.File("delta", func() {
		layouts := declareLayouts()
		delta(32, layouts, newSum32)
		delta(64, layouts, newSum64)
	})
}

// A kernel holds the registers that last through a call.
type kernel struct {
	dst, wanted Register // the place and number of the values to come
	src, srcLen Register
	cursor      Register

	// Fields of the cursor. The others change too seldom to need a register.
	pos, nextWidth, bitWidth, left Register
}

// field returns the place of one of the cursor's fields.
func (k kernel) field(name string) Mem {
	field, err := Param("cursor").Dereference(k.cursor).Field(name).Resolve()
	if err != nil {
		panic(err)
	}
	return field.Addr
}

func (k kernel) load(field string) Register {
	value := GP64()
	MOVQ(k.field(field), value)
	return value
}

func delta(bits int, layouts layouts, newSum func(layouts) sum) {
	name := fmt.Sprint("Delta", bits)
	emit.Func(name, fmt.Sprintf("func(dst []int%d, src []byte, cursor *DeltaCursor) (n int)", bits),
		name+" decodes whole groups of 8 values into dst, from a cursor at the start",
		fmt.Sprintf("of one. It stops early at bad bytes, a bit width over %d, or a miniblock that", bits),
		"runs past src. It may load DeltaSlack bytes after src.")
	k := kernel{dst: emit.Base("dst"), wanted: emit.Len("dst"), src: emit.Base("src"), srcLen: emit.Len("src"), cursor: Load(Param("cursor"), GP64())}
	k.pos, k.nextWidth, k.bitWidth, k.left = k.load("Pos"), k.load("NextWidth"), k.load("BitWidth"), k.load("Left")
	s := newSum(layouts)
	s.start(k.field("Last"))
	s.setMinDelta(k.field("MinDelta"))
	ANDQ(I8(-groupSize), k.wanted)

	Label("next")
	TESTQ(k.wanted, k.wanted)
	JZ(LabelRef("done"))
	TESTQ(k.left, k.left)
	JNZ(LabelRef("run"))
	CMPQ(k.nextWidth, k.field("WidthsEnd"))
	JNE(LabelRef("miniblock"))
	k.enterBlock()
	s.setMinDelta(k.field("MinDelta"))

	Label("miniblock")
	CMPB(Mem{Base: k.src, Index: k.nextWidth, Scale: 1}, U8(64))
	JHI(LabelRef("done"))
	MOVBQZX(Mem{Base: k.src, Index: k.nextWidth, Scale: 1}, k.bitWidth)
	INCQ(k.nextWidth)
	MOVQ(k.field("MiniblockSize"), k.left)

	Label("run")
	if bits < 64 {
		CMPQ(k.bitWidth, U8(bits))
		JHI(LabelRef("done"))
	}
	packed, groups := k.takeRun()
	loop := func(label string, group func(dst Register)) {
		Label(label)
		group(k.dst)
		ADDQ(k.bitWidth, packed)
		ADDQ(U8(groupSize*bits/8), k.dst)
		DECQ(groups)
		JNZ(LabelRef(label))
		JMP(LabelRef("next"))
	}
	CMPQ(k.bitWidth, U8(maxNarrowWidth))
	JHI(LabelRef("wide"))
	loop("narrowGroup", s.narrow(packed, k.bitWidth))
	Label("wide")
	loop("wideGroup", s.wide(packed, k.bitWidth))

	Label("done")
	MOVQ(k.pos, k.field("Pos"))
	MOVQ(k.nextWidth, k.field("NextWidth"))
	MOVQ(k.bitWidth, k.field("BitWidth"))
	MOVQ(k.left, k.field("Left"))
	s.finish(k.field("Last"))
	n := emit.Len("dst")
	ANDQ(I8(-groupSize), n)
	SUBQ(k.wanted, n)
	Store(n, Return("n"))
	VZEROUPPER()
	RET()
}

// enterBlock reads a block's header, or stops with the cursor still before it.
func (k kernel) enterBlock() {
	at, zigzag, shift := GP64(), GP64(), GP64()
	CMPQ(k.pos, k.srcLen)
	JGE(LabelRef("done"))
	MOVQ(k.pos, at)
	XORL(zigzag.As32(), zigzag.As32())
	XORL(shift.As32(), shift.As32())

	Label("varint")
	b, part := GP64(), GP64()
	MOVBQZX(Mem{Base: k.src, Index: at, Scale: 1}, b)
	INCQ(at)
	Comment("A tenth byte has room for one bit. No earlier one can bring this sum over 63<<8 + 1.")
	MOVL(shift.As32(), part.As32())
	SHLL(U8(8), part.As32())
	ADDL(b.As32(), part.As32())
	CMPL(part.As32(), U32(63<<8+1))
	JHI(LabelRef("done"))
	MOVL(b.As32(), part.As32())
	ANDL(U8(0x7f), part.As32())
	SHLXQ(shift, part, part)
	ORQ(part, zigzag)
	ADDL(U8(7), shift.As32())
	TESTB(b.As8(), b.As8())
	JS(LabelRef("varint"))

	widthsEnd, sign := k.load("Miniblocks"), GP64()
	ADDQ(at, widthsEnd)
	CMPQ(widthsEnd, k.srcLen)
	JGT(LabelRef("done"))
	MOVQ(at, k.nextWidth)
	MOVQ(widthsEnd, k.pos)
	MOVQ(widthsEnd, k.field("WidthsEnd"))
	SHRQ(U8(1), zigzag)
	SBBQ(sign, sign)
	XORQ(sign, zigzag)
	MOVQ(zigzag, k.field("MinDelta"))
}

// takeRun moves the cursor past the wanted groups of its miniblock, and returns
// their address and number. It stops instead if src does not hold them.
func (k kernel) takeRun() (packed, groups Register) {
	values, end := GP64(), GP64()
	packed, groups = GP64(), GP64()
	MOVQ(k.left, values)
	CMPQ(values, k.wanted)
	CMOVQGT(k.wanted, values)
	RORXQ(U8(3), values, groups)
	MOVQ(groups, end)
	IMULQ(k.bitWidth, end)
	ADDQ(k.pos, end)
	CMPQ(end, k.srcLen)
	JGT(LabelRef("done"))
	LEAQ(Mem{Base: k.src, Index: k.pos, Scale: 1}, packed)
	MOVQ(end, k.pos)
	SUBQ(values, k.left)
	SUBQ(values, k.wanted)
	return packed, groups
}
