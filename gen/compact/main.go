// Command compact writes the kernels that keep the values a mask selects.
package main

//go:generate go run .

import (
	"encoding/binary"
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

const (
	vectorShift = 5
	vectorBytes = 1 << vectorShift
	// round is how many values the sparse loop moves between branches. At 2%
	// selected, one round finishes 99 words in 100, so the branch is predicted.
	round = 4
)

func main() {
	emit.File("compact", func() {
		compact(4)
		compact(8)
	})
}

// selections has, for every mask of a vector's values, the VPERMD indexes that
// bring the selected ones to the front.
func selections(width int) []byte {
	var table []byte
	for mask := range 1 << (vectorBytes / width) {
		var row []byte
		for lane := range 8 {
			if mask>>(4*lane/width)&1 != 0 {
				row = binary.LittleEndian.AppendUint32(row, uint32(lane))
			}
		}
		table = append(append(table, row...), make([]byte, vectorBytes-len(row))...)
	}
	return table
}

// A step moves the values that one word of the mask selects from src to dst,
// and may use up both registers. dst is never ahead of src, so a store of up
// to 64 values stays in bounds and, in place, overwrites only what was read.
type step struct {
	width    int
	dst, src Register
	word     GPVirtual
}

func compact(width int) {
	name := fmt.Sprint("Compact", 8*width)
	table := emit.Table(fmt.Sprint("selections", 8*width), selections(width))
	emit.Func(name, fmt.Sprintf("func(dst, src []uint%d, mask []uint64, occupied uint64) int", 8*width),
		name+" copies the values of src at the set bits of mask to the front of dst, and returns",
		"their number. It visits the words of mask whose bits are set in occupied; for each",
		"word of mask, src and dst have 64 values.")
	start, values, mask := emit.Base("dst"), emit.Base("src"), emit.Base("mask")
	occupied, rows, n := Load(Param("occupied"), GP64()), emit.Address(table), GP64()
	XORL(n.As32(), n.As32())

	Label("word")
	s, count := step{width: width, dst: GP64(), src: GP64(), word: GP64()}, GP64()
	TZCNTQ(occupied, s.src)
	JCS(LabelRef("done"))
	BLSRQ(occupied, occupied)
	MOVQ(Mem{Base: mask, Index: s.src, Scale: 8}, s.word)
	IMUL3Q(U32(64*width), s.src, s.src)
	ADDQ(values, s.src)
	LEAQ(Mem{Base: start, Index: n, Scale: uint8(width)}, s.dst)
	POPCNTQ(s.word, count)
	ADDQ(count, n)
	Comment("A move costs about as much as a vector.")
	CMPQ(count, U8(64*width/vectorBytes))
	JHI(LabelRef("dense"))
	s.sparse()
	JMP(LabelRef("word"))

	Label("dense")
	CMPQ(count, U8(64))
	JEQ(LabelRef("full"))
	s.dense(rows)
	JMP(LabelRef("word"))

	Label("full")
	CMPQ(s.dst, s.src)
	JEQ(LabelRef("word"))
	s.full()
	JMP(LabelRef("word"))

	Label("done")
	Store(n, ReturnIndex(0))
	VZEROUPPER()
	RET()
}

// sparse moves a value at a time. Once the word is used up, the rest of a
// round moves the first value to scratch.
func (s step) sparse() {
	Label("sparse")
	for i := range round {
		at := GP64()
		TZCNTQ(s.word, at)
		ANDL(U8(63), at.As32())
		from, to := Mem{Base: s.src, Index: at, Scale: uint8(s.width)}, Mem{Base: s.dst, Disp: i * s.width}
		if s.width == 4 {
			MOVL(from, at.As32())
			MOVL(at.As32(), to)
		} else {
			MOVQ(from, at)
			MOVQ(at, to)
		}
		BLSRQ(s.word, s.word)
	}
	LEAQ(Mem{Base: s.dst, Disp: round * s.width}, s.dst)
	JNZ(LabelRef("sparse"))
}

func (s step) dense(rows Register) {
	slots := vectorBytes / s.width
	for slot := 0; slot < 64; slot += slots {
		mask, vector := GP64(), YMM()
		// The slots' bits, placed so that they are the offset of their row.
		RORXQ(U8((slot-vectorShift)&63), s.word, mask)
		ANDL(U32((1<<slots-1)<<vectorShift), mask.As32())
		VMOVDQU(Mem{Base: rows, Index: mask, Scale: 1}, vector)
		VPERMD(Mem{Base: s.src, Disp: slot * s.width}, vector, vector)
		VMOVDQU(vector, Mem{Base: s.dst})
		POPCNTL(mask.As32(), mask.As32())
		LEAQ(Mem{Base: s.dst, Index: mask, Scale: uint8(s.width)}, s.dst)
	}
}

func (s step) full() {
	for at := 0; at < 64*s.width; at += vectorBytes {
		vector := YMM()
		VMOVDQU(Mem{Base: s.src, Disp: at}, vector)
		VMOVDQU(vector, Mem{Base: s.dst, Disp: at})
	}
}
