package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/gen/internal/emit"
)

// levelLayoutTable has a row for each width, for sixteen 16-bit lanes: a vector to shuffle by, and one
// to multiply by. AVX2 cannot shift such lanes by different counts, so a product moves each level to the
// low bits of its upper byte.
func levelLayoutTable() Mem {
	var rows []uint16
	for width := range uint16(asm.RLEMaxLevelWidth + 1) {
		var shuffle, factor [2 * group]uint16
		for lane := range uint16(2 * group) {
			bit := lane * width
			shuffle[lane], factor[lane] = bit/8*0x0101+0x0100, 1<<(8-bit%8)
		}
		rows = append(append(rows, shuffle[:]...), factor[:]...)
	}
	return table("levelLayouts", rows)
}

func readLevels() {
	layoutSymbol := levelLayoutTable()
	emit.Func("ReadRLELevels", "func(r *RLECursor, dst []uint16) int",
		"ReadRLELevels is like ReadRLEValues, for widths up to 8.")
	r, out := loadRuns(), loadOutput(2)
	layouts, mask := emit.Address(layoutSymbol), widthMask(r.width)
	VPACKUSDW(mask, mask, mask)

	const s scope = "levels"
	r.walk(s, func() {
		Comment("A repeated run is read as groups of no size, laid out as for width 0.")
		groupSize, shuffle, factor := r.ifPacked(r.width), YMM(), YMM()
		row := layoutRow(layouts, groupSize)
		VMOVDQU(row, shuffle)
		VMOVDQU(row.Offset(vectorSize), factor)
		unpack := func() VecVirtual {
			levels := YMM()
			VBROADCASTI128(Mem{Base: r.at}, levels)
			VPSHUFB(shuffle, levels, levels)
			VPMULLW(factor, levels, levels)
			VPSRLW(U8(8), levels, levels)
			VPAND(mask, levels, levels)
			return levels
		}
		r.drain(s, out, 8*group, func(n int) {
			if n == group {
				VMOVDQU(unpack().AsX(), out.vector(0))
				ADDQ(groupSize, r.at)
			}
			for i := range n / (2 * group) {
				VMOVDQU(unpack(), out.vector(i))
				LEAQ(Mem{Base: r.at, Index: groupSize, Scale: 2}, r.at)
			}
		})
	})
	r.finish(out)
}
