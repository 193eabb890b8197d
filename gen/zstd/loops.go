package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

const sequencesSignature = "func(s *ZstdSequences, dst, src, literals []byte)"

func sequenceKernels() {
	patterns := emit.Table("patterns", periodPatterns())
	emit.Func("ZstdRunSequences", sequencesSignature,
		"ZstdRunSequences decodes and executes sequences, but not the last of a block. It stops at",
		"s.ByteFloor, which must be 16 or more, or with a sequence pending that has a bad",
		"offset or passes s.OutLimit. It does not check the number of literals: there must",
		"be as many as dst has room up to the limit, and Overshoot more bytes of both.")
	run(patterns, resolveOffset)
	emit.Func("ZstdRunNewOffsets", sequencesSignature, "ZstdRunNewOffsets is ZstdRunSequences tuned for offsets that seldom repeat.")
	run(patterns, newOffset)
}

// run decodes and executes in one pass: the dependency chain from one FSE state to the next takes a
// dozen cycles, which hide the copies. Decoding a batch first, to prefetch its matches, was 10%
// slower on text of 4 MB a page.
func run(patterns Mem, resolve func(code GPPhysical)) {
	var l sequenceLoop
	l.enter()
	l.next()

	short(resolve)
	l.check("short")
	VMOVDQU(Mem{Base: literal}, X0)
	VMOVDQU(X0, Mem{Base: out})
	startMatch()
	copyVector(0)
	Label("next")
	l.next()

	l.long()
	l.check("long")
	copyLiterals()
	startMatch()
	copyApart()
	l.next()

	l.recheck("short")
	l.recheck("long")
	moreLiterals()
	overlap(patterns)
	l.leave()
}
