// Command prefix writes the kernel that joins the prefixes and suffixes of DELTA_BYTE_ARRAY.
package main

//go:generate go run .

import (
	"bytes"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/gen/internal/emit"
)

const (
	vectorBytes = 32
	headBytes   = asm.PrefixSlack
)

func main() { emit.File("prefix", joinPrefixes) }

// joinPrefixes keeps the head of the previous value in registers, and blends
// each suffix into it. Loading it back from dst would straddle the stores that
// have just written it, and wait for them to reach the cache.
func joinPrefixes() {
	// From headBytes-n on, this is a mask of the bytes after the first n.
	masks := emit.Table("suffixMasks", append(make([]byte, headBytes), bytes.Repeat([]byte{0xff}, headBytes)...))
	emit.Func("JoinPrefixes", "func(dst, previous, suffixes []byte, prefixLengths, suffixLengths []int32)",
		"JoinPrefixes writes values to dst, each a prefix of the one before it and the",
		"next suffix. It trusts the lengths. It needs PrefixSlack bytes after dst,",
		"previous and the last suffix, and loads from up to len(previous) bytes before",
		"the first suffix.")
	dst, previous, suffixes := emit.Base("dst"), emit.Base("previous"), emit.Base("suffixes")
	prefixLengths, suffixLengths, n := emit.Base("prefixLengths"), emit.Base("suffixLengths"), emit.Len("prefixLengths")
	maskTable, i := emit.Address(masks), GP64()
	var head [headBytes / vectorBytes]VecVirtual
	for k := range head {
		head[k] = YMM()
		VMOVDQU(Mem{Base: previous, Disp: k * vectorBytes}, head[k])
	}
	XORQ(i, i)
	JMP(LabelRef("test"))

	Label("value")
	prefix, length, origin, maskAt := GP64(), GP64(), GP64(), GP64()
	MOVL(Mem{Base: prefixLengths, Index: i, Scale: 4}, prefix.As32())
	MOVL(Mem{Base: suffixLengths, Index: i, Scale: 4}, length.As32())
	INCQ(i)
	Comment("Seen from its origin, a suffix has the offsets that it has in its value.")
	MOVQ(suffixes, origin)
	SUBQ(prefix, origin)
	ADDQ(length, suffixes)
	ADDQ(prefix, length)
	zero := GP64()
	XORL(zero.As32(), zero.As32())
	MOVL(U32(headBytes), maskAt.As32())
	SUBQ(prefix, maskAt)
	CMOVQLT(zero, maskAt)
	for k, vector := range head {
		mask := YMM()
		VMOVDQU(Mem{Base: maskTable, Index: maskAt, Scale: 1, Disp: k * vectorBytes}, mask)
		VPBLENDVB(mask, Mem{Base: origin, Disp: k * vectorBytes}, vector, vector)
		VMOVDQU(vector, Mem{Base: dst, Disp: k * vectorBytes})
	}
	CMPQ(length, U8(headBytes))
	JGT(LabelRef("long"))

	Label("next")
	MOVQ(dst, previous)
	ADDQ(length, dst)
	Label("test")
	CMPQ(i, n)
	JLT(LabelRef("value"))
	VZEROUPPER()
	RET()

	Label("long")
	at := GP64()
	MOVL(U32(headBytes), at.As32())
	CMPQ(prefix, at)
	JLE(LabelRef("suffix"))
	copyUpTo("prefix", dst, previous, at, prefix)
	MOVQ(prefix, at)
	copyUpTo("suffix", dst, origin, at, length)
	JMP(LabelRef("next"))
}

// copyUpTo copies vectors, at least one, from offset at until it reaches end.
func copyUpTo(label string, dst, src, at, end Register) {
	Label(label)
	vector := YMM()
	VMOVDQU(Mem{Base: src, Index: at, Scale: 1}, vector)
	VMOVDQU(vector, Mem{Base: dst, Index: at, Scale: 1})
	ADDQ(U8(vectorBytes), at)
	CMPQ(at, end)
	JLT(LabelRef(label))
}
