// Package packed emits the unpacking of bit-packed numbers, a group at a time, at any bit width up to 64.
package packed

import (
	"encoding/binary"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

// GroupSize is the number of values that a loop decodes at a time.
const GroupSize = 8

// A Layout tells where a group's numbers lie, for unpacking them to elements of
// one size. Its table has a row for each bit width. For each vector of the
// group, a row has a VPSHUFB control that gives every element its bytes, and
// then the number of bits that the element has to lose.
type Layout struct {
	table    Mem
	masks    Mem // the low n bits set, for n up to 64
	size     int // of an element, in bytes
	minWidth int // of the first row

	broadcast             func(...Op)
	shiftRight, shiftLeft func(...Op)
	subtract              func(...Op)
}

// Declare emits the tables for dwords, and for qwords of minQwordWidth bits or more.
func Declare(minQwordWidth int) (dwords, qwords Layout) {
	var masks []byte
	for n := range 65 {
		masks = binary.LittleEndian.AppendUint64(masks, 1<<n-1)
	}
	table := emit.Table("masks", masks)
	dwords = Layout{masks: table, size: 4, broadcast: VPBROADCASTD, shiftRight: VPSRLVD, shiftLeft: VPSLLVD, subtract: VPSUBD}
	qwords = Layout{masks: table, size: 8, minWidth: minQwordWidth, broadcast: VPBROADCASTQ, shiftRight: VPSRLVQ, shiftLeft: VPSLLVQ, subtract: VPSUBQ}
	dwords.table, qwords.table = emit.Table("dwordLayouts", dwords.rows()), emit.Table("qwordLayouts", qwords.rows())
	return dwords, qwords
}

func (l Layout) perLane() int { return 16 / l.size }

// Vectors returns the number of registers that a group fills.
func (l Layout) Vectors() int { return GroupSize * l.size / 32 }

func (l Layout) rowSize() int { return 64 * l.Vectors() }

func (l Layout) rows() []byte {
	var rows []byte
	for bitWidth := l.minWidth; bitWidth <= 8*l.size; bitWidth++ {
		for vector := range l.Vectors() {
			var row [64]byte
			for element := range 2 * l.perLane() {
				i := vector*2*l.perLane() + element
				laneStart := (i - i%l.perLane()) * bitWidth / 8
				for b := range l.size {
					row[element*l.size+b] = byte(i*bitWidth/8 - laneStart + b)
				}
				row[32+element*l.size] = byte(i * bitWidth % 8)
			}
			rows = append(rows, row[:]...)
		}
	}
	return rows
}

// Unpacker emits the set-up for a run, and returns what emits the unpacking of
// one vector of the group at packed. With spills set, a number may reach one
// byte past an element's worth.
func (l Layout) Unpacker(packed, bitWidth Register, spills bool) func(vector int) VecVirtual {
	mask, row := YMM(), GP64()
	l.broadcast(Mem{Base: emit.Address(l.masks), Index: bitWidth, Scale: 8}, mask)
	IMUL3Q(U32(l.rowSize()), bitWidth, row)
	ADDQ(emit.Address(l.table), row)
	type controls struct{ shuffle, right, left VecVirtual }
	vectors := make([]controls, l.Vectors())
	for i := range vectors {
		c := controls{YMM(), YMM(), YMM()}
		at := Mem{Base: row, Disp: 64*i - l.minWidth*l.rowSize()}
		VMOVDQU(at, c.shuffle)
		VMOVDQU(at.Offset(32), c.right)
		if spills {
			eight := GP64()
			MOVL(U32(8), eight.As32())
			VMOVQ(eight, c.left.AsX())
			l.broadcast(c.left.AsX(), c.left)
			l.subtract(c.right, c.left, c.left)
		}
		vectors[i] = c
	}
	lanes := []Mem{{Base: packed}}
	for first := l.perLane(); first < GroupSize; first += l.perLane() {
		offset := GP64()
		IMUL3Q(U32(first), bitWidth, offset)
		SHRQ(U8(3), offset)
		lanes = append(lanes, Mem{Base: packed, Index: offset, Scale: 1})
	}

	return func(vector int) VecVirtual {
		c := vectors[vector]
		gather := func(offset int) VecVirtual {
			v := YMM()
			VMOVDQU(lanes[2*vector].Offset(offset), v.AsX())
			VINSERTI128(U8(1), lanes[2*vector+1].Offset(offset), v, v)
			VPSHUFB(c.shuffle, v, v)
			return v
		}
		numbers := gather(0)
		l.shiftRight(c.right, numbers, numbers)
		if spills {
			top := gather(1)
			l.shiftLeft(c.left, top, top)
			VPOR(top, numbers, numbers)
		}
		VPAND(mask, numbers, numbers)
		return numbers
	}
}
