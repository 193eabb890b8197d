package structs

import (
	"math"
	"reflect"
	"strconv"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

var decimalType = reflect.TypeFor[vector.Decimal]()

func bindDecimal(s *site) (filler, error) {
	decimalAt := func(src *column.Data, slot int) vector.Decimal {
		return vector.Decimal{Unscaled: unscaledAt(src, slot), Scale: s.column.Scale}
	}
	switch t := s.goType; {
	case mem.CanView[vector.Decimal](t):
		return typedFiller(s, func(src *column.Data, slot int) (vector.Decimal, error) { return decimalAt(src, slot), nil }), nil
	case unmarshalsText(t) && (!isInteger(t) || s.tag.logical.name == ""), t.Kind() == reflect.String:
		return fromText(s, func(src *column.Data, slot int) string { return decimalAt(src, slot).String() }), nil
	case t.Kind() == reflect.Float64:
		return typedFiller(s, func(src *column.Data, slot int) (float64, error) { return nearestFloat(decimalAt(src, slot)), nil }), nil
	case isInteger(t) || isBytes(t):
		return bindUnscaled(s)
	default:
		return nil, nil
	}
}

func unscaledAt(src *column.Data, slot int) (x vector.Int256) {
	for n := copy(x[:], mem.Cast[uint64](src.Slot(slot))); n < len(x); n++ {
		x[n] = uint64(int64(x[n-1]) >> 63)
	}
	return x
}

func nearestFloat(d vector.Decimal) float64 {
	// A division rounds correctly if a float64 holds both its operands.
	const maxExactInteger, maxExactPower = 1 << 53, 22
	n := int64(d.Unscaled[0])
	sign := uint64(n >> 63)
	if d.Unscaled == (vector.Int256{uint64(n), sign, sign, sign}) && -maxExactInteger <= n && n <= maxExactInteger && d.Scale <= maxExactPower {
		return float64(n) / math.Pow10(d.Scale)
	}
	nearest, _ := d.Rat().Float64()
	return nearest
}

// bindUnscaled fills a field with the unscaled value, if its tag states the column's scale.
// The tag's precision is ignored, since each value is checked for overflow.
func bindUnscaled(s *site) (filler, error) {
	want, got := logical{"decimal", []string{strconv.Itoa(s.column.Scale), strconv.Itoa(s.column.Precision)}}, s.tag.logical
	switch {
	case got.name != want.name || got.arg(0) != want.arg(0):
		return nil, s.needsOption(want)
	case isBytes(s.goType):
		return reflectFiller(s, setBigEndian), nil
	case s.column.Width() == mem.SizeOf[int64]():
		return fromIntegers[int64](s), nil
	default:
		return reflectFiller(s, setWideInteger), nil
	}
}

func (s *site) needsOption(want logical) error {
	return s.unfit("for the stored number it needs the tag option %v", want)
}

func setWideInteger(dst reflect.Value, src *column.Data, slot int) error {
	switch n := unscaledAt(src, slot).Big(); {
	case dst.CanInt() && n.IsInt64() && !dst.OverflowInt(n.Int64()):
		dst.SetInt(n.Int64())
	case dst.CanUint() && n.IsUint64() && !dst.OverflowUint(n.Uint64()):
		dst.SetUint(n.Uint64())
	default:
		return errUnfit
	}
	return nil
}

// setBigEndian writes the number as Parquet stores it in bytes: in two's complement, the highest byte first.
func setBigEndian(dst reflect.Value, src *column.Data, slot int) error {
	n := unscaledAt(src, slot).Big()
	negative := n.Sign() < 0
	if negative {
		n.Not(n)
	}
	size := n.BitLen()/8 + 1
	if dst.Kind() == reflect.Slice {
		dst.SetBytes(make([]byte, size))
	}
	if dst.Len() < size {
		return errUnfit
	}
	if out := n.FillBytes(dst.Bytes()); negative {
		for i := range out {
			out[i] = ^out[i]
		}
	}
	return nil
}
