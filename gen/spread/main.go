// Command spread writes the kernels that make room for nulls among values.
package main

//go:generate go run .

import (
	"encoding/binary"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

const (
	vectorShift = 5
	vectorBytes = 1 << vectorShift
)

func main() {
	emit.File("spread", func() {
		spread(4)
		spread(8)
	})
}

// permutations has a vector of VPERMD indexes for every mask of a vector's
// slots. An index is 0 in a null slot and has 8 added elsewhere:
// VPERMD ignores that bit, and VPSIGND with the same row then zeroes the nulls.
func permutations(width int) []byte {
	slots, lanesPerSlot := vectorBytes/width, width/4
	var table []byte
	for mask := range 1 << slots {
		next := uint32(8)
		for lane := range 8 {
			var index uint32
			if mask>>(lane/lanesPerSlot)&1 != 0 {
				index = next
				next++
			}
			table = binary.LittleEndian.AppendUint32(table, index)
		}
	}
	return table
}

// spread emits the kernel for one width. It goes backwards a vector at a time.
// A load never starts after its store does, so it stays inside the slots and
// sees no value that was overwritten.
func spread(width int) {
	name, slots := fmt.Sprint("Spread", 8*width), vectorBytes/width
	table := emit.Table(fmt.Sprint("permutations", 8*width), permutations(width))
	emit.Func(name, fmt.Sprintf("func(values []uint%d, valid []uint64, dense int) (ok bool)", 8*width),
		name+" moves the first dense of 64*len(valid) values to the set bits of valid,",
		"and zeroes the others. It stops early if it finds that dense is not their number.")
	values, valid, words := emit.Base("values"), emit.Base("valid"), emit.Len("valid")
	dense := Load(Param("dense"), GP64())
	rows := emit.Address(table)
	end := GP64()
	MOVQ(words, end)
	SHLQ(U8(6), end)

	Label("word")
	Comment("Stop once the remaining values are in place.")
	CMPQ(dense, end)
	JEQ(LabelRef("done"))
	SUBQ(U8(64), end)
	JCS(LabelRef("done"))
	DECQ(words)
	word, count, src, dst := GP64(), GP64(), GP64(), GP64()
	MOVQ(Mem{Base: valid, Index: words, Scale: 8}, word)
	POPCNTQ(word, count)
	MOVQ(dense, src)
	LEAQ(Mem{Base: values, Index: end, Scale: uint8(width)}, dst)
	SUBQ(count, dense)
	CMPQ(dense, end)
	JHI(LabelRef("done"))

	for slot := 64 - slots; slot >= 0; slot -= slots {
		mask, row, vector := GP64(), YMM(), YMM()
		// The mask is cut out already multiplied by the size of a row.
		RORXQ(U8((slot-vectorShift)&63), word, mask)
		ANDL(U32((1<<slots-1)<<vectorShift), mask.As32())
		VMOVDQU(Mem{Base: rows, Index: mask, Scale: 1}, row)
		POPCNTL(mask.As32(), mask.As32())
		SUBQ(mask, src)
		VPERMD(Mem{Base: values, Index: src, Scale: uint8(width)}, row, vector)
		VPSIGND(row, vector, vector)
		VMOVDQU(vector, Mem{Base: dst, Disp: slot * width})
	}
	JMP(LabelRef("word"))

	Label("done")
	ok := GP8()
	SETEQ(ok)
	Store(ok, Return("ok"))
	VZEROUPPER()
	RET()
}
