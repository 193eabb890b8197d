// Command levels writes the kernels that turn levels into bitmaps, and bitmaps into list offsets.
package main

//go:generate go run .

import (
	"encoding/binary"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

func main() { emit.File("levels", atLeast, ranks) }

func atLeast() {
	emit.Func("LevelsAtLeast", "func(dst []uint64, levels []uint16, level uint16, flip uint32)",
		"LevelsAtLeast fills dst with the bitmap of levels[i] >= level, each half word XORed with flip.")
	dst, words, levels := emit.Base("dst"), emit.Len("dst"), emit.Base("levels")
	level, flip := YMM(), Load(Param("flip"), GP32())
	scalar := GP32()
	Load(Param("level"), scalar)
	VMOVD(scalar, level.AsX())
	VPBROADCASTW(level.AsX(), level)

	emit.Repeat(words, func() {
		for half := range 2 {
			lanes := []VecVirtual{YMM(), YMM()}
			for i, lane := range lanes {
				VPMINUW(Mem{Base: levels, Disp: 64*half + 32*i}, level, lane)
				VPCMPEQW(level, lane, lane)
			}
			packed, mask := YMM(), GP32()
			VPACKSSWB(lanes[1], lanes[0], packed)
			VPERMQ(U8(0b11_01_10_00), packed, packed)
			VPMOVMSKB(packed, mask)
			XORL(flip, mask)
			MOVL(mask, Mem{Base: dst, Disp: 4 * half})
		}
		ADDQ(U32(128), levels)
		ADDQ(U8(8), dst)
	})
	VZEROUPPER()
	RET()
}

// The rank tables have a row for each value of a byte, and lie in one block so
// that one register reaches them all.
const (
	positionsAt = 0       // 8 bytes: the positions of its set bits
	prefixesAt  = 256 * 8 // 8 bytes: how many bits are set below each position
	countsAt    = 512 * 8 // 4 bytes: how many bits are set
)

func rankTables() []byte {
	table := make([]byte, countsAt+256*4)
	for value := range 256 {
		count := 0
		for position := range 8 {
			table[prefixesAt+8*value+position] = byte(count)
			if value>>position&1 != 0 {
				table[positionsAt+8*value+count] = byte(position)
				count++
			}
		}
		binary.LittleEndian.PutUint32(table[countsAt+4*value:], uint32(count))
	}
	return table
}

// ranks takes a byte of each bitmap at a time: it shuffles the prefix counts of
// the elements by the positions of the starts, stores all eight lanes and keeps
// as many as there were starts. No branch depends on the lengths of the lists.
func ranks() {
	table := emit.Table("rankTables", rankTables())
	emit.Func("ListRanks", "func(dst []int32, starts, elements []uint64) (words, written, rank int)",
		"ListRanks writes, for each set bit of starts, the number of set bits of elements before it.",
		"It stores eight entries at a time, and so stops at the first word that would leave fewer",
		"spare in dst. It returns the words done, and the set bits of each bitmap in them.")
	dst, room := emit.Base("dst"), emit.Len("dst")
	starts, elements, words := emit.Base("starts"), emit.Base("elements"), emit.Len("starts")
	tables := emit.Address(table)
	i, written, rank := GP64(), GP64(), YMM()
	XORL(i.As32(), i.As32())
	XORL(written.As32(), written.As32())
	VPXOR(rank, rank, rank)
	SUBQ(U8(8), room)

	Label("word")
	CMPQ(i, words)
	JGE(LabelRef("done"))
	count := GP64()
	POPCNTQ(Mem{Base: starts, Index: i, Scale: 8}, count)
	SUBQ(count, room)
	JLT(LabelRef("done"))
	for at := range 8 {
		start, element, lanes, total := GP64(), GP64(), YMM(), YMM()
		MOVBLZX(Mem{Base: starts, Index: i, Scale: 8, Disp: at}, start.As32())
		MOVBLZX(Mem{Base: elements, Index: i, Scale: 8, Disp: at}, element.As32())
		VMOVQ(Mem{Base: tables, Index: element, Scale: 8, Disp: prefixesAt}, lanes.AsX())
		VPSHUFB(Mem{Base: tables, Index: start, Scale: 8, Disp: positionsAt}, lanes.AsX(), lanes.AsX())
		VPMOVZXBD(lanes.AsX(), lanes)
		VPADDD(rank, lanes, lanes)
		VMOVDQU(lanes, Mem{Base: dst, Index: written, Scale: 4})
		POPCNTL(start.As32(), start.As32())
		ADDQ(start, written)
		VPBROADCASTD(Mem{Base: tables, Index: element, Scale: 4, Disp: countsAt}, total)
		VPADDD(total, rank, rank)
	}
	INCQ(i)
	JMP(LabelRef("word"))

	Label("done")
	VMOVD(rank.AsX(), count.As32())
	Store(i, Return("words"))
	Store(written, Return("written"))
	Store(count, Return("rank"))
	VZEROUPPER()
	RET()
}
