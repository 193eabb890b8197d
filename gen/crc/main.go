// Command crc writes the kernel for the IEEE CRC-32. The standard library multiplies 128 or 512 bits at
// a time, and so runs at half speed on processors that stop at 256, such as AMD's Zen 3.
//
// The method is folding, from Intel's paper "Fast CRC Computation for Generic Polynomials Using
// PCLMULQDQ Instruction": 16 bytes are multiplied by a power of x, and added to those further on.
package main

//go:generate go run .

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/gen/internal/emit"
)

const (
	vectorBytes   = 32
	prefetchAhead = 1024
)

func main() { emit.File("crc", foldCRC) }

// power returns x to the n, modulo the polynomial, with its bits reflected as the CRC has them.
func power(n int) uint64 {
	p := uint32(1 << 31)
	for range n {
		p = p>>1 ^ crc32.IEEE*(p&1)
	}
	return uint64(p) << 1
}

// multipliers returns the vector that moves each 16 bytes on by distance bytes.
func multipliers(distance int) VecVirtual {
	pair := binary.LittleEndian.AppendUint64(nil, power(8*distance+32))
	pair = binary.LittleEndian.AppendUint64(pair, power(8*distance-32))
	v := YMM()
	VBROADCASTI128(emit.Table(fmt.Sprint("foldBy", distance), pair), v)
	return v
}

// fold moves sum on, and adds the bytes that it meets there.
func fold(sum, by VecVirtual, next Op) {
	low := YMM()
	VPCLMULQDQ(U8(0x00), by, sum, low)
	VPCLMULQDQ(U8(0x11), by, sum, sum)
	VPXOR(next, low, low)
	VPXOR(low, sum, sum)
}

func foldCRC() {
	emit.Func("FoldCRC", "func(rest *[16]byte, data []byte)",
		"FoldCRC reduces data, which is one or more times CRCBlock bytes, to 16 bytes that leave a CRC",
		"register in the same state if it starts at zero. It needs VPCLMULQDQ.")
	at, end := emit.Base("data"), emit.Len("data")
	ADDQ(at, end)
	var sums [asm.CRCBlock / vectorBytes]VecVirtual
	for i := range sums {
		sums[i] = YMM()
		VMOVDQU(Mem{Base: at, Disp: i * vectorBytes}, sums[i])
	}
	Comment("The CRC starts with all bits set.")
	ones, start := GP32(), YMM()
	MOVL(I32(-1), ones)
	VMOVD(ones, start.AsX())
	VPXOR(start, sums[0], sums[0])
	byBlock := multipliers(asm.CRCBlock)

	Label("block")
	ADDQ(U32(asm.CRCBlock), at)
	CMPQ(at, end)
	JCC(LabelRef("reduce"))
	PREFETCHT0(Mem{Base: at, Disp: prefetchAhead})
	for i, sum := range sums {
		fold(sum, byBlock, Mem{Base: at, Disp: i * vectorBytes})
	}
	JMP(LabelRef("block"))

	Label("reduce")
	byVector, upper := multipliers(vectorBytes), YMM()
	for _, next := range sums[1:] {
		fold(sums[0], byVector, next)
	}
	VEXTRACTI128(U8(1), sums[0], upper.AsX())
	fold(sums[0], multipliers(vectorBytes/2), upper)
	VMOVDQU(sums[0].AsX(), Mem{Base: Load(Param("rest"), GP64())})
	VZEROUPPER()
	RET()
}
