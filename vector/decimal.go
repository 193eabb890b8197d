package vector

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"strings"
)

// Int128 is a two's complement integer, least significant word first.
type Int128 [2]uint64

// Int256 is a two's complement integer, least significant word first.
type Int256 [4]uint64

// Big returns the integer as a new big.Int.
func (x Int128) Big() *big.Int { return x.widen().Big() }

// Big returns the integer as a new big.Int.
func (x Int256) Big() *big.Int {
	// The complement of a negative number is its magnitude less one.
	sign := signWord(x[3])
	var bytes [32]byte
	for i, word := range x {
		binary.BigEndian.PutUint64(bytes[24-8*i:], word^sign)
	}
	n := new(big.Int).SetBytes(bytes[:])
	if sign != 0 {
		n.Not(n)
	}
	return n
}

func (x Int128) widen() Int256 { return Int256{x[0], x[1], signWord(x[1]), signWord(x[1])} }

func int128Of(x int64) Int128 { return Int128{uint64(x), signWord(uint64(x))} }

// int256Of needs an n of fewer than 256 bits.
func int256Of(n *big.Int) (x Int256) {
	var sign uint64
	if n.Sign() < 0 {
		n, sign = new(big.Int).Not(n), ^sign
	}
	bytes := n.FillBytes(make([]byte, 32))
	for i := range x {
		x[i] = binary.BigEndian.Uint64(bytes[24-8*i:]) ^ sign
	}
	return x
}

func signWord(top uint64) uint64 { return uint64(int64(top) >> 63) }

// A Decimal is the exact number Unscaled / 10^Scale.
type Decimal struct {
	Unscaled Int256
	Scale    int
}

// NewDecimal returns unscaled / 10^scale, as for a sum of the values of a decimal vector.
func NewDecimal(unscaled int64, scale int) Decimal { return Decimal{int128Of(unscaled).widen(), scale} }

// ParseDecimal reads a number of up to 76 digits, such as "-12.30". Its scale
// is the number of digits after the point.
func ParseDecimal(text string) (Decimal, error) {
	whole, fraction, _ := strings.Cut(text, ".")
	n, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok || strings.ContainsAny(fraction, "+-") || len(fraction) > maxDigits256 || n.CmpAbs(pow10(maxDigits256)) >= 0 {
		return Decimal{}, fmt.Errorf("%q is not a decimal of up to %d digits", text, maxDigits256)
	}
	return Decimal{int256Of(n), len(fraction)}, nil
}

// Rat returns the number as a new big.Rat.
func (d Decimal) Rat() *big.Rat {
	n := d.Unscaled.Big()
	return new(big.Rat).SetFrac(n.Mul(n, pow10(max(0, -d.Scale))), pow10(max(0, d.Scale)))
}

// String prints the number with Scale digits after the point.
func (d Decimal) String() string { return d.Rat().FloatString(max(0, d.Scale)) }

// Float64 returns the nearest float.
func (d Decimal) Float64() float64 {
	x, _ := d.Rat().Float64()
	return x
}

// MarshalJSON writes an exact number.
func (d Decimal) MarshalJSON() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalJSON takes what [ParseDecimal] does, as a number or a string. A null changes nothing.
func (d *Decimal) UnmarshalJSON(data []byte) (err error) {
	if text := string(data); text != "null" {
		*d, err = ParseDecimal(strings.Trim(text, `"`))
	}
	return err
}

// unscaledAs returns d in units of t's last digit, if t holds it exactly.
func (d Decimal) unscaledAs(t *Type) (Int256, bool) {
	r := d.Rat()
	r.Mul(r, new(big.Rat).SetInt(pow10(t.Scale)))
	if !r.IsInt() || r.Num().CmpAbs(pow10(t.Precision)) >= 0 {
		return Int256{}, false
	}
	return int256Of(r.Num()), true
}

func pow10(n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}
