// Command maskbits writes the kernels that move bits to and from the set bits of a mask.
package main

//go:generate go run .

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

func main() { emit.File("maskbits", spreadBits, compactBits) }

func word(base, index Register) Mem { return Mem{Base: base, Index: index, Scale: 8} }

func spreadBits() {
	emit.Func("SpreadBits", "func(values, valid []uint64, dense int) (ok bool)",
		"SpreadBits moves the first dense bits of len(valid) words of values to the set bits",
		"of valid, and zeroes the others. It stops early if dense is not their number.")
	values, valid, i := emit.Base("values"), emit.Base("valid"), emit.Len("valid")
	dense := Load(Param("dense"), GP64())
	JMP(LabelRef("next"))

	Label("word")
	mask, count, low, high, shift := GP64(), GP64(), GP64(), GP64(), GP64()
	MOVQ(word(valid, i), mask)
	POPCNTQ(mask, count)
	SUBQ(count, dense)
	Comment("The 64 bits from dense on lie in two words, or twice in the same.")
	MOVQ(dense, low)
	SHRQ(U8(6), low)
	LEAQ(Mem{Base: dense, Disp: 63}, high)
	SHRQ(U8(6), high)
	TESTQ(dense, dense)
	JS(LabelRef("done"))
	CMPQ(high, i)
	JHI(LabelRef("done"))
	MOVQ(dense, shift)
	NEGQ(shift)
	SHRXQ(dense, word(values, low), low)
	SHLXQ(shift, word(values, high), high)
	ORQ(high, low)
	PDEPQ(mask, low, low)
	MOVQ(low, word(values, i))
	Label("next")
	DECQ(i)
	JNS(LabelRef("word"))
	TESTQ(dense, dense)

	Label("done")
	ok := GP8()
	SETEQ(ok)
	Store(ok, Return("ok"))
	RET()
}

func compactBits() {
	emit.Func("CompactBits", "func(dst, src, mask []uint64) int",
		"CompactBits packs the bits of src where mask is set into dst, and returns their",
		"number. All three have len(mask) words, and dst may be src.")
	dst, src, mask, words := emit.Base("dst"), emit.Base("src"), emit.Base("mask"), emit.Len("mask")
	i, n, pending, at := GP64(), GP64(), GP64(), GP64()
	for _, register := range []GPVirtual{i, n, pending, at} {
		XORL(register.As32(), register.As32())
	}
	JMP(LabelRef("next"))

	Label("word")
	keep, kept, shifted, shift, nextAt := GP64(), GP64(), GP64(), GP64(), GP64()
	MOVQ(word(mask, i), keep)
	MOVQ(word(src, i), kept)
	PEXTQ(keep, kept, kept)
	SHLXQ(n, kept, shifted)
	ORQ(shifted, pending)
	MOVQ(pending, word(dst, at))
	Comment("The bits that did not fit start the next word. Two shifts, as the total may be 64.")
	MOVQ(n, shift)
	NOTQ(shift)
	SHRQ(U8(1), kept)
	SHRXQ(shift, kept, kept)
	POPCNTQ(keep, keep)
	ADDQ(keep, n)
	MOVQ(n, nextAt)
	SHRQ(U8(6), nextAt)
	CMPQ(nextAt, at)
	CMOVQNE(kept, pending)
	MOVQ(nextAt, at)
	INCQ(i)
	Label("next")
	CMPQ(i, words)
	JLT(LabelRef("word"))

	TESTQ(U32(63), n)
	JZ(LabelRef("done"))
	MOVQ(pending, word(dst, at))
	Label("done")
	Store(n, ReturnIndex(0))
	RET()
}
