package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

// maxBits is the most bits that one call of ReadRLEBits decodes.
const maxBits = 4096

// readBits builds the bitmap in its own frame, where every run may overshoot by
// a whole vector, and then counts the ones as it copies the words out.
func readBits() {
	// A repeated run is read from 64 bytes of zeros or of ones.
	repeats := table("repeatedBits", append(make([]uint64, 8), slices.Repeat([]uint64{math.MaxUint64}, 8)...))
	// Each count n below 8, and eight words on, 8-n.
	shifts := table("bitShifts", []uint64{0, 1, 2, 3, 4, 5, 6, 7, 8, 7, 6, 5, 4, 3, 2, 1})

	emit.Func("ReadRLEBits", "func(r *RLECursor, dst []uint64, at, n int) (count, ones int)",
		"ReadRLEBits decodes up to n > 0 values of width 1 into dst from bit at < 64 on, and returns",
		"how many, and how many are ones. It keeps the bits below at, and zeroes the rest of the",
		"last word. The current run is spent, and dst has room for n values.")
	frame := largeFrame(8 + maxBits/8 + 8 + vectorSize)
	r := loadBitRuns()
	pos, limit, take := GP64(), GP64(), GP64()
	Load(Param("at"), pos)
	MOVL(U32(maxBits), limit.As32())
	lowerTo(limit, Load(Param("n"), GP64()))
	ADDQ(pos, limit)
	XORL(take.As32(), take.As32())
	first := GP64()
	BZHIQ(pos, Mem{Base: emit.Base("dst")}, first)
	MOVQ(first, frame)

	const s scope = "bits"
	r.open(s)
	MOVQ(limit, take)
	SUBQ(pos, take)
	lowerTo(take, r.left)
	SUBQ(take, r.left)
	appendRun(s, r, frame, pos, take, repeats, shifts)
	ADDQ(take, pos)
	CMPQ(pos, limit)
	JCS(s.ref("header"))

	Comment("The last run may be left inside a group.")
	lanes := r.ifPacked(take)
	MOVQ(lanes, take)
	SHRQ(U8(3), lanes)
	ADDQ(lanes, r.at)
	Label(string(done))
	ANDL(U8(group-1), take.As32())
	Store(take, runsParam().Field("Lane"))
	r.store()
	VZEROUPPER()

	ones := copyBitmap(frame, pos)
	at, kept := Load(Param("at"), GP64()), GP64()
	BZHIQ(at, frame, kept)
	POPCNTQ(kept, kept)
	SUBQ(kept, ones)
	SUBQ(at, pos)
	Store(pos, Return("count"))
	Store(ones, Return("ones"))
	RET()
}

// appendRun writes n bits of the current run, and then junk, from bit pos of the frame on.
func appendRun(s scope, r runs, frame Mem, pos, n GPVirtual, repeats, shifts Mem) {
	from, stride := GP64(), copyOf(r.packed)
	MOVBLZX(Mem{Base: r.at}, from.As32())
	ANDL(U8(1), from.As32())
	SHLL(U8(6), from.As32())
	ADDQ(emit.Address(repeats), from)
	SHLL(U8(5), stride.As32())
	CMOVQNE(r.at, from)

	Comment("The first byte is shared with the run before.")
	to, used, old, fresh := copyOf(pos), copyOf(pos), GP32(), GP32()
	SHRQ(U8(3), to)
	ANDL(U8(7), used.As32())
	MOVBLZX(frame.Idx(to, 1), old)
	BZHIL(used.As32(), old, old)
	SHLXL(used.As32(), Mem{Base: from}, fresh)
	ORL(fresh, old)
	MOVB(old.As8(), frame.Idx(to, 1))

	up, down := XMM(), XMM()
	counts := Mem{Base: emit.Address(shifts), Index: used, Scale: 8}
	VMOVQ(counts, up)
	VMOVQ(counts.Offset(8*8), down)
	todo, low, high := copyOf(n), YMM(), YMM()
	s.label("vector")
	VMOVDQU(Mem{Base: from}, low)
	VMOVDQU(Mem{Base: from, Disp: 1}, high)
	VPSRLQ(down, low, low)
	VPSLLQ(up, high, high)
	VPOR(low, high, high)
	VMOVDQU(high, frame.Idx(to, 1).Offset(1))
	ADDQ(stride, from)
	ADDQ(U8(vectorSize), to)
	SUBQ(U32(8*vectorSize), todo)
	JHI(s.ref("vector"))
}

// copyBitmap copies the words that hold the first n bits of the frame to the
// parameter dst, with zeros after those bits, and returns the number of ones.
func copyBitmap(frame Mem, n GPVirtual) (ones GPVirtual) {
	const s scope = "copy"
	dst, ones, word := emit.Base("dst"), GP64(), GP64()
	words, i, rest := copyOf(n), GP64(), copyOf(n)
	XORL(ones.As32(), ones.As32())
	XORL(i.As32(), i.As32())
	put := func() {
		MOVQ(word, Mem{Base: dst, Index: i, Scale: 8})
		POPCNTQ(word, word)
		ADDQ(word, ones)
	}
	SHRQ(U8(6), words)
	JEQ(s.ref("rest"))
	s.label("word")
	MOVQ(frame.Idx(i, 8), word)
	put()
	INCQ(i)
	CMPQ(i, words)
	JCS(s.ref("word"))
	s.label("rest")
	ANDL(U8(63), rest.As32())
	JEQ(s.ref("done"))
	BZHIQ(rest, frame.Idx(i, 8), word)
	put()
	s.label("done")
	return ones
}
