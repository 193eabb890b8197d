package render

import (
	"math"
	"math/bits"
	"slices"
	"strconv"

	"github.com/parqvec/parqvec/vector"
)

func appendInt[T int8 | int16 | int32 | int64](buf []byte, x T) []byte {
	return strconv.AppendInt(buf, int64(x), 10)
}

func appendUint[T uint8 | uint16 | uint32 | uint64](buf []byte, x T) []byte {
	return strconv.AppendUint(buf, uint64(x), 10)
}

// appendPadded prints x with at least width digits.
func appendPadded(buf []byte, x uint64, width int) []byte {
	start := len(buf)
	return padFrom(appendUint(buf, x), start, width)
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

func appendFloat16(buf []byte, x vector.Float16) []byte { return appendFloat32(buf, x.Float32()) }
func appendFloat32(buf []byte, x float32) []byte        { return appendFloat(buf, float64(x), 32) }
func appendFloat64(buf []byte, x float64) []byte        { return appendFloat(buf, x, 64) }

// appendFloat prints the fewest digits that read back as x, with an exponent
// where JavaScript would use one.
func appendFloat(buf []byte, x float64, bitSize int) []byte {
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

// A scale prints unscaled decimals with that many digits after the point.
type scale int

func newDecimals(t vector.Type) encoder {
	switch s := scale(t.Scale); t.Width() {
	case 8:
		return each(s.append64)
	case 16:
		return each(s.append128)
	default:
		return each(s.append256)
	}
}

func (s scale) append64(buf []byte, x int64) []byte {
	buf, magnitude := appendSign(buf, x)
	return s.insertPoint(appendUint(buf, magnitude), len(buf))
}

func (s scale) append128(buf []byte, x vector.Int128) []byte { return s.appendWords(buf, x[:]) }
func (s scale) append256(buf []byte, x vector.Int256) []byte { return s.appendWords(buf, x[:]) }

// appendWords prints a two's complement integer, least significant word first, and overwrites it.
func (s scale) appendWords(buf []byte, words []uint64) []byte {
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
		return appendUint(buf, words[0])
	}
	const groupDigits, groupBase = 19, 1e19 // the largest power of ten in a word
	var group uint64
	for i := len(words) - 1; i >= 0; i-- {
		words[i], group = bits.Div64(group, words[i], groupBase)
	}
	return appendPadded(appendMagnitude(buf, words), group, groupDigits)
}

// insertPoint scales the digits in buf[start:].
func (s scale) insertPoint(buf []byte, start int) []byte {
	if s == 0 {
		return buf
	}
	buf = padFrom(buf, start, int(s)+1)
	return slices.Insert(buf, len(buf)-int(s), '.')
}
