// Command escape writes the kernel that copies ASCII text into a JSON string.
package main

//go:generate go run .

import (
	"bytes"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

const blockBytes = 32

func main() { emit.File("escape", escapeJSON) }

// letters has the letter that follows the backslash for each byte, or 0 for one that the kernel leaves to its caller.
func letters() []byte {
	table := [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}
	return table[:]
}

// escapeJSON copies a block, and finds its special bytes all at once. For each of them it
// writes the escape, and copies what follows once more, a byte further on.
func escapeJSON() {
	emit.Func("EscapeJSON", "func(dst, src []byte) (written, read int)",
		"EscapeJSON copies printable ASCII from src to dst, with the escapes of two characters. It stops at any",
		"other byte, and when fewer than 64 are left. dst holds twice as many bytes as src.")
	dst, src, last := emit.Base("dst"), emit.Base("src"), emit.Len("src")
	table := emit.Address(emit.Table("escapeLetters", letters()))
	broadcast := func(name string, c byte) VecVirtual {
		v := YMM()
		VMOVDQU(emit.Table(name, bytes.Repeat([]byte{c}, blockBytes)), v)
		return v
	}
	space, quote := broadcast("escapeSpace", ' '), broadcast("escapeQuote", '"')
	backslash, del := broadcast("escapeBackslash", '\\'), broadcast("escapeDelete", 0x7f)
	written, read := GP64(), GP64()
	XORQ(written, written)
	XORQ(read, read)
	SUBQ(Imm(2*blockBytes), last)

	Label("loop")
	CMPQ(read, last)
	JG(LabelRef("done"))
	block, special, other := YMM(), YMM(), YMM()
	VMOVDQU(Mem{Base: src, Index: read, Scale: 1}, block)
	VMOVDQU(block, Mem{Base: dst, Index: written, Scale: 1})
	VPCMPGTB(block, space, special) // signed, so it finds the bytes above ASCII too
	for _, c := range []VecVirtual{quote, backslash, del} {
		VPCMPEQB(block, c, other)
		VPOR(other, special, special)
	}
	mask, at, letter, from, to := GP32(), GP64(), GP64(), GP64(), GP64()
	VPMOVMSKB(special, mask)
	TESTL(mask, mask)
	JZ(LabelRef("next"))

	Label("escape")
	TZCNTL(mask, at.As32())
	LEAQ(Mem{Base: read, Index: at, Scale: 1}, from)
	LEAQ(Mem{Base: written, Index: at, Scale: 1}, to)
	MOVBLZX(Mem{Base: src, Index: from, Scale: 1}, letter.As32())
	MOVBLZX(Mem{Base: table, Index: letter, Scale: 1}, letter.As32())
	TESTL(letter.As32(), letter.As32())
	JZ(LabelRef("unusual"))
	MOVB(Imm('\\'), Mem{Base: dst, Index: to, Scale: 1})
	MOVB(letter.As8(), Mem{Base: dst, Index: to, Scale: 1, Disp: 1})
	VMOVDQU(Mem{Base: src, Index: from, Scale: 1, Disp: 1}, block)
	VMOVDQU(block, Mem{Base: dst, Index: to, Scale: 1, Disp: 2})
	INCQ(written)
	BLSRL(mask, mask)
	JNZ(LabelRef("escape"))

	Label("next")
	ADDQ(Imm(blockBytes), read)
	ADDQ(Imm(blockBytes), written)
	JMP(LabelRef("loop"))

	Label("unusual")
	MOVQ(from, read)
	MOVQ(to, written)

	Label("done")
	VZEROUPPER()
	Store(written, Return("written"))
	Store(read, Return("read"))
	RET()
}
