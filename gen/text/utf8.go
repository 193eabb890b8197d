package main

import (
	"bytes"
	"fmt"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/parqvec/parqvec/gen/internal/emit"
)

// The method is Keiser and Lemire's, from "Validating UTF-8 In Less Than One Instruction Per Byte". Each
// kind of bad pair of bytes is identified by three nibbles: both of the first byte, and the high one of
// the second. A table for each nibble has a bit for each kind, and a pair is bad if all three agree.

const (
	anyNibble    = "0123456789ABCDEF"
	ascii        = "01234567"
	continuation = "89AB"
	lead         = "CDEF"
)

var badPairs = [8][3]string{
	{lead, anyNibble, ascii + lead},         // a character is cut short
	{ascii, anyNibble, continuation},        // a continuation has no lead
	{"C", "01", continuation},               // two bytes where one would do
	{"E", "0", "89"},                        // three where two would
	{"E", "D", "AB"},                        // a surrogate
	{"F", "456789ABCDEF", "9AB"},            // past U+10FFFF
	{"F", "056789ABCDEF", "8"},              // four where three would, or past U+10FFFF
	{continuation, anyNibble, continuation}, // bad unless it is inside a character of three or four bytes
}

func nibbleTable(position int) VecVirtual {
	table := make([]byte, 16)
	for kind, nibbles := range badPairs {
		for value := range table {
			if strings.Contains(nibbles[position], anyNibble[value:value+1]) {
				table[value] |= 1 << kind
			}
		}
	}
	return constant(fmt.Sprint("utf8Nibble", position), table)
}

// constant loads 16 bytes into both lanes.
func constant(name string, lane []byte) VecVirtual {
	loaded := YMM()
	VBROADCASTI128(emit.Table(name, lane), loaded)
	return loaded
}

func repeated(b byte) VecVirtual {
	return constant(fmt.Sprintf("utf8Byte%02X", b), bytes.Repeat([]byte{b}, 16))
}

func validUTF8() {
	emit.Func("ValidUTF8", "func(text []byte) (ok bool)",
		"ValidUTF8 reports whether each byte of the whole blocks of 32 in text[3:] may follow the three before it.")
	text, blocks := emit.Base("text"), emit.Len("text")
	SUBQ(U8(3), blocks)
	SHRQ(U8(5), blocks)
	tables := [3]VecVirtual{nibbleTable(0), nibbleTable(1), nibbleTable(2)}
	lowNibble, topBit, belowThree, belowFour := repeated(0x0F), repeated(0x80), repeated(0xE0-0x80), repeated(0xF0-0x80)
	faults := YMM()
	VPXOR(faults, faults, faults)

	emit.Repeat(blocks, func() {
		before := func(distance int) VecVirtual {
			loaded := YMM()
			VMOVDQU(Mem{Base: text, Disp: 3 - distance}, loaded)
			return loaded
		}
		nibbles := [3]VecVirtual{YMM(), before(1), before(0)}
		VPSRLW(U8(4), nibbles[1], nibbles[0])
		VPSRLW(U8(4), nibbles[2], nibbles[2])
		for i, nibble := range nibbles {
			VPAND(lowNibble, nibble, nibble)
			VPSHUFB(nibble, tables[i], nibble)
		}
		kinds := nibbles[0]
		VPAND(nibbles[1], kinds, kinds)
		VPAND(nibbles[2], kinds, kinds)

		Comment("The last kind must occur exactly at the third and fourth bytes of characters.")
		third, fourth := before(2), before(3)
		VPSUBUSB(belowThree, third, third)
		VPSUBUSB(belowFour, fourth, fourth)
		VPOR(fourth, third, third)
		VPAND(topBit, third, third)
		VPXOR(third, kinds, kinds)
		VPOR(kinds, faults, faults)
		ADDQ(U8(32), text)
	})

	ok := GP8()
	VPTEST(faults, faults)
	SETEQ(ok)
	VZEROUPPER()
	Store(ok, Return("ok"))
	RET()
}
