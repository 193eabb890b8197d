package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/decode/asm"
)

// copyLiterals copies any number of literals. It copies the first vector unconditionally.
func copyLiterals() {
	VMOVDQU(Mem{Base: literal}, Y0)
	VMOVDQU(Y0, Mem{Base: out})
	CMPL(numLiterals.As32(), U8(vectorBytes))
	JA(LabelRef("moreLiterals"))
	Label("match")
}

// startMatch moves on to the end of the sequence whose match starts at t0, and
// sets t1 to the source. It goes to "overlap" if the match overlaps itself.
func startMatch() {
	MOVQ(t0, t1)
	SUBQ(repeats[0], t1)
	ADDQ(numLiterals, literal)
	LEAQ(Mem{Base: t0, Index: numMatched, Scale: 1}, out)
	CMPL(repeats[0].As32(), numMatched.As32())
	JB(LabelRef("overlap"))
}

// copyVector copies a vector of the match.
func copyVector(at int) {
	VMOVDQU(Mem{Base: t1, Disp: at}, Y0)
	VMOVDQU(Y0, Mem{Base: t0, Disp: at})
}

// copyApart copies a match that is no longer than its offset, or whose offset is at least a vector.
func copyApart() {
	Label("apart")
	for at := 0; at < asm.ZstdOvershoot; at += vectorBytes {
		copyVector(at)
	}
	ADDQ(U8(asm.ZstdOvershoot), t0)
	ADDQ(U8(asm.ZstdOvershoot), t1)
	CMPQ(t0, out)
	JB(LabelRef("apart"))
}

func moreLiterals() {
	Label("moreLiterals")
	MOVL(U32(vectorBytes), window.As32())
	Label("literalVector")
	VMOVDQU(Mem{Base: literal, Index: window, Scale: 1}, Y0)
	VMOVDQU(Y0, Mem{Base: out, Index: window, Scale: 1})
	ADDQ(U8(vectorBytes), window)
	CMPQ(window, numLiterals)
	JB(LabelRef("literalVector"))
	JMP(LabelRef("match"))
}

// overlap copies a match that is longer than its offset. Its period is loaded
// once and stored again and again, since a load of fresh stores would stall.
func overlap(patterns Mem) {
	period, step := repeats[0], numLiterals
	Label("overlap")
	CMPL(period.As32(), U8(vectorBytes/2))
	JA(LabelRef("widePeriod"))
	VBROADCASTI128(Mem{Base: t1}, Y0)
	LEAQ(patterns, t1)
	MOVBLZX(Mem{Base: t1, Index: period, Scale: 1}, step.As32())
	IMUL3L(U8(vectorBytes), period.As32(), window.As32())
	VPSHUFB(Mem{Base: t1, Index: window, Scale: 1}, Y0, Y0)
	Label("period")
	VMOVDQU(Y0, Mem{Base: t0})
	VMOVDQU(Y0, Mem{Base: t0, Index: step, Scale: 1})
	LEAQ(Mem{Base: t0, Index: step, Scale: 2}, t0)
	CMPQ(t0, out)
	JB(LabelRef("period"))
	JMP(LabelRef("next"))

	Label("widePeriod")
	CMPL(period.As32(), U8(vectorBytes))
	JAE(LabelRef("apart"))
	VMOVDQU(Mem{Base: t1}, Y0)
	MOVQ(period, step)
	JMP(LabelRef("period"))
}

// periodPatterns has, for each period up to 16, the shuffle that repeats it. In place
// of period 0 are the sizes of the whole periods that fit in a vector.
func periodPatterns() []byte {
	table := make([]byte, (vectorBytes/2+1)*vectorBytes)
	for period := 1; period <= vectorBytes/2; period++ {
		table[period] = byte(vectorBytes - vectorBytes%period)
		for i := range vectorBytes {
			table[period*vectorBytes+i] = byte(i % period)
		}
	}
	return table
}
