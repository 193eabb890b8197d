package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

const (
	vectorShift = 5
	vectorBytes = 1 << vectorShift
	laneBytes   = vectorBytes / 2
)

// periods has, for each distance below a vector, the shuffle that repeats so
// many bytes (if a lane holds them), and how many bytes make whole repeats.
func periods() (shuffles, steps []byte) {
	shuffles, steps = make([]byte, (laneBytes+1)*vectorBytes), make([]byte, vectorBytes)
	for distance := 1; distance < vectorBytes; distance++ {
		steps[distance] = byte(vectorBytes - vectorBytes%distance)
	}
	for i := vectorBytes; i < len(shuffles); i++ {
		shuffles[i] = byte(i % vectorBytes % (i / vectorBytes))
	}
	return shuffles, steps
}

// copyMatch copies a match of any length and distance. A near one is a pattern
// that stays in a register, as loading what was just stored would stall.
func (l *loop) copyMatch() {
	shuffles, steps := periods()
	to, moved := l.entry, YMM()
	Label("copy")
	MOVQ(l.out, to)
	ADDQ(l.length, l.out)
	CMPQ(l.distance, U8(vectorBytes))
	JCS(LabelRef("near"))
	Label("move")
	VMOVDQU(Mem{Base: l.from}, moved)
	VMOVDQU(moved, Mem{Base: to})
	ADDQ(U8(vectorBytes), l.from)
	ADDQ(U8(vectorBytes), to)
	CMPQ(to, l.out)
	JCS(LabelRef("move"))
	JMP(LabelRef("next"))

	Label("near")
	step := l.length
	LEAQ(emit.Table("steps", steps), step)
	MOVBQZX(Mem{Base: step, Index: l.distance, Scale: 1}, step)
	VMOVDQU(Mem{Base: l.from}, moved)
	CMPQ(l.distance, U8(laneBytes))
	JHI(LabelRef("repeat"))
	VINSERTI128(U8(1), moved.AsX(), moved, moved)
	SHLQ(U8(vectorShift), l.distance)
	LEAQ(emit.Table("shuffles", shuffles), l.from)
	VPSHUFB(Mem{Base: l.from, Index: l.distance, Scale: 1}, moved, moved)
	Label("repeat")
	VMOVDQU(moved, Mem{Base: to})
	ADDQ(step, to)
	CMPQ(to, l.out)
	JCS(LabelRef("repeat"))
	JMP(LabelRef("next"))
}
