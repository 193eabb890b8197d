package rowconv

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/vector"
)

const (
	maxShortDigits = 18 // of a decimal that lies in its slot
	maxDigits      = 76
	int256Size     = 32

	microsPerMilli = 1000
)

var powersOfTen = func() (powers [maxDigits + 1]vector.Int256) {
	powers[0][0] = 1
	for n := 1; n < len(powers); n++ {
		var carry uint64
		for i, word := range powers[n-1] {
			high, low := bits.Mul64(word, 10)
			powers[n][i], carry = bits.Add64(low, carry, 0)
			carry += high
		}
	}
	return powers
}()

func signOf(top uint64) uint64 { return uint64(int64(top) >> 63) }

// unscaledOf widens a vector's wide decimal, or its uint64.
func unscaledOf(slot []byte) (x vector.Int256) {
	copy(mem.Bytes(x[:]), slot)
	if len(slot) == 16 {
		x[2], x[3] = signOf(x[1]), signOf(x[1])
	}
	return x
}

// fitsDigits reports whether |x| < 10^digits.
func fitsDigits(x *vector.Int256, digits int) bool {
	// The magnitude of a negative number is its complement plus one.
	sign := signOf(x[3])
	carry, borrow := sign&1, uint64(0)
	for i, word := range x {
		word, carry = bits.Add64(word^sign, 0, carry)
		_, borrow = bits.Sub64(word, powersOfTen[digits][i], borrow)
	}
	return borrow != 0
}

// shortestSize returns the fewest bytes that hold x with its sign.
func shortestSize(x *vector.Int256) int {
	sign, top := signOf(x[3]), 3
	for top > 0 && x[top] == sign {
		top--
	}
	return top*wordSize + bits.Len64(x[top]^sign)/8 + 1
}

func (l *layout) isPastPrecision(x *vector.Int256) bool {
	return l.field.Type.Kind == vector.KindDecimal && !fitsDigits(x, l.field.Type.Precision)
}

// putDecimal writes a vector's slot as the shortest big-endian bytes, padded, and returns their size.
func (l *layout) putDecimal(dst, slot []byte) (int, error) {
	x := unscaledOf(slot)
	if t := &l.field.Type; l.isPastPrecision(&x) {
		return 0, errs.Limit("%v has too many digits for %v", vector.Decimal{Unscaled: x, Scale: t.Scale}, t)
	}
	var bigEndian [int256Size]byte
	for i, word := range x {
		binary.BigEndian.PutUint64(bigEndian[int256Size-wordSize*(i+1):], word)
	}
	return putPadded(dst, bigEndian[int256Size-shortestSize(&x):]), nil
}

// fromBigEndian reads up to 32 bytes of two's complement.
func fromBigEndian(b []byte) (x vector.Int256) {
	if len(b) > 0 && int8(b[0]) < 0 {
		x = vector.Int256{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
	}
	littleEndian := mem.Bytes(x[:])
	for i, c := range b {
		littleEndian[len(b)-1-i] = c
	}
	return x
}

func microsOf(millis int64) (uint64, error) {
	if millis < math.MinInt64/microsPerMilli || millis > math.MaxInt64/microsPerMilli {
		return 0, errs.Limit("a timestamp of %d milliseconds overflows as microseconds", millis)
	}
	return uint64(millis * microsPerMilli), nil
}

func widenHalf(h vector.Float16) uint32 { return math.Float32bits(h.Float32()) }

// narrowHalf undoes widenHalf, and reports whether that is exact.
func narrowHalf(single uint32) (vector.Float16, bool) {
	const rebias = 127 - 15
	h, exponent, fraction := single>>16&0x8000, single>>23&0xff, single&0x7fffff
	if exponent <= rebias { // subnormal, or zero
		h |= (fraction | 1<<23) >> (14 + rebias - exponent)
	} else {
		h |= min(exponent-rebias, 31)<<10 | fraction>>13
	}
	return vector.Float16(h), widenHalf(vector.Float16(h)) == single
}

// unfit returns the error for a value in a row that the field's type cannot hold.
func (l *layout) unfit(value any) error {
	return errs.Corrupt("%v cannot hold the UnsafeRow's %v", l.field.Type, value)
}
