// Command inflate writes the loop that decodes the tokens of a DEFLATE block.
//
// Whether a literal or a match comes next is close to a coin toss in text and
// in numbers, and a wrong guess costs more than decoding either. So the loop
// does not ask: every token stores literals, looks up a distance and moves a
// vector, and its table entry makes the parts that it lacks come to nothing.
// What then limits the speed is the chain from one token's index to the next:
// load, BEXTR, load, BEXTR. Refilling and copying run beside that chain.
package main

//go:generate go run .

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/gen/internal/emit"
)

const (
	entryBytes   = 8
	distancesAt  = entryBytes * len(asm.InflateTables{}.Tokens)
	fewMatchesAt = distancesAt + entryBytes*len(asm.InflateTables{}.Distances)
)

func main() { emit.File("inflate", inflate) }

// A loop holds the registers of the kernel.
type loop struct {
	tables, in, out, oldest Register
	inLimit, outLimit       Mem
	// bits has the next input, lowest first. The low six bits of count say how
	// much of it lies before in; the rest is junk, so whole entries are subtracted.
	bits, count GPVirtual
	index       GPVirtual // of the next token
	// These describe the current token.
	entry, length, distance, from GPVirtual
}

func inflate() {
	Package("github.com/parqvec/parqvec/decode/asm")
	emit.Func("Inflate", "func(tables *InflateTables, dst, src []byte, out, bit int) (newOut, newBit int, ok bool)",
		"Inflate decodes tokens from a bit of src to dst[out:]. It stops when dst is full,",
		"near the end of src, or before a token of KindEnd or KindInvalid, and fails at a",
		"distance that is invalid or reaches before dst. dst is shorter than InvalidDistance",
		"less Overrun, and has Overrun bytes of spare capacity; src has 8 bytes from bit on.")
	l := start()

	Label("next")
	CMPQ(l.out, l.outLimit)
	JCC(LabelRef("stop"))
	CMPQ(l.in, l.inLimit)
	JHI(LabelRef("stop"))
	l.refill()
	CMPB(Mem{Base: l.tables, Disp: fewMatchesAt}, U8(0))
	JNE(LabelRef("literals"))
	Label("token")
	l.plainToken()
	l.match("plain", func() {
		CMPQ(l.distance, l.length)
		JCS(LabelRef("copy"))
		moved := YMM()
		VMOVDQU(Mem{Base: l.from}, moved)
		VMOVDQU(moved, Mem{Base: l.out})
		ADDQ(l.length, l.out)
		JMP(LabelRef("next"))
	})

	Label("literals")
	l.literalTokens()

	Label("special")
	l.specialToken()
	l.match("long", l.copyMatch)
	l.finish()
}

func start() *loop {
	l := &loop{
		tables: Load(Param("tables"), GP64()), in: emit.Base("src"), oldest: emit.Base("dst"),
		out: Load(Param("out"), GP64()), inLimit: AllocLocal(8), outLimit: AllocLocal(8),
		bits: GP64(), count: GP64(), index: GP64(),
		entry: GP64(), length: GP64(), distance: GP64(), from: GP64(),
	}
	ADDQ(l.oldest, l.out)
	limit := emit.Len("dst")
	ADDQ(l.oldest, limit)
	MOVQ(limit, l.outLimit)
	limit = emit.Len("src")
	LEAQ(Mem{Base: l.in, Index: limit, Scale: 1, Disp: -8}, limit)
	MOVQ(limit, l.inLimit)

	bit, whole := Load(Param("bit"), GP64()), GP64()
	MOVQ(bit, whole)
	SHRQ(U8(3), whole)
	ADDQ(whole, l.in)
	ANDQ(U8(7), bit)
	SHRXQ(bit, Mem{Base: l.in}, l.bits)
	ADDQ(U8(7), l.in)
	MOVQ(U32(56), l.count)
	SUBQ(bit, l.count)
	l.peek(asm.InflateTokenBits, l.index)
	return l
}

// peek copies the next n bits to a register.
func (l *loop) peek(n int, to GPVirtual) {
	MOVL(l.bits.As32(), to.As32())
	ANDL(U32(1<<n-1), to.As32())
}

// refill makes all 64 bits valid, without a branch. A token takes 48 at most,
// so the index of the next one need not wait for the next refill.
func (l *loop) refill() {
	t := GP64()
	SHLXQ(l.count, Mem{Base: l.in}, t)
	ORQ(t, l.bits)
	MOVL(l.count.As32(), t.As32())
	ORL(U8(56), l.count.As32())
	XORL(l.count.As32(), t.As32())
	SHRL(U8(3), t.As32())
	ADDQ(t, l.in)
}

// consume drops as many bits as the low byte of size says.
func (l *loop) consume(size GPVirtual) {
	SHRXQ(size, l.bits, l.bits)
	SUBL(size.As32(), l.count.As32())
}

// field addresses a byte of the current token. A load takes the place of a shift and a mask.
func (l *loop) field(offset int) Mem {
	return Mem{Base: l.tables, Index: l.index, Scale: entryBytes, Disp: offset}
}

// plainToken writes a token's literals, and loads its length and the entry of its distance.
func (l *loop) plainToken() {
	table := GP64()
	MOVL(l.field(0), l.entry.As32())
	MOVBLZX(l.field(asm.InflateTokenTable), table.As32())
	TESTL(l.entry.As32(), l.entry.As32())
	JS(LabelRef("special"))
	ADDQ(l.tables, table)
	BEXTRQ(l.entry, l.bits, l.distance)
	l.consume(l.entry)
	MOVQ(Mem{Base: table, Index: l.distance, Scale: entryBytes, Disp: distancesAt}, l.entry)
	l.writeLiterals()
	MOVBLZX(l.field(asm.InflateTokenLength), l.length.As32())
}

func (l *loop) writeLiterals() {
	t := GP64()
	MOVL(l.field(asm.InflateTokenLiterals), t.As32())
	MOVL(t.As32(), Mem{Base: l.out})
	MOVBLZX(l.field(asm.InflateTokenCount), t.As32())
	ADDQ(t, l.out)
}

// literalTokens takes as many tokens without a match as one refill holds. Where matches are rare, as in
// measured floats, a branch that skips the distance is well predicted.
func (l *loop) literalTokens() {
	other := LabelRef("token")
	for range 64/asm.InflateTokenBits - 1 {
		MOVL(l.field(0), l.entry.As32())
		TESTL(U32(0xff<<(8*asm.InflateTokenLength)), l.entry.As32())
		JNZ(other)
		l.consume(l.entry)
		l.writeLiterals()
		l.peek(asm.InflateTokenBits, l.index)
		other = LabelRef("next") // a match needs a refill first
	}
	JMP(LabelRef("next"))
}

// specialToken follows a link, stops, or loads a length and the entry of its distance.
func (l *loop) specialToken() {
	BEXTRQ(l.entry, l.bits, l.length)
	ADDL(l.field(asm.InflateBase), l.length.As32())
	CMPB(l.field(asm.InflateTokenLength), U8(asm.InflateKindLink))
	JHI(LabelRef("stop"))
	JCS(LabelRef("length"))
	MOVQ(l.length, l.index)
	JMP(LabelRef("token"))

	Label("length")
	ADDB(l.field(asm.InflateTokenWidth), l.entry.As8())
	l.consume(l.entry)
	l.peek(asm.InflateDistanceBits, l.distance)
	l.loadDistance(asm.InflateFirstDistance)
}

// loadDistance loads the entry of Distances that lies at first plus the distance register.
func (l *loop) loadDistance(first int) {
	MOVQ(Mem{Base: l.tables, Index: l.distance, Scale: entryBytes, Disp: distancesAt + first*entryBytes}, l.entry)
}

// match decodes and checks the distance whose entry is loaded. move must end in a jump.
func (l *loop) match(name string, move func()) {
	Label(name + "_distance")
	t := GP64()
	BEXTRQ(l.entry, l.bits, l.index)
	RORXQ(U8(8*asm.InflateDistanceCode), l.entry, t)
	BEXTRQ(t, l.bits, l.distance)
	l.consume(l.entry)
	SHRQ(U8(8*asm.InflateBase), l.entry)
	ADDQ(l.entry, l.distance)
	MOVQ(l.out, l.from)
	SUBQ(l.distance, l.from)
	CMPQ(l.from, l.oldest)
	JLT(LabelRef(name + "_far"))
	move()

	Label(name + "_far")
	TESTQ(l.length, l.length)
	JZ(LabelRef("next"))
	SUBQ(U32(asm.InflateLinkDistance), l.distance)
	JCS(LabelRef("fail"))
	l.loadDistance(0)
	JMP(LabelRef(name + "_distance"))
}

func (l *loop) finish() {
	ok := GP8()
	Label("fail")
	MOVB(U8(0), ok)
	JMP(LabelRef("done"))
	Label("stop")
	MOVB(U8(1), ok)
	Label("done")
	Store(ok, Return("ok"))
	SUBQ(l.oldest, l.out)
	Store(l.out, Return("newOut"))
	SUBQ(emit.Base("src"), l.in)
	SHLQ(U8(3), l.in)
	ANDQ(U8(63), l.count)
	SUBQ(l.count, l.in)
	Store(l.in, Return("newBit"))
	VZEROUPPER()
	RET()
}
