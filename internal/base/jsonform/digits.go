package jsonform

import (
	"encoding/binary"
	"math/bits"
)

// Digits are made eight at a time, one in each byte of a word, with the first in the lowest.
const (
	eightDigitBase = 1e8
	asciiZeros     = 0x3030303030303030
)

// eightDigits returns the digits of x, which is below 1e8, as the numbers 0 to 9.
// Each step halves the lanes, and divides them all by one multiplication.
func eightDigits(x uint64) uint64 {
	fours := x/1e4 | x%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x7f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}

// appendDigits prints the first n digits of a word. It stores all eight, which is quicker than a copy of n.
func appendDigits(buf []byte, digits uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(buf, digits|asciiZeros)[:len(buf)+n]
}

// AppendUint prints x in decimal.
func AppendUint(buf []byte, x uint64) []byte {
	if x < 10 {
		return append(buf, '0'+byte(x))
	}
	if x >= eightDigitBase {
		return appendDigits(AppendUint(buf, x/eightDigitBase), eightDigits(x%eightDigitBase), 8)
	}
	digits := eightDigits(x)
	zeros := bits.TrailingZeros64(digits) / 8
	return appendDigits(buf, digits>>(8*zeros&63), 8-zeros)
}

// AppendInt prints x in decimal.
func AppendInt(buf []byte, x int64) []byte { return AppendUint(appendSign(buf, x)) }

// appendSign prints the minus of a negative x, and returns its magnitude.
func appendSign(buf []byte, x int64) ([]byte, uint64) {
	if x < 0 {
		return append(buf, '-'), -uint64(x)
	}
	return buf, uint64(x)
}

// appendPadded prints x with at least width digits.
func appendPadded(buf []byte, x uint64, width int) []byte {
	return padFrom(AppendUint(buf, x), len(buf), width)
}
