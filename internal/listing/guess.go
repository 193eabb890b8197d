package listing

import (
	"regexp"
	"strconv"
	"time"

	"github.com/parqvec/parqvec/internal/civil"
	"github.com/parqvec/parqvec/vector"
)

// A guess is the narrowest type for some partition values. Its zero value stands for nulls alone.
type guess struct {
	kind   vector.Kind
	digits int // of a whole number: the precision that it asks of a decimal
}

const maxGuessedDigits = 38

var (
	dateSyntax      = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	timestampSyntax = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d)?$`)
)

// guessType takes a value that is still escaped: only a timestamp may have escapes, for its colons.
func guessType(raw string) guess {
	if n, err := strconv.ParseInt(raw, 10, 64); err == nil {
		if n == int64(int32(n)) {
			return guess{vector.KindInt32, 10}
		}
		return guess{vector.KindInt64, 20}
	}
	if n, ok := parseNumber(raw); ok && n.scale <= 0 && n.precision() <= maxGuessedDigits {
		return guess{vector.KindDecimal, n.precision()}
	}
	if _, ok := parseFloat(raw, 64); ok {
		return guess{kind: vector.KindFloat64}
	}
	switch {
	case isInstant(raw, dateSyntax):
		return guess{kind: vector.KindDate}
	case isInstant(unescape(raw), timestampSyntax):
		return guess{kind: vector.KindTimestamp}
	}
	return guess{kind: vector.KindString}
}

func isInstant(text string, syntax *regexp.Regexp) bool {
	if !syntax.MatchString(text) {
		return false
	}
	_, err := civil.ParseInstant(text)
	return err == nil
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
