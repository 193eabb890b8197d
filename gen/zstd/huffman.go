package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/gen/internal/emit"
)

// decodeHuffman interleaves the four streams, as each is one chain of shift,
// load and shift. A stream's unread bits are at the top of a register, with a
// marker bit below them that counts how many were used.
func decodeHuffman() {
	emit.Func("ZstdDecodeHuffman", "func(dst, src []byte, table *ZstdHuffmanTable, positions *[4]int, stride, tableLog, rounds int)",
		"ZstdDecodeHuffman decodes SymbolsPerRound symbols a round from each of four streams,",
		"to places stride bytes apart in dst, and updates their positions, in bits of",
		"src. None may come within 64 bits of the start of src.")
	var bits, at [4]GPVirtual
	src, positions := emit.Base("src"), Load(Param("positions"), GP64())
	for i := range bits {
		bits[i], at[i] = GP64(), GP64()
		used := GP64()
		MOVQ(Mem{Base: positions, Disp: 8 * i}, used)
		LEAQ(Mem{Base: used, Disp: -57}, at[i])
		SARQ(U8(3), at[i])
		ADDQ(src, at[i])
		NEGQ(used)
		loadMarked(bits[i], at[i], used)
	}
	rounds := AllocLocal(8)
	MOVQ(Load(Param("rounds"), GP64()), rounds)
	shift := GP64()
	Load(Param("tableLog"), shift)
	NEGQ(shift)
	table, stride := Load(Param("table"), GP64()), Load(Param("stride"), GP64())
	out, second := emit.Base("dst"), GP64()
	LEAQ(Mem{Base: out, Index: stride, Scale: 1}, second)
	outs := [4]Mem{{Base: out}, {Base: second}, {Base: out, Index: stride, Scale: 2}, {Base: second, Index: stride, Scale: 2}}

	Label("round")
	for k := range asm.ZstdSymbolsPerRound {
		for i := range bits {
			code, length := GP64(), GP64()
			SHRXQ(shift, bits[i], code)
			if k == 0 {
				refill(bits[i], at[i])
			}
			MOVBLZX(Mem{Base: table, Index: code, Scale: 1}, length.As32())
			SHLXQ(length, bits[i], bits[i])
			MOVBLZX(Mem{Base: table, Index: code, Scale: 1, Disp: len(asm.ZstdHuffmanTable{}.Lengths)}, code.As32())
			MOVB(code.As8(), outs[i].Offset(k))
		}
	}
	ADDQ(U8(asm.ZstdSymbolsPerRound), out)
	ADDQ(U8(asm.ZstdSymbolsPerRound), second)
	DECQ(rounds)
	JNZ(LabelRef("round"))

	src, positions = emit.Base("src"), Load(Param("positions"), GP64())
	for i := range bits {
		SUBQ(src, at[i])
		SHLQ(U8(3), at[i])
		ADDQ(U8(64), at[i])
		TZCNTQ(bits[i], bits[i])
		SUBQ(bits[i], at[i])
		MOVQ(at[i], Mem{Base: positions, Disp: 8 * i})
	}
	RET()
}

// refill steps back over the whole bytes used. A round's first code is decoded before the refill, so that
// the two loads overlap. That gains more than the one symbol per round that it costs.
func refill(bits, at GPVirtual) {
	used := GP64()
	TZCNTQ(bits, used)
	MOVQ(used, bits)
	SHRQ(U8(3), bits)
	SUBQ(bits, at)
	loadMarked(bits, at, used)
}

// loadMarked loads 8 bytes, sets the marker, and drops used%8 bits.
func loadMarked(bits, at, used GPVirtual) {
	MOVQ(Mem{Base: at}, bits)
	ANDL(U8(7), used.As32())
	ORQ(U8(1), bits)
	SHLXQ(used, bits, bits)
}
