// Command alp writes the kernels for ALP.
package main

//go:generate go run .

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
	"github.com/parqvec/parqvec/gen/internal/packed"
)

// A precision holds what differs between floats and doubles.
type precision struct {
	bits                     int
	layout                   packed.Layout
	broadcast, add, multiply func(...Op)
	convert                  func(v VecVirtual) // rounds signed integers to this precision
}

func main() {
	emit.File("alp", func() {
		dwords, qwords := packed.Declare(0)
		alp(precision{32, dwords, VBROADCASTSS, VPADDD, VMULPS, func(v VecVirtual) { VCVTDQ2PS(v, v) }})
		alp(precision{64, qwords, VBROADCASTSD, VPADDQ, VMULPD, doubleConverter()})
	})
}

func alp(p precision) {
	name := fmt.Sprint("ALP", p.bits)
	emit.Func(name, fmt.Sprintf("func(dst [][8]float%[1]d, src []byte, bitWidth int, frame int%[1]d, up, down float%[1]d)", p.bits),
		name+" fills dst, which is not empty, with (number + frame) * up * down for the",
		"numbers that are packed in src. It may load ALPSlack bytes after them.")
	dst, groups, src, bitWidth := emit.Base("dst"), emit.Len("dst"), emit.Base("src"), Load(Param("bitWidth"), GP64())
	frame, up, down := p.everywhere("frame"), p.everywhere("up"), p.everywhere("down")

	loop := func(label string, spills bool) {
		unpack := p.layout.Unpacker(src, bitWidth, spills)
		Label(label)
		for vector := range p.layout.Vectors() {
			v := unpack(vector)
			p.add(frame, v, v)
			p.convert(v)
			p.multiply(up, v, v)
			p.multiply(down, v, v)
			VMOVDQU(v, Mem{Base: dst, Disp: 32 * vector})
		}
		ADDQ(bitWidth, src)
		ADDQ(U8(32*p.layout.Vectors()), dst)
		DECQ(groups)
		JNZ(LabelRef(label))
		VZEROUPPER()
		RET()
	}
	Comment("A number starts at most 7 bits into its first byte.")
	CMPQ(bitWidth, U8(p.bits-7))
	JG(LabelRef("wide"))
	loop("narrowGroup", false)
	Label("wide")
	loop("wideGroup", true)
}

// everywhere loads a parameter into each element of a register.
func (p precision) everywhere(name string) VecVirtual {
	parameter, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := YMM()
	p.broadcast(parameter.Addr, v)
	return v
}

// doubleConverter emulates the int64 to float64 conversion that AVX2 lacks. It puts each half of an
// integer in the mantissa of a power of two, and subtracts the powers again. That is exact, so the only
// rounding is in the sum of the halves.
func doubleConverter() func(VecVirtual) {
	const lowBase, highBase, signBias = 0x1p52, 0x1p84, 0x1p63
	low, high, bases := constant("low", lowBase), constant("high", highBase+signBias), constant("bases", highBase+signBias+lowBase)
	return func(v VecVirtual) {
		top := YMM()
		VPSRLQ(U8(32), v, top)
		VPXOR(high, top, top)
		VSUBPD(bases, top, top)
		VPBLENDD(U8(0b10101010), low, v, v)
		VADDPD(top, v, v)
	}
}

// constant declares four copies of x. They stay in memory, as unpacking leaves too few registers.
func constant(name string, x float64) Mem {
	return emit.Table(name, bytes.Repeat(binary.LittleEndian.AppendUint64(nil, math.Float64bits(x)), 4))
}
