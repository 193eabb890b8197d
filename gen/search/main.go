// Command search writes the kernel that finds the candidates of a substring search.
package main

//go:generate go run .

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/gen/internal/emit"
)

const vectorBytes = 32

func main() { emit.File("search", findProbes) }

func findProbes() {
	emit.Func("FindProbes", "func(text, needle []byte, probes *[3]int, numPlaces int) (place int)",
		"FindProbes returns the first place in text that has the bytes of needle at the three positions",
		"in probes, or else numPlaces. That is a multiple of SearchBlock, and needle fits at each place.")
	text, needle := emit.Base("text"), emit.Base("needle")
	probes, numPlaces := Load(Param("probes"), GP64()), Load(Param("numPlaces"), GP64())
	var starts [3]GPVirtual
	var wanted [3]VecVirtual
	for i := range starts {
		starts[i], wanted[i] = GP64(), YMM()
		MOVQ(Mem{Base: probes, Disp: 8 * i}, starts[i])
		VPBROADCASTB(Mem{Base: needle, Index: starts[i], Scale: 1}, wanted[i])
		ADDQ(text, starts[i])
	}
	place, low, high := GP64(), GP64(), GP64()
	MOVQ(I32(-asm.SearchBlock), place)

	Label("block")
	ADDQ(U8(asm.SearchBlock), place)
	CMPQ(place, numPlaces)
	JCC(LabelRef("done"))
	for half, mask := range []GPVirtual{low, high} {
		all, one := YMM(), YMM()
		at := func(i int) Mem { return Mem{Base: starts[i], Index: place, Scale: 1, Disp: half * vectorBytes} }
		VPCMPEQB(at(0), wanted[0], all)
		for i := 1; i < len(starts); i++ {
			VPCMPEQB(at(i), wanted[i], one)
			VPAND(one, all, all)
		}
		VPMOVMSKB(all, mask.As32())
	}
	SHLQ(U8(vectorBytes), high)
	ORQ(high, low)
	JZ(LabelRef("block"))
	TZCNTQ(low, low)
	ADDQ(low, place)

	Label("done")
	VZEROUPPER()
	Store(place, Return("place"))
	RET()
}
