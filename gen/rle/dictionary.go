package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

func readDictionary(entrySize int, layouts, laneNumbers Mem) {
	name := fmt.Sprint("ReadDictionary", 8*entrySize)
	emit.Func(name, fmt.Sprintf("func(r *RLECursor, dst, dict []uint%d) int", 8*entrySize),
		name+" is like ReadRLEValues, but writes the entries of dict that the values name.",
		"It stops before a group or a repeated run with an index out of range. dict is not empty.")
	tile := largeFrame(4 * maxTile)
	r, out, d := loadRuns(), loadOutput(entrySize), loadDictionary(entrySize, laneNumbers)
	mask := widthMask(r.width)
	byWidthClass(r.width, func(class widthClass) {
		u := newUnpacker(class, emit.Address(layouts), r.width, mask)
		loop := func(s scope, packedRun func()) {
			r.walk(s, func() {
				TESTL(r.packed.As32(), r.packed.As32())
				JEQ(s.ref("repeated"))
				packedRun()
				s.label("repeated")
				d.repeatedRun(s, r, out)
			})
		}
		if class == narrow {
			d.ifSmall(class.name, func(s scope, write permuter) {
				loop(s, func() { d.packedRun(s, r, u, out, write) })
			})
		}
		loop(class.name, func() {
			d.packedTiles(class.name.sub("tile"), r, u, out, tile)
			d.packedRun(class.name, r, u, out, func(ids VecVirtual, out output) {
				VMOVDQU(ids, tile)
				d.fetch(tile, out)
			})
		})
	})
	r.finish(out)
}

// The bounds of a tile, in indices. A long run is 1.5 times as fast when a tile is unpacked before any of
// it is looked up, as no load then waits for the store just before it. For a short run, the second loop
// costs more than it saves.
const minTile, maxTile = 64, 512

// packedTiles takes tiles of the current run while they are long and in range, and falls through.
func (d dictionary) packedTiles(s scope, r runs, u unpacker, out output, tile Mem) {
	n, i, most := GP64(), GP64(), YMM()
	s.label("next")
	MOVL(U32(maxTile), n.As32())
	lowerTo(n, r.left)
	lowerTo(n, out.room)
	CMPQ(n, U8(minTile))
	JCS(s.ref("done"))
	ANDQ(I8(-group), n)

	at := copyOf(r.at)
	XORL(i.As32(), i.As32())
	VMOVDQA(d.last, most)
	s.label("unpack")
	ids := u.unpack(at)
	VPMAXUD(ids, most, most)
	VMOVDQU(ids, tile.Idx(i, 4))
	ADDQ(r.width, at)
	ADDQ(U8(group), i)
	CMPQ(i, n)
	JCS(s.ref("unpack"))
	d.check(most, s.ref("done"))
	MOVQ(at, r.at)
	SUBQ(n, r.left)
	SUBQ(n, out.room)

	next := emit.Address(tile)
	s.label("fetch")
	out.prefetch()
	d.fetch(Mem{Base: next}, out)
	ADDQ(U8(4*group), next)
	ADDQ(U8(d.entrySize*group), out.at)
	SUBQ(U8(group), n)
	JNE(s.ref("fetch"))
	JMP(s.ref("next"))
	s.label("done")
}

// packedRun takes the current run a group at a time.
// It never overshoots, since what follows the values asked for need not be in range.
func (d dictionary) packedRun(s scope, r runs, u unpacker, out output, write permuter) {
	todo := r.take(out, group, s.ref("groups_done"))
	s.label("group")
	ids := u.unpack(r.at)
	d.check(ids, s.ref("bad_index"))
	out.prefetch()
	write(ids, out)
	ADDQ(r.width, r.at)
	ADDQ(U8(d.entrySize*group), out.at)
	SUBQ(U8(group), todo)
	JNE(s.ref("group"))
	s.label("groups_done")
	TESTQ(r.left, r.left)
	JEQ(s.ref("header"))
	s.label("bad_index")
	ADDQ(todo, r.left)
	ADDQ(todo, out.room)
	JMP(done)
}

func (d dictionary) repeatedRun(s scope, r runs, out output) {
	id := GP64()
	BZHIQ(r.width, Mem{Base: r.at}, id)
	CMPQ(id, dictionaryLen())
	JCC(done)
	entry := d.broadcast(id)
	r.drain(s, out, 4*group, func(n int) {
		out.prefetch()
		for i := range n * d.entrySize / vectorSize {
			VMOVDQU(entry, out.vector(i))
		}
	})
}
