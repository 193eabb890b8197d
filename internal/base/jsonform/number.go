package jsonform

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// padFrom puts zeros before the digits in buf[start:], until there are width of them.
func padFrom(buf []byte, start, width int) []byte {
	for len(buf)-start < width {
		buf = slices.Insert(buf, start, '0')
	}
	return buf
}

// AppendFloat prints the fewest digits that read back as x, with an exponent
// where JavaScript would use one.
func AppendFloat(buf []byte, x float64, bitSize int) []byte {
	if bitSize == 64 {
		if short, ok := appendShortFloat(buf, x); ok {
			return short
		}
	}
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

// appendShortFloat is the fast path for prices and measurements: floats that equal a decimal with up
// to nine whole digits and six of fraction. Distinct decimals of 15 digits parse to distinct floats,
// so that decimal, without its trailing zeros, is the shortest form.
func appendShortFloat(buf []byte, x float64) (_ []byte, ok bool) {
	const scale, fractionDigits = 1e6, 6
	magnitude := math.Abs(x)
	if !(magnitude < 1e9) {
		return buf, false
	}
	unscaled := int64(magnitude*scale + 0.5)
	if float64(unscaled)/scale != magnitude {
		return buf, false
	}
	if math.Signbit(x) {
		buf = append(buf, '-')
	}
	buf = AppendUint(buf, uint64(unscaled)/scale)
	if fraction := uint64(unscaled) % scale; fraction != 0 {
		digits := eightDigits(fraction) >> (8 * (8 - fractionDigits))
		buf = appendDigits(append(buf, '.'), digits, 8-bits.LeadingZeros64(digits)/8)
	}
	return buf, true
}

// A Scale prints unscaled decimals with that many digits after the point.
type Scale int

// Append64 prints a decimal that fits one word.
func (s Scale) Append64(buf []byte, x int64) []byte {
	buf, magnitude := appendSign(buf, x)
	if magnitude >= eightDigitBase || s < 1 || s > 7 {
		return s.insertPoint(AppendUint(buf, magnitude), len(buf))
	}
	digits, numWhole := eightDigits(magnitude), 8-int(s)
	zeros := min(bits.TrailingZeros64(digits)/8, numWhole-1)
	buf = appendDigits(buf, digits>>(8*zeros&63), numWhole-zeros)
	return appendDigits(append(buf, '.'), digits>>(8*numWhole&63), int(s))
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
		return AppendUint(buf, words[0])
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
