package jsonform

import (
	"encoding/binary"
	"math/bits"
)

// Text is searched eight bytes at a time (SWAR). Each test sets the top bit of the first byte that
// matches. A borrow may also set those of later bytes, so only the lowest set bit is reliable.
const (
	everyByte = 0x0101010101010101
	topBits   = 0x80 * everyByte
)

// below and equal are correct only for ASCII bytes.
func below(word uint64, c byte) uint64 { return word - uint64(c)*everyByte }
func equal(word uint64, c byte) uint64 { return below(word^uint64(c)*everyByte, 1) }

func specialInJSON(word uint64) uint64 {
	return (word | below(word, ' ') | equal(word, '"') | equal(word, '\\') | equal(word, 0x7f)) & topBits
}

func specialInCSV(word uint64) uint64 {
	return (word | below(word, ' ') | equal(word, '"') | equal(word, ',') | equal(word, ';') | equal(word, 0x7f)) & topBits
}

// plainInJSON returns the length of the prefix of text that needs no escape in JSON: printable ASCII except " and \.
func plainInJSON(text []byte) int {
	i := 0
	for ; i+8 <= len(text); i += 8 {
		if found := specialInJSON(binary.LittleEndian.Uint64(text[i:])); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return i + bits.TrailingZeros64(specialInJSON(lastBytes(text, len(text)-i)))/8
}

// PlainInCSV returns the length of the start of text that is printable ASCII with no quote, comma or semicolon.
func PlainInCSV(text []byte) int {
	i := 0
	for ; i+8 <= len(text); i += 8 {
		if found := specialInCSV(binary.LittleEndian.Uint64(text[i:])); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return i + bits.TrailingZeros64(specialInCSV(lastBytes(text, len(text)-i)))/8
}

// lastBytes returns the last n bytes of text, with n below 8. Zeros follow them, and end any search.
func lastBytes(text []byte, n int) uint64 {
	switch {
	case len(text) >= 8:
		return binary.LittleEndian.Uint64(text[len(text)-8:]) >> (64 - 8*uint(n))
	case n >= 4:
		return uint64(binary.LittleEndian.Uint32(text)) | uint64(binary.LittleEndian.Uint32(text[n-4:]))<<(8*(n-4)&63)
	case n > 0:
		return uint64(text[0]) | uint64(text[n/2])<<(8*(n/2)&63) | uint64(text[n-1])<<(8*(n-1)&63)
	default:
		return 0
	}
}
