// Command convert writes the kernels that change the width or byte order of integers.
package main

//go:generate go run .

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

// A kernel converts whole blocks of 1<<blockShift values, and leaves the rest to Go.
const (
	blockShift  = 5
	blockValues = 1 << blockShift
)

func main() { emit.File("convert", narrow8, narrow16, widen, bigEndian64) }

// eachBlock emits the loop and the end of a kernel. body converts one block and
// advances src past it.
func eachBlock(dstWidth int, body func(dst Mem, src Register)) {
	dst, src, blocks := emit.Base("dst"), emit.Base("src"), emit.Len("dst")
	SHRQ(U8(blockShift), blocks)
	emit.Repeat(blocks, func() {
		body(Mem{Base: dst}, src)
		ADDQ(U32(blockValues*dstWidth), dst)
	})
	VZEROUPPER()
	RET()
}

// lowBits returns a vector with the low n bits of each 32-bit lane set.
func lowBits(n int) VecVirtual {
	mask := YMM()
	VPCMPEQD(mask, mask, mask)
	VPSRLD(U8(32-n), mask, mask)
	return mask
}

// pack16 narrows 16 values to 16 bits, in the order 0-3, 8-11, 4-7, 12-15.
// Packing saturates, so the mask first drops the bits that are to be lost.
func pack16(src Mem, mask VecVirtual) VecVirtual {
	low, high := YMM(), YMM()
	VPAND(src, mask, low)
	VPAND(src.Offset(32), mask, high)
	VPACKUSDW(high, low, low)
	return low
}

func narrow8() {
	table := emit.Table("narrowOrder", []byte{0, 4, 1, 5, 2, 6, 3, 7})
	emit.Func("Narrow8", "func(dst []int8, src []int32)",
		"Narrow8 truncates src into the whole blocks of 32 values of dst.")
	mask, order := lowBits(8), YMM()
	VPMOVZXBD(table, order)
	eachBlock(1, func(dst Mem, src Register) {
		low, high := pack16(Mem{Base: src}, mask), pack16(Mem{Base: src, Disp: 64}, mask)
		VPACKUSWB(high, low, low)
		VPERMD(low, order, low)
		VMOVDQU(low, dst)
		ADDQ(U32(4*blockValues), src)
	})
}

func narrow16() {
	emit.Func("Narrow16", "func(dst []int16, src []int32)",
		"Narrow16 truncates src into the whole blocks of 32 values of dst.")
	mask := lowBits(16)
	eachBlock(2, func(dst Mem, src Register) {
		for i := 0; i < blockValues; i += 16 {
			values := pack16(Mem{Base: src, Disp: 4 * i}, mask)
			VPERMQ(U8(0b11_01_10_00), values, values)
			VMOVDQU(values, dst.Offset(2*i))
		}
		ADDQ(U32(4*blockValues), src)
	})
}

func widen() {
	emit.Func("Widen", "func(dst []int64, src []int32)",
		"Widen sign-extends src into the whole blocks of 32 values of dst.")
	eachBlock(8, func(dst Mem, src Register) {
		for i := 0; i < blockValues; i += 4 {
			values := YMM()
			VPMOVSXDQ(Mem{Base: src, Disp: 4 * i}, values)
			VMOVDQU(values, dst.Offset(8*i))
		}
		ADDQ(U32(4*blockValues), src)
	})
}

// reversals has a 16-byte VPSHUFB pattern for each width from 1 to 8, which
// turns two big-endian values into zero-extended 64-bit lanes.
func reversals() []byte {
	const zero = 0x80
	var table []byte
	for width := 1; width <= 8; width++ {
		for i := range 16 {
			index := zero
			if value, place := i/8, i%8; place < width {
				index = (value+1)*width - 1 - place
			}
			table = append(table, byte(index))
		}
	}
	return table
}

func bigEndian64() {
	table := emit.Table("reversals", reversals())
	emit.Func("BigEndian64", "func(dst []int64, src []byte, width int)",
		"BigEndian64 converts signed big-endian values of 1 to 8 bytes into the whole blocks",
		"of 32 values of dst. It reads up to 16 bytes past the last of them.")
	width, pair, signBit := Load(Param("width"), GP64()), GP64(), GP64()
	reverse, sign := YMM(), YMM()
	LEAQ(Mem{Base: width, Index: width, Scale: 1}, pair)
	VBROADCASTI128(Mem{Base: emit.Address(table), Index: pair, Scale: 8, Disp: -16}, reverse)
	SHLQ(U8(3), width)
	DECQ(width)
	XORL(signBit.As32(), signBit.As32())
	BTSQ(width, signBit)
	VMOVQ(signBit, sign.AsX())
	VPBROADCASTQ(sign.AsX(), sign)
	eachBlock(8, func(dst Mem, src Register) {
		for i := 0; i < blockValues; i += 4 {
			values := YMM()
			VMOVDQU(Mem{Base: src}, values.AsX())
			VINSERTI128(U8(1), Mem{Base: src, Index: pair, Scale: 1}, values, values)
			VPSHUFB(reverse, values, values)
			// AVX2 has no 64-bit arithmetic shift; (x ^ sign) - sign extends the sign.
			VPXOR(sign, values, values)
			VPSUBQ(sign, values, values)
			VMOVDQU(values, dst.Offset(8*i))
			LEAQ(Mem{Base: src, Index: pair, Scale: 2}, src)
		}
	})
}
