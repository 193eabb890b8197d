package scalar

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// A Number is the parts of a number in decimal notation, as they were written: -12.50e+3.
type Number struct {
	Sign            string // "", "+" or "-"
	Whole, Fraction string // digits; one of the two may be empty
	// The exponent's sign and digits. Both are empty if there is none.
	ExponentSign, Exponent string
}

// ParseNumber reads a number such as 12, -.5 or 1.e-3, with no space around it.
func ParseNumber(text string) (n Number, ok bool) {
	c := cursor{rest: text}
	n.Sign, n.Whole = c.sign(), c.digits(0, unbounded)
	if c.accept(".") {
		n.Fraction = c.digits(0, unbounded)
	}
	c.require(n.Whole != "" || n.Fraction != "")
	if c.accept("e") || c.accept("E") {
		n.ExponentSign, n.Exponent = c.sign(), c.digits(1, unbounded)
	}
	return n, c.done()
}

// ParseFloat reads a float as Java, Rust and C print it: a number, perhaps with a d or an f
// after it, or NaN, Inf or Infinity in any case. One past the type's range is an infinity.
func ParseFloat(text string, bitSize int) (float64, bool) {
	c := cursor{rest: text}
	c.sign()
	switch {
	case strings.EqualFold(c.rest, "nan"):
		return math.NaN(), true
	case strings.EqualFold(c.rest, "inf"), strings.EqualFold(c.rest, "infinity"):
	default:
		if strings.ContainsAny(text[max(0, len(text)-1):], "dDfF") {
			text = text[:len(text)-1]
		}
		if _, ok := ParseNumber(text); !ok {
			return 0, false
		}
	}
	x, err := strconv.ParseFloat(text, bitSize)
	return x, err == nil || errors.Is(err, strconv.ErrRange)
}
