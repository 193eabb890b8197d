package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

// A group is unpacked into eight 32-bit lanes by shuffling to each lane the four
// bytes in which its value starts, shifting the value down, and masking it.
// Wider values need more steps, so there are three classes of width.
type widthClass struct {
	name     scope
	maxWidth int
	halves   bool // the group is over 16 bytes, so each half of the vector has its own load
	fifth    bool // a value can reach into a fifth byte
}

var (
	narrow       = widthClass{name: "narrow", maxWidth: 16}
	widthClasses = []widthClass{
		narrow,
		{name: "wide", maxWidth: 26, halves: true},
		{name: "widest", maxWidth: 32, halves: true, fifth: true},
	}
)

// layoutShift is the logarithm of the size of a row of layoutTable or levelLayoutTable.
const layoutShift = 6

// layoutTable has a row for each width: a vector to shuffle by, and one to shift by.
// Row 0 gives every lane the first bytes, which is how a repeated run is read.
func layoutTable() Mem {
	var rows []uint32
	for width := range uint32(33) {
		var shuffle, shift [group]uint32
		for lane := range uint32(group) {
			bit := lane * width
			if int(width) > narrow.maxWidth && lane >= group/2 {
				bit -= width / 2 * 8 // the upper half is loaded from byte width/2
			}
			shuffle[lane], shift[lane] = bit/8*0x01010101+0x03020100, bit%8
		}
		rows = append(append(rows, shuffle[:]...), shift[:]...)
	}
	return table("layouts", rows)
}

// layoutRow returns the place of a width's row in a table of layouts.
func layoutRow(layouts, width Register) Mem {
	row := copyOf(width)
	SHLQ(U8(layoutShift), row)
	return Mem{Base: layouts, Index: row, Scale: 1}
}

// byWidthClass emits body for each class, behind a test of width. body must not fall through.
func byWidthClass(width Register, body func(widthClass)) {
	for _, class := range widthClasses {
		CMPQ(width, U32(class.maxWidth))
		JHI(class.name.ref("exceeded"))
		body(class)
		class.name.label("exceeded")
	}
	JMP(done)
}

// widthMask returns a vector whose lanes have their low width bits set.
func widthMask(width GPVirtual) VecVirtual {
	mask := GP64()
	MOVQ(I32(-1), mask)
	BZHIQ(width, mask, mask)
	return broadcast32(mask)
}

// An unpacker holds the constants for one width.
type unpacker struct {
	widthClass
	groupSize, halfSize      GPVirtual
	shuffle, shift, mask     VecVirtual
	fifthShuffle, fifthShift VecVirtual
}

func newUnpacker(class widthClass, layouts Register, groupSize GPVirtual, mask VecVirtual) unpacker {
	u := unpacker{widthClass: class, groupSize: groupSize, shuffle: YMM(), shift: YMM(), mask: mask}
	row := layoutRow(layouts, groupSize)
	VMOVDQU(row, u.shuffle)
	VMOVDQU(row.Offset(vectorSize), u.shift)
	if class.halves {
		u.halfSize = copyOf(groupSize)
		SHRQ(U8(1), u.halfSize)
	}
	if class.fifth {
		Comment("The four bytes that start one byte later are shifted up by 8 less the shift.")
		minusOne, eight := YMM(), YMM()
		u.fifthShuffle, u.fifthShift = YMM(), YMM()
		VPCMPEQB(mask, mask, minusOne)
		VPSUBB(minusOne, u.shuffle, u.fifthShuffle)
		VPSRLD(U8(31), minusOne, eight)
		VPSLLD(U8(3), eight, eight)
		VPSUBD(u.shift, eight, u.fifthShift)
	}
	return u
}

// unpack returns the group at the given address. It loads at most 32 bytes from there.
func (u unpacker) unpack(at Register) VecVirtual {
	bytes, values := YMM(), YMM()
	if u.halves {
		VMOVDQU(Mem{Base: at}, bytes.AsX())
		VINSERTI128(U8(1), Mem{Base: at, Index: u.halfSize, Scale: 1}, bytes, bytes)
	} else {
		VBROADCASTI128(Mem{Base: at}, bytes)
	}
	VPSHUFB(u.shuffle, bytes, values)
	VPSRLVD(u.shift, values, values)
	if u.fifth {
		VPSHUFB(u.fifthShuffle, bytes, bytes)
		VPSLLVD(u.fifthShift, bytes, bytes)
		VPOR(bytes, values, values)
	}
	VPAND(u.mask, values, values)
	return values
}

func readValues(layoutSymbol Mem) {
	emit.Func("ReadRLEValues", "func(r *RLECursor, dst []uint32) int",
		"ReadRLEValues decodes values into dst, and returns how many. It may spoil the rest of dst.",
		"The current run has values left, Lane is 0, and what dst takes of that run lies before End.")
	r, out := loadRuns(), loadOutput(4)
	layouts, mask := emit.Address(layoutSymbol), widthMask(r.width)
	byWidthClass(r.width, func(class widthClass) {
		r.walk(class.name, func() {
			Comment("A repeated run is read as groups of no size, laid out as for width 0.")
			u := newUnpacker(class, layouts, r.ifPacked(r.width), mask)
			stride := 4 * group // 64 bytes at most, which is the slack of the source
			if class.halves {
				stride = 2 * group
			}
			r.drain(class.name, out, stride, func(n int) {
				for i := range n / group {
					VMOVDQU(u.unpack(r.at), out.vector(i))
					ADDQ(u.groupSize, r.at)
				}
			})
		})
	})
	r.finish(out)
}
