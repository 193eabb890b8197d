// Command compare writes the kernels that turn values and dictionary ids into bitmaps.
package main

//go:generate go run .

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

const vectorBytes = 32

func main() {
	emit.File("compare", func() {
		order := emit.Table("packOrder", []byte{0, 4, 1, 5, 2, 6, 3, 7})
		for _, width := range []int{1, 2, 4, 8} {
			inRange(width, order)
		}
		lookupSmall(order)
		lookupLarge(order)
		maximum()
	})
}

// apply emits an instruction of two sources into a new vector.
func apply(op func(...Op), y, x Op) VecVirtual {
	dst := YMM()
	op(y, x, dst)
	return dst
}

// splat fills a vector with a register's low bytes, as many as the instruction takes.
func splat(broadcast func(...Op), scalar Register) VecVirtual {
	vector := YMM()
	VMOVQ(scalar, vector.AsX())
	broadcast(vector.AsX(), vector)
	return vector
}

// constant fills a vector with a 32-bit pattern.
func constant(pattern uint32) VecVirtual {
	scalar := GP64()
	MOVL(U32(pattern), scalar.As32())
	return splat(VPBROADCASTD, scalar)
}

// loadOrder loads the VPERMD indexes that undo two rounds of packing, which
// work within each half of a vector.
func loadOrder(table Mem) VecVirtual {
	order := YMM()
	VPMOVZXBD(table, order)
	return order
}

// packOnce narrows the lanes of two vectors to half their width, in order.
func packOnce(pack func(...Op), first, second VecVirtual) VecVirtual {
	packed := apply(pack, second, first)
	VPERMQ(U8(0b11_01_10_00), packed, packed)
	return packed
}

// packSigns narrows four vectors of 32-bit lanes to bytes of the same signs, in order.
func packSigns(order VecVirtual, vector func(i int) VecVirtual) VecVirtual {
	first := apply(VPACKSSDW, vector(1), vector(0))
	second := apply(VPACKSSDW, vector(3), vector(2))
	return apply(VPERMD, apply(VPACKSSWB, second, first), order)
}

// signs returns the top bits of a vector's bytes.
func signs(bytes VecVirtual) Register {
	mask := GP32()
	VPMOVMSKB(bytes, mask)
	return mask
}

// inRange emits the kernel for one width. AVX2 compares only signed lanes, so
// both sides have their top bit flipped; on the left that is folded into the
// addend, which leaves two instructions for a vector.
func inRange(width int, orderTable Mem) {
	name := fmt.Sprint("InRange", 8*width)
	emit.Func(name, fmt.Sprintf("func(dst []uint64, values []uint%d, low, span uint64)", 8*width),
		name+" ORs into dst the bitmap of values[i]-low <= span, for 64*len(dst) values.")
	ops := map[int]struct{ broadcast, add, greater func(...Op) }{
		1: {VPBROADCASTB, VPADDB, VPCMPGTB},
		2: {VPBROADCASTW, VPADDW, VPCMPGTW},
		4: {VPBROADCASTD, VPADDD, VPCMPGTD},
		8: {VPBROADCASTQ, VPADDQ, VPCMPGTQ},
	}[width]
	dst, words, values := emit.Base("dst"), emit.Len("dst"), emit.Base("values")
	low, span := Load(Param("low"), GP64()), Load(Param("span"), GP64())
	NEGQ(low)
	BTCQ(U8(8*width-1), low)
	BTCQ(U8(8*width-1), span)
	addend, limit := splat(ops.broadcast, low), splat(ops.broadcast, span)
	var order VecVirtual
	if width >= 4 {
		order = loadOrder(orderTable)
	}

	emit.Repeat(words, func() {
		for half := range 2 {
			outside := func(i int) VecVirtual {
				at := Mem{Base: values, Disp: (half*width + i) * vectorBytes}
				return apply(ops.greater, limit, apply(ops.add, at, addend))
			}
			var bytes VecVirtual
			switch width {
			case 1:
				bytes = outside(0)
			case 2:
				bytes = packOnce(VPACKSSWB, outside(0), outside(1))
			case 4:
				bytes = packSigns(order, outside)
			case 8:
				bytes = packSigns(order, func(i int) VecVirtual { return packOnce(VPACKSSDW, outside(2*i), outside(2*i+1)) })
			}
			mask := signs(bytes)
			NOTL(mask)
			ORL(mask, Mem{Base: dst, Disp: 4 * half})
		}
		ADDQ(U32(64*width), values)
		ADDQ(U8(8), dst)
	})
	VZEROUPPER()
	RET()
}

// maximum starts with the last block, which may overlap the one before it, and so needs no tail.
func maximum() {
	const vectors, block = 4, 4 * 8
	emit.Func("MaxID", "func(ids []uint32) uint32", fmt.Sprintf("MaxID returns the largest of at least %d ids.", block))
	ids, blocks := emit.Base("ids"), emit.Len("ids")
	var largest [vectors]VecVirtual
	for i := range largest {
		largest[i] = YMM()
		VMOVDQU(Mem{Base: ids, Index: blocks, Scale: 4, Disp: (i - vectors) * vectorBytes}, largest[i])
	}
	SHRQ(U8(5), blocks)
	emit.Repeat(blocks, func() {
		for i, vector := range largest {
			VPMAXUD(Mem{Base: ids, Disp: i * vectorBytes}, vector, vector)
		}
		ADDQ(U32(4*block), ids)
	})

	all := apply(VPMAXUD, apply(VPMAXUD, largest[0], largest[1]), apply(VPMAXUD, largest[2], largest[3]))
	other, result := XMM(), GP32()
	VEXTRACTI128(U8(1), all, other)
	VPMAXUD(other, all.AsX(), all.AsX())
	for _, swap := range []U8{0b01_00_11_10, 0b10_11_00_01} {
		VPSHUFD(swap, all.AsX(), other)
		VPMAXUD(other, all.AsX(), all.AsX())
	}
	VMOVD(all.AsX(), result)
	Store(result, ReturnIndex(0))
	VZEROUPPER()
	RET()
}
