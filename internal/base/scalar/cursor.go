package scalar

import (
	"math"
	"strconv"
	"strings"
)

// A cursor reads text from left to right. It remembers any failure, so a parser checks only once, with done. It
// replaces package regexp, which would add much to every program's size and start-up time.
type cursor struct {
	rest   string
	failed bool
}

// unbounded is the maximum to pass for any number of digits.
const unbounded = math.MaxInt

// done reports whether all of the text was read without a failure.
func (c *cursor) done() bool { return !c.failed && c.rest == "" }

// require fails unless ok.
func (c *cursor) require(ok bool) { c.failed = c.failed || !ok }

// accept skips prefix, if it comes next.
func (c *cursor) accept(prefix string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, prefix)
	return found
}

func (c *cursor) expect(prefix string) { c.require(c.accept(prefix)) }

// sign reads a + or a -, if one comes next.
func (c *cursor) sign() string {
	for _, sign := range [...]string{"+", "-"} {
		if c.accept(sign) {
			return sign
		}
	}
	return ""
}

// digits reads up to most ASCII digits, and fails if there are fewer than least.
func (c *cursor) digits(least, most int) (digits string) {
	n := 0
	for n < min(most, len(c.rest)) && '0' <= c.rest[n] && c.rest[n] <= '9' {
		n++
	}
	c.require(n >= least)
	digits, c.rest = c.rest[:n], c.rest[n:]
	return digits
}

// integer is like digits, but returns their value, or 0 for none. most must be at most 9.
func (c *cursor) integer(least, most int) int {
	n, _ := strconv.Atoi(c.digits(least, most))
	return n
}

// CutDigits splits text after the ASCII digits at its start, of which there may be none.
func CutDigits(text string) (digits, rest string) {
	c := cursor{rest: text}
	digits = c.digits(0, unbounded)
	return digits, c.rest
}
