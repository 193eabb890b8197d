package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
	"github.com/parqvec/parqvec/gen/internal/packed"
)

// maxNarrowWidth is the largest bit width up to which every number lies within four bytes.
const maxNarrowWidth = 26

type layouts struct {
	dwords, qwords packed.Layout
	spread         Mem // a VPSHUFB control: zero, zero, and the second dword twice
}

func declareLayouts() layouts {
	dwords, qwords := packed.Declare(maxNarrowWidth + 1)
	const z = 0x80
	return layouts{dwords, qwords, emit.Table("spread", []byte{z, z, z, z, z, z, z, z, 4, 5, 6, 7, 4, 5, 6, 7})}
}

// A sum emits the running sum for one type of value. A group is summed by
// itself first, so that only additions to the last value chain groups together.
type sum interface {
	start(last Mem)
	setMinDelta(minDelta Mem)
	// narrow and wide emit the set-up for a run of up to maxNarrowWidth bits,
	// or of more. They return what emits the decoding of the group at packed.
	narrow(packed, bitWidth Register) (group func(dst Register))
	wide(packed, bitWidth Register) (group func(dst Register))
	finish(last Mem)
}

// sumBase is what the sums of both types have in common.
type sumBase struct {
	layouts
	last          VecVirtual // in every element
	spreadControl VecVirtual
}

func newSumBase(l layouts) sumBase {
	s := sumBase{l, YMM(), YMM()}
	VBROADCASTI128(l.spread, s.spreadControl)
	return s
}

func (s sumBase) finish(last Mem) { VMOVQ(s.last.AsX(), last) }

// sumLanes turns the four dwords of each lane into their running sum.
func (s sumBase) sumLanes(v VecVirtual) {
	earlier := YMM()
	VPSLLQ(U8(32), v, earlier)
	VPADDD(earlier, v, v)
	VPSHUFB(s.spreadControl, v, earlier)
	VPADDD(earlier, v, v)
}

type sum32 struct {
	sumBase
	minDelta VecVirtual // in every element
	ones     VecVirtual // as VPERMD indexes, the top element
}

func newSum32(l layouts) sum { return sum32{newSumBase(l), YMM(), YMM()} }

func (s sum32) start(last Mem) {
	VPBROADCASTD(last, s.last)
	VPCMPEQD(s.last, s.last, s.ones)
}

func (s sum32) setMinDelta(minDelta Mem) { VPBROADCASTD(minDelta, s.minDelta) }

func (s sum32) narrow(packed, bitWidth Register) func(Register) {
	return s.group(s.dwords.Unpacker(packed, bitWidth, false))
}

func (s sum32) wide(packed, bitWidth Register) func(Register) {
	return s.group(s.dwords.Unpacker(packed, bitWidth, true))
}

func (s sum32) group(unpack func(int) VecVirtual) func(Register) {
	return func(dst Register) {
		v, total := unpack(0), YMM()
		VPADDD(s.minDelta, v, v)
		s.sumLanes(v)
		VPSHUFD(U8(0xff), v, total)
		VPERM2I128(U8(0x08), total, total, total)
		VPADDD(total, v, v)
		VPERMD(v, s.ones, total)
		VPADDD(s.last, v, v)
		VMOVDQU(v, Mem{Base: dst})
		VPADDD(total, s.last, s.last)
	}
}

type sum64 struct {
	sumBase
	ramp VecVirtual // the smallest difference times 1, 2, 3 and 4
}

func newSum64(l layouts) sum { return sum64{newSumBase(l), YMM()} }

func (s sum64) start(last Mem) { VPBROADCASTQ(last, s.last) }

func (s sum64) setMinDelta(minDelta Mem) {
	VPBROADCASTQ(minDelta, s.ramp)
	sumQwords(s.ramp)
}

// narrow sums in dwords, twice as many at a time: four narrow numbers cannot overflow one.
func (s sum64) narrow(packed, bitWidth Register) func(Register) {
	unpack := s.dwords.Unpacker(packed, bitWidth, false)
	return func(dst Register) {
		v, low, high := unpack(0), YMM(), YMM()
		s.sumLanes(v)
		VPMOVZXDQ(v.AsX(), low)
		VEXTRACTI128(U8(1), v, high.AsX())
		VPMOVZXDQ(high.AsX(), high)
		s.store(low, Mem{Base: dst})
		s.store(high, Mem{Base: dst, Disp: 32})
	}
}

func (s sum64) wide(packed, bitWidth Register) func(Register) {
	unpack := s.qwords.Unpacker(packed, bitWidth, true)
	return func(dst Register) {
		for vector := range 2 {
			v := unpack(vector)
			sumQwords(v)
			s.store(v, Mem{Base: dst, Disp: 32 * vector})
		}
	}
}

// store turns the running sum of four unpacked numbers into values, and stores them.
func (s sum64) store(v VecVirtual, dst Mem) {
	total := YMM()
	VPADDQ(s.ramp, v, v)
	VPERMQ(U8(0xff), v, total)
	VPADDQ(s.last, v, v)
	VMOVDQU(v, dst)
	VPADDQ(total, s.last, s.last)
}

// sumQwords turns four qwords into their running sum.
func sumQwords(v VecVirtual) {
	earlier := YMM()
	VPSLLDQ(U8(8), v, earlier)
	VPADDQ(earlier, v, v)
	VPUNPCKHQDQ(v, v, earlier)
	VPERM2I128(U8(0x08), earlier, earlier, earlier)
	VPADDQ(earlier, v, v)
}
