package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/gen/internal/emit"
)

const symbolsAt = len(asm.ZstdHuffmanTable{}.Lengths)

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
		openStream(bits[i], at[i], src, Mem{Base: positions, Disp: 8 * i})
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
			// A round's first code is decoded before the refill, so that the two loads
			// overlap. That gains more than the one symbol per round that it costs.
			if k == 0 {
				refill(bits[i], at[i])
			}
			MOVBLZX(Mem{Base: table, Index: code, Scale: 1}, length.As32())
			SHLXQ(length, bits[i], bits[i])
			MOVBLZX(Mem{Base: table, Index: code, Scale: 1, Disp: symbolsAt}, code.As32())
			MOVB(code.As8(), outs[i].Offset(k))
		}
	}
	ADDQ(U8(asm.ZstdSymbolsPerRound), out)
	ADDQ(U8(asm.ZstdSymbolsPerRound), second)
	DECQ(rounds)
	JNZ(LabelRef("round"))

	src, positions = emit.Base("src"), Load(Param("positions"), GP64())
	for i := range bits {
		closeStream(bits[i], at[i], src, Mem{Base: positions, Disp: 8 * i})
	}
	RET()
}

// decodeHuffmanHalves has eight chains, which is enough to keep the processor busy. Only their bits fit in
// registers, and symbols are collected in vectors to spare the stores.
func decodeHuffmanHalves() {
	emit.Func("ZstdDecodeHuffmanHalves", "func(dst *[8][]byte, src []byte, table *ZstdHuffmanTable, positions *[8]int, tableLog, from, to int)",
		"ZstdDecodeHuffmanHalves is like ZstdDecodeHuffman for eight streams, and fills dst[i][from:to] from",
		"each. That is a positive multiple of ZstdCodesPerLoad, and 3 more bytes are overwritten.")
	var bits [8]GPVirtual
	var at, outs [8]Mem
	src, positions := emit.Base("src"), Load(Param("positions"), GP64())
	for i := range bits {
		bits[i], at[i], outs[i] = GP64(), AllocLocal(8), AllocLocal(8)
		address := GP64()
		openStream(bits[i], address, src, Mem{Base: positions, Disp: 8 * i})
		MOVQ(address, at[i])
		MOVQ(Load(Dereference(Param("dst")).Index(i).Base(), GP64()), outs[i])
	}
	to, shift := AllocLocal(8), Load(Param("tableLog"), GP64())
	MOVQ(Load(Param("to"), GP64()), to)
	NEGQ(shift)
	table, done := Load(Param("table"), GP64()), Load(Param("from"), GP64())

	Label("round")
	var symbols [8]VecVirtual
	for i := range symbols {
		symbols[i] = XMM()
		VPXOR(X15, X15, symbols[i])
	}
	for k := range asm.ZstdCodesPerLoad {
		for i := range bits {
			code, length := GP64(), GP64()
			SHRXQ(shift, bits[i], code)
			MOVBLZX(Mem{Base: table, Index: code, Scale: 1}, length.As32())
			SHLXQ(length, bits[i], bits[i])
			VPINSRB(U8(k), Mem{Base: table, Index: code, Scale: 1, Disp: symbolsAt}, symbols[i], symbols[i])
			if k == asm.ZstdCodesPerLoad-1 {
				address := GP64()
				MOVQ(at[i], address)
				refill(bits[i], address)
				MOVQ(address, at[i])
			}
		}
	}
	for i := range symbols {
		out := GP64()
		MOVQ(outs[i], out)
		VMOVQ(symbols[i], Mem{Base: out, Index: done, Scale: 1})
	}
	ADDQ(U8(asm.ZstdCodesPerLoad), done)
	CMPQ(done, to)
	JLT(LabelRef("round"))

	src, positions = emit.Base("src"), Load(Param("positions"), GP64())
	for i := range bits {
		address := GP64()
		MOVQ(at[i], address)
		closeStream(bits[i], address, src, Mem{Base: positions, Disp: 8 * i})
	}
	RET()
}

// openStream loads the bits below a position in src, and sets at to their address.
func openStream(bits, at GPVirtual, src Register, position Mem) {
	used := GP64()
	MOVQ(position, used)
	LEAQ(Mem{Base: used, Disp: -57}, at)
	SARQ(U8(3), at)
	ADDQ(src, at)
	NEGQ(used)
	loadMarked(bits, at, used)
}

func closeStream(bits, at GPVirtual, src Register, position Mem) {
	SUBQ(src, at)
	SHLQ(U8(3), at)
	ADDQ(U8(64), at)
	TZCNTQ(bits, bits)
	SUBQ(bits, at)
	MOVQ(at, position)
}

// refill steps back over the whole bytes used.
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
