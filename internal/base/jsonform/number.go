package jsonform

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// appendPadded prints x with at least width digits.
func appendPadded(buf []byte, x uint64, width int) []byte {
	start := len(buf)
	return padFrom(strconv.AppendUint(buf, x, 10), start, width)
}

// padFrom puts zeros before the digits in buf[start:], until there are width of them.
func padFrom(buf []byte, start, width int) []byte {
	for len(buf)-start < width {
		buf = slices.Insert(buf, start, '0')
	}
	return buf
}

// appendSign prints the minus of a negative x, and returns its magnitude.
func appendSign(buf []byte, x int64) ([]byte, uint64) {
	if x < 0 {
		return append(buf, '-'), -uint64(x)
	}
	return buf, uint64(x)
}

// AppendFloat prints the fewest digits that read back as x, with an exponent
// where JavaScript would use one.
func AppendFloat(buf []byte, x float64, bitSize int) []byte {
	switch magnitude := math.Abs(x); {
	case x == 0 || magnitude >= 1e-6 && magnitude < 1e21:
		return strconv.AppendFloat(buf, x, 'f', -1, bitSize)
	case math.IsNaN(x):
		return append(buf, `"NaN"`...)
	case math.IsInf(x, 1):
		return append(buf, `"Infinity"`...)
	case math.IsInf(x, -1):
		return append(buf, `"-Infinity"`...)
	default:
		return strconv.AppendFloat(buf, x, 'e', -1, bitSize)
	}
}

// A Scale prints unscaled decimals with that many digits after the point.
type Scale int

// Append64 prints a decimal that fits one word.
func (s Scale) Append64(buf []byte, x int64) []byte {
	buf, magnitude := appendSign(buf, x)
	return s.insertPoint(strconv.AppendUint(buf, magnitude, 10), len(buf))
}

// AppendWords prints a two's complement integer, least significant word first, and overwrites it.
func (s Scale) AppendWords(buf []byte, words []uint64) []byte {
	if int64(words[len(words)-1]) < 0 {
		buf = append(buf, '-')
		var borrow uint64
		for i := range words {
			words[i], borrow = bits.Sub64(0, words[i], borrow)
		}
	}
	return s.insertPoint(appendMagnitude(buf, words), len(buf))
}

// appendMagnitude prints an unsigned integer, least significant word first, and overwrites it.
func appendMagnitude(buf []byte, words []uint64) []byte {
	for len(words) > 1 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	if len(words) == 1 {
		return strconv.AppendUint(buf, words[0], 10)
	}
	const groupDigits, groupBase = 19, 1e19 // the largest power of ten in a word
	var group uint64
	for i := len(words) - 1; i >= 0; i-- {
		words[i], group = bits.Div64(group, words[i], groupBase)
	}
	return appendPadded(appendMagnitude(buf, words), group, groupDigits)
}

// insertPoint scales the digits in buf[start:].
func (s Scale) insertPoint(buf []byte, start int) []byte {
	if s == 0 {
		return buf
	}
	buf = padFrom(buf, start, int(s)+1)
	return slices.Insert(buf, len(buf)-int(s), '.')
}
