package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

const (
	lookupSignature = "func(dst, table []uint64, ids []uint32)"
	everyByte       = 0x01010101
	everyUint16     = 0x00010001
)

// lookupSmall narrows 32 ids to a vector of byte numbers and one of bit
// numbers, and shuffles each 16-byte row of the table by the former. Narrowing
// saturates, so an id of 2040 or more asks for byte 255, which no row holds.
func lookupSmall(orderTable Mem) {
	powersTable := emit.Table("powersOfTwo", []byte{1, 2, 4, 8, 16, 32, 64, 128})
	emit.Func("LookupBitsSmall", lookupSignature,
		"LookupBitsSmall fills dst with the bits of table that 64*len(dst) ids name, or 0 for an id",
		"past its end. The length of table is even, and from 2 to 30.")
	dst, words, ids := emit.Base("dst"), emit.Len("dst"), emit.Base("ids")
	table, end := emit.Base("table"), emit.Len("table")
	LEAQ(Mem{Base: table, Index: end, Scale: 8}, end)
	order, powers := loadOrder(orderTable), YMM()
	VPBROADCASTQ(powersTable, powers)
	seven, rowBytes, bias := constant(7*everyUint16), constant(16*everyByte), constant(0x70*everyByte)

	emit.Repeat(words, func() {
		var halves [2]struct{ index, bit, found VecVirtual }
		for i := range halves {
			var indexes, bits [2]VecVirtual
			for j := range indexes {
				at, narrow := Mem{Base: ids, Disp: (4*i + 2*j) * vectorBytes}, YMM()
				VMOVDQU(at, narrow)
				VPACKSSDW(at.Offset(vectorBytes), narrow, narrow)
				indexes[j], bits[j] = apply(VPSRLW, U8(3), narrow), YMM()
				VPAND(seven, narrow, bits[j])
			}
			half := &halves[i]
			half.index = apply(VPACKUSWB, indexes[1], indexes[0])
			half.bit = apply(VPSHUFB, apply(VPACKUSWB, bits[1], bits[0]), powers)
			half.found = YMM()
			VPXOR(half.found, half.found, half.found)
		}

		next, row := GP64(), YMM()
		MOVQ(table, next)
		Label("row")
		VBROADCASTI128(Mem{Base: next}, row)
		for _, half := range halves {
			// The bias sets the top bit of an index outside the row, for which VPSHUFB gives 0.
			VPOR(apply(VPSHUFB, apply(VPADDUSB, bias, half.index), row), half.found, half.found)
			VPSUBB(rowBytes, half.index, half.index)
		}
		ADDQ(U8(16), next)
		CMPQ(next, end)
		JCS(LabelRef("row"))

		for i, half := range halves {
			VPAND(half.bit, half.found, half.found)
			set := apply(VPCMPEQB, half.bit, half.found)
			MOVL(signs(apply(VPERMD, set, order)), Mem{Base: dst, Disp: 4 * i})
		}
		ADDQ(U32(64*4), ids)
		ADDQ(U8(8), dst)
	})
	VZEROUPPER()
	RET()
}

// lookupLarge loads the 32 bits around each id, and shifts its own to the top. An
// id past the table loads the last 32 bits, and shifts them all out.
func lookupLarge(orderTable Mem) {
	emit.Func("LookupBitsLarge", lookupSignature,
		"LookupBitsLarge is LookupBitsSmall for a table of 1 to 1<<26 words.")
	dst, words, ids := emit.Base("dst"), emit.Len("dst"), emit.Base("ids")
	table, size := emit.Base("table"), emit.Len("table")
	indexes := AllocLocal(64 * 4)
	LEAQ(Mem{Base: size, Index: size, Scale: 1, Disp: -1}, size)
	order, last, lowBits := loadOrder(orderTable), splat(VPBROADCASTD, size), constant(31)

	emit.Repeat(words, func() {
		for at := 0; at < 64*4; at += vectorBytes {
			id := YMM()
			VMOVDQU(Mem{Base: ids, Disp: at}, id)
			VMOVDQU(apply(VPMINUD, last, apply(VPSRLD, U8(5), id)), indexes.Offset(at))
		}
		for half := range 2 {
			bytes := packSigns(order, func(i int) VecVirtual {
				at := (4*half + i) * vectorBytes
				id, found := YMM(), loadEach(table, indexes.Offset(at))
				VMOVDQU(Mem{Base: ids, Disp: at}, id)
				outside := apply(VPCMPGTD, last, apply(VPSRLD, U8(5), id))
				// A shift of more than 31 gives 0.
				VPANDN(lowBits, id, id)
				VPOR(outside, id, id)
				return apply(VPSLLVD, id, found)
			})
			MOVL(signs(bytes), Mem{Base: dst, Disp: 4 * half})
		}
		ADDQ(U32(64*4), ids)
		ADDQ(U8(8), dst)
	})
	VZEROUPPER()
	RET()
}

// loadEach does the work of VPGATHERDD, for eight indexes in memory. On AMD it
// makes the kernel about 1.6 times as fast as that instruction does.
func loadEach(table Register, indexes Mem) VecVirtual {
	var found VecVirtual
	for lane := range 8 {
		index, entry := GP64(), YMM()
		MOVL(indexes.Offset(4*lane), index.As32())
		VPBROADCASTD(Mem{Base: table, Index: index, Scale: 4}, entry)
		if lane == 0 {
			found = entry
		} else {
			VPBLENDD(U8(1<<lane), entry, found, found)
		}
	}
	return found
}
