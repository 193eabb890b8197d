package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

// heldVectors is the size of the largest dictionary that is held in registers.
const heldVectors = 4

// laneNumberTable numbers the 32-bit lanes of a dictionary held in registers.
func laneNumberTable() Mem {
	numbers := make([]uint32, heldVectors*group)
	for i := range numbers {
		numbers[i] = uint32(i)
	}
	return table("laneNumbers", numbers)
}

// A dictionary is the parameter dict, which is not empty.
type dictionary struct {
	entrySize   int
	base        Register
	last        VecVirtual // the highest index, in every lane
	laneNumbers Mem
}

func dictionaryLen() Op {
	length, err := Param("dict").Len().Resolve()
	if err != nil {
		panic(err)
	}
	return length.Addr
}

func loadDictionary(entrySize int, laneNumbers Mem) dictionary {
	last := GP64()
	MOVQ(dictionaryLen(), last)
	DECQ(last)
	return dictionary{entrySize, emit.Base("dict"), broadcast32(last), laneNumbers}
}

// check jumps to bad unless all of a group of indices are in range.
func (d dictionary) check(ids VecVirtual, bad LabelRef) {
	// An index is in range if max(index, last) has no bit that last lacks, since the maximum then equals last.
	most := YMM()
	VPMAXUD(d.last, ids, most)
	VPTEST(most, d.last)
	JCC(bad)
}

// broadcast returns a vector that has the entry id in every lane.
func (d dictionary) broadcast(id Register) VecVirtual {
	entry, v := Mem{Base: d.base, Index: id, Scale: uint8(d.entrySize)}, YMM()
	if d.entrySize == 4 {
		VPBROADCASTD(entry, v)
	} else {
		VPBROADCASTQ(entry, v)
	}
	return v
}

// fetch writes the entries for the group of indices at ids. Broadcasts and
// blends are faster than gather instructions, and than scalar moves.
func (d dictionary) fetch(ids Mem, out output) {
	perVector, lanes := vectorSize/d.entrySize, d.entrySize/4
	var entries VecVirtual
	for i := range group {
		id := GP64()
		MOVL(ids.Offset(4*i), id.As32())
		entry, place := d.broadcast(id), i%perVector
		if place == 0 {
			entries = entry
		} else {
			VPBLENDD(U8((1<<lanes-1)<<(place*lanes)), entry, entries, entries)
		}
		if place == perVector-1 {
			VMOVDQU(entries, out.vector(i/perVector))
		}
	}
}

// A permuter writes the entries for a group of indices, from registers.
type permuter func(ids VecVirtual, out output)

// ifSmall emits body for each size of dictionary that registers can hold, behind
// a test of the size. body must not fall through.
func (d dictionary) ifSmall(s scope, body func(scope, permuter)) {
	for entries := group; entries*d.entrySize <= heldVectors*vectorSize; entries *= 2 {
		s := s.sub(fmt.Sprint("held", entries))
		CMPQ(dictionaryLen(), U32(entries))
		JHI(s.ref("exceeded"))
		body(s, d.hold(entries))
		s.label("exceeded")
	}
}

// hold loads a dictionary of at most the given number of entries into registers.
func (d dictionary) hold(entries int) permuter {
	lanes := GP64()
	MOVQ(dictionaryLen(), lanes)
	if d.entrySize == 8 {
		ADDQ(lanes, lanes)
	}
	inUse := broadcast32(lanes)
	vectors := make([]VecVirtual, entries*d.entrySize/vectorSize)
	for i := range vectors {
		vectors[i] = YMM()
		VPCMPGTD(d.laneNumbers.Offset(i*vectorSize), inUse, vectors[i])
		VPMASKMOVD(Mem{Base: d.base, Disp: i * vectorSize}, vectors[i], vectors[i])
	}
	if d.entrySize == 4 {
		return func(ids VecVirtual, out output) { VMOVDQU(permute(vectors, ids), out.vector(0)) }
	}

	// The halves of 8-byte entries are looked up apart, and then interleaved.
	const swapMiddle = U8(0b11_01_10_00) // makes up for shuffles that stay within 128 bits
	var lows, highs []VecVirtual
	for i := 0; i < len(vectors); i += 2 {
		low, high := YMM(), YMM()
		VSHUFPS(U8(0b10_00_10_00), vectors[i+1], vectors[i], low)
		VSHUFPS(U8(0b11_01_11_01), vectors[i+1], vectors[i], high)
		VPERMQ(swapMiddle, low, low)
		VPERMQ(swapMiddle, high, high)
		lows, highs = append(lows, low), append(highs, high)
	}
	return func(ids VecVirtual, out output) {
		VPERMQ(swapMiddle, ids, ids)
		low, high, joined := permute(lows, ids), permute(highs, ids), YMM()
		VPUNPCKLDQ(high, low, joined)
		VMOVDQU(joined, out.vector(0))
		VPUNPCKHDQ(high, low, joined)
		VMOVDQU(joined, out.vector(1))
	}
}

// permute returns the lanes that ids name among those of 1, 2 or 4 vectors.
func permute(vectors []VecVirtual, ids VecVirtual) VecVirtual {
	result, half := YMM(), len(vectors)/2
	if half == 0 {
		VPERMD(vectors[0], ids, result)
		return result
	}
	lower, upper := permute(vectors[:half], ids), permute(vectors[half:], ids)
	VPSLLD(U8(29-half), ids, result) // bit 3 or 4 chooses, as the sign
	VBLENDVPS(result, upper, lower, result)
	return result
}

func lookup(entrySize int, laneNumbers Mem) {
	name := fmt.Sprint("LookupDictionary", 8*entrySize)
	emit.Func(name, fmt.Sprintf("func(dst, dict []uint%d, ids []uint32) int", 8*entrySize),
		name+" sets dst[i] to dict[ids[i]], for whole groups of eight up to the first with an index",
		"out of range, and returns how many it set. dict is not empty, and ids is as long as dst.")
	out, d := loadOutput(entrySize), loadDictionary(entrySize, laneNumbers)
	at := Mem{Base: emit.Base("ids")}
	loop := func(s scope, write permuter) {
		s.label("group")
		CMPQ(out.room, U8(group))
		JCS(done)
		ids := YMM()
		VMOVDQU(at, ids)
		d.check(ids, done)
		write(ids, out)
		ADDQ(U8(4*group), at.Base)
		ADDQ(U8(entrySize*group), out.at)
		SUBQ(U8(group), out.room)
		JMP(s.ref("group"))
	}
	d.ifSmall("lookup", loop)
	loop("lookup", func(VecVirtual, output) { d.fetch(at, out) })
	Label(string(done))
	out.finish()
}
