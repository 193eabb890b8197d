package spark

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/vector"
)

// A guess is the type that Spark infers for a set of partition values. The zero value means that all were null.
type guess struct {
	kind   vector.Kind
	digits int // the decimal precision that an integer needs
}

var (
	decimalSyntax   = regexp.MustCompile(`^[+-]?\d*(?:\.(\d*))?(?:[eE]([+-]?\d{1,4}))?$`)
	javaFloatSyntax = regexp.MustCompile(`^[+-]?(?:NaN|Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?[dDfF]?)$`)
	dateSyntax      = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	timestampSyntax = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?$`)
)

// guessType infers the type from the escaped value. Only a timestamp may have escapes, for its colons.
func guessType(p listing.Pair) guess {
	if p.Value == nil {
		return guess{}
	}
	parse := func(text string, g guess) (any, bool) {
		value, err := listing.ParseValue(&text, new(g.vectorType()))
		return value, err == nil
	}
	for _, g := range []guess{{vector.KindInt32, 10}, {vector.KindInt64, 20}} {
		if _, ok := parse(p.Escaped, g); ok {
			return g
		}
	}
	if m := decimalSyntax.FindStringSubmatch(p.Escaped); m != nil {
		exponent, _ := strconv.Atoi(m[2]) // 0 if there is none
		if value, ok := parse(p.Escaped, guess{vector.KindDecimal, maxDigits}); ok && len(m[1]) <= exponent {
			return guess{vector.KindDecimal, len(strings.TrimPrefix(value.(vector.Decimal).String(), "-"))}
		}
	}
	fits := func(text string, kind vector.Kind) bool {
		_, ok := parse(text, guess{kind: kind})
		return ok
	}
	switch {
	case javaFloatSyntax.MatchString(p.Escaped):
		return guess{kind: vector.KindFloat64}
	case dateSyntax.MatchString(p.Escaped) && fits(p.Escaped, vector.KindDate):
		return guess{kind: vector.KindDate}
	case timestampSyntax.MatchString(*p.Value) && fits(*p.Value, vector.KindTimestamp):
		return guess{kind: vector.KindTimestamp}
	default:
		return guess{kind: vector.KindString}
	}
}

// widenings holds the pairs of kinds in which the second loses nothing of the first.
var widenings = map[[2]vector.Kind]bool{
	{vector.KindInt32, vector.KindInt64}:    true,
	{vector.KindInt32, vector.KindDecimal}:  true,
	{vector.KindInt64, vector.KindDecimal}:  true,
	{vector.KindInt32, vector.KindFloat64}:  true,
	{vector.KindDate, vector.KindTimestamp}: true,
}

func (g guess) fitsKind(kind vector.Kind) bool {
	return g.kind == 0 || g.kind == kind || widenings[[2]vector.Kind{g.kind, kind}]
}

// mayBeTime reports whether a more lenient parser of dates and timestamps could infer another type.
func (g guess) mayBeTime() bool {
	return g.kind == vector.KindString || g.kind == vector.KindDate || g.kind == vector.KindTimestamp
}

// join returns the narrowest type for the values of both.
func (g guess) join(h guess) guess {
	if !g.fitsKind(h.kind) {
		g, h = h, g
	}
	if !g.fitsKind(h.kind) {
		return guess{kind: vector.KindString}
	}
	if h.kind == vector.KindDecimal {
		h.digits = max(g.digits, h.digits)
	}
	return h
}

func (g guess) vectorType() vector.Type {
	//exhaustive:ignore the other kinds that are guessed have no parameters
	switch g.kind {
	case 0:
		return vector.Type{Kind: vector.KindString}
	case vector.KindDecimal:
		return vector.Type{Kind: g.kind, Precision: g.digits}
	case vector.KindTimestamp:
		return vector.Type{Kind: g.kind, Unit: time.Microsecond, UTC: true}
	}
	return vector.Type{Kind: g.kind}
}
