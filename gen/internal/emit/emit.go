// Package emit holds what the avo programs share.
package emit

import (
	"encoding/binary"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Base loads the address of a slice parameter.
func Base(name string) Register { return Load(Param(name).Base(), GP64()) }

// Len loads the length of a slice parameter.
func Len(name string) Register { return Load(Param(name).Len(), GP64()) }

// Table declares read-only data, whose length is a multiple of 8.
func Table(name string, data []byte) Mem {
	table := GLOBL(name, RODATA|NOPTR)
	for at := 0; at < len(data); at += 8 {
		DATA(at, U64(binary.LittleEndian.Uint64(data[at:])))
	}
	return table
}

// Address loads the address of a table, so that it can be indexed.
func Address(table Mem) Register {
	address := GP64()
	LEAQ(table, address)
	return address
}

// Repeat emits a function's one loop, which runs body count times and uses up the register.
func Repeat(count Register, body func()) {
	TESTQ(count, count)
	JZ(LabelRef("done"))
	Label("loop")
	body()
	DECQ(count)
	JNZ(LabelRef("loop"))
	Label("done")
}
