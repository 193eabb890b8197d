// Command rle writes the kernels for bit unpacking, the RLE and bit-packed
// hybrid, and dictionary look-up.
//
// The kernels know only the common case. They stop in front of anything else
// (a long header, a run near the end of the source, a bad index, the last few
// values) and leave it to their portable fallbacks, which also make every error.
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
	group      = 8  // values that are packed together into whole bytes
	vectorSize = 32 // bytes in a Y register
)

func main() {
	Package("github.com/parqvec/parqvec/decode/asm")
	emit.File("rle", func() {
		layouts, laneNumbers := layoutTable(), laneNumberTable()
		readValues(layouts)
		readLevels()
		readBits()
		for _, entrySize := range []int{4, 8} {
			readDictionary(entrySize, layouts, laneNumbers)
			lookup(entrySize, laneNumbers)
		}
	})
}

// A scope keeps apart the labels of a loop that a function has several variants of.
type scope string

func (s scope) sub(name any) scope    { return scope(fmt.Sprint(s, "_", name)) }
func (s scope) label(name any)        { Label(string(s.sub(name))) }
func (s scope) ref(name any) LabelRef { return LabelRef(s.sub(name)) }

// table emits read-only data.
func table[T uint16 | uint32 | uint64](name string, values []T) Mem {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return emit.Table(name, data)
}

// largeFrame allocates local memory, and turns the function's stack overflow check back on.
func largeFrame(size int) Mem {
	Attributes(0)
	return AllocLocal(size)
}

func copyOf(r Register) GPVirtual {
	c := GP64()
	MOVQ(r, c)
	return c
}

// lowerTo sets r to the lesser of r and limit.
func lowerTo(r, limit Register) {
	CMPQ(r, limit)
	CMOVQHI(limit, r)
}

func broadcast32(r GPVirtual) VecVirtual {
	v := YMM()
	VMOVD(r.As32(), v.AsX())
	VPBROADCASTD(v.AsX(), v)
	return v
}
