package colread

import (
	"encoding/binary"
	"math/big"
	"slices"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// A converter turns the n stored values in src into the n that fill dst.
type converter func(dst, src []byte, n int) error

func (c converter) apply(dst, src []byte, n int) error {
	if c == nil || n == 0 {
		copy(dst, src)
		return nil
	}
	return c(dst, src, n)
}

// converterOf returns nil if a leaf's values are stored as a vector holds them.
func converterOf(leaf *schema.Node) converter {
	convert := converterFor(leaf.Element.Type, schema.StoredWidth(leaf.Element), &leaf.Field.Type)
	if schema.IsTooWide(leaf) {
		return convert.checkingDigits(&leaf.Element.Logical)
	}
	return convert
}

func converterFor(physical format.Type, storedWidth int, t *vector.Type) converter {
	switch width := t.Width(); {
	case physical == format.Int96:
		return fromInt96
	case physical == format.ByteArray, physical == format.FixedLenByteArray && t.Kind == vector.KindDecimal:
		return fromBigEndian
	case width == storedWidth:
		return nil
	case width == 1:
		return narrow[int8]
	case width == 2:
		return narrow[int16]
	case width == 8:
		return widen32
	default:
		return widenAny
	}
}

func fromInt96(dst, src []byte, _ int) error {
	kernel.Int96Micros(mem.Cast[int64](dst), src)
	return nil
}

// checkingDigits returns a converter that refuses the decimals which a vector cannot hold.
func (c converter) checkingDigits(stated *format.Logical) converter {
	bound := new(big.Int).Exp(big.NewInt(10), big.NewInt(schema.MaxDigits), nil)
	isTooLong := func(x vector.Int256) bool {
		const surelyShort = 1 << 60 // as the top word: 2^252 is below the bound
		return (int64(x[3]) >= surelyShort || int64(x[3]) < -surelyShort) && x.Big().CmpAbs(bound) >= 0
	}
	return func(dst, src []byte, n int) error {
		if stated.Scale < 0 {
			return errs.Unsupported("a decimal with the negative scale %d cannot be read: select the other columns", stated.Scale)
		}
		if stated.Scale > schema.MaxDigits || c(dst, src, n) != nil || slices.ContainsFunc(mem.Cast[vector.Int256](dst), isTooLong) {
			return errs.Unsupported("a value of decimal(%d,%d) has more than the %d digits that can be read: select the other columns",
				stated.Precision, stated.Scale, schema.MaxDigits)
		}
		return nil
	}
}

// narrow keeps the low bits, so an unsigned value may be stored with or without its sign extended.
func narrow[T int8 | int16](dst, src []byte, _ int) error {
	kernel.Narrow(mem.Cast[T](dst), mem.Cast[int32](src))
	return nil
}

func widen32(dst, src []byte, _ int) error {
	kernel.Widen(mem.Cast[int64](dst), mem.Cast[int32](src))
	return nil
}

// widenAny sign-extends decimals whose stated precision needs a wider type than their stored integers.
func widenAny(dst, src []byte, n int) error {
	from, to := len(src)/n, len(dst)/n
	for i := range n {
		value := dst[i*to:][:to]
		copy(value, src[i*from:][:from])
		for j := from; j < to; j++ {
			value[j] = byte(int8(value[from-1]) >> 7)
		}
	}
	return nil
}

// fromBigEndian converts decimals in two's complement, of any stored length.
func fromBigEndian(dst, src []byte, n int) error {
	from, words := len(src)/n, mem.Cast[int64](dst)
	if len(words) == n && from >= 1 && from <= 8 {
		kernel.BigEndian64(words, src, from)
		return nil
	}
	to := len(words) / n
	for i := range n {
		if value := src[i*from:][:from]; !putBigEndian(words[i*to:][:to], value) {
			return errs.Corrupt("the decimal %#.40x has more digits than its column's precision", value)
		}
	}
	return nil
}

// putBigEndian fills words, least significant first, and reports whether the value fits.
func putBigEndian(words []int64, value []byte) bool {
	var sign int64
	if len(value) > 0 {
		sign = int64(int8(value[0])) >> 63
	}
	for i := range words {
		if len(value) >= 8 {
			words[i] = int64(binary.BigEndian.Uint64(value[len(value)-8:]))
			value = value[:len(value)-8]
			continue
		}
		word := sign
		for _, b := range value {
			word = word<<8 | int64(b)
		}
		words[i], value = word, nil
	}
	for _, excess := range value {
		if excess != byte(sign) {
			return false
		}
	}
	return words[len(words)-1]>>63 == sign
}
