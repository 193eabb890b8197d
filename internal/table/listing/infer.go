package listing

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/base/jsonform"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/vector"
)

// A form is the narrowest type that prints some partition values back as they are
// spelt. Its zero value stands for nulls alone.
type form struct {
	kind     vector.Kind
	digits   int    // the most that a whole number has
	spelling string // how a boolean spells true
}

const (
	maxInferredDigits = 38
	// maxFloatDigits is the most digits with which every whole number is exact as a float64.
	maxFloatDigits = 15
)

var (
	wholeSyntax    = regexp.MustCompile(`^(?:0|-?[1-9]\d*)$`)
	paddedSyntax   = regexp.MustCompile(`^\d{2,3}$`)
	fractionSyntax = regexp.MustCompile(`^-?\d+\.\d+$`)
	dateSyntax     = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
	// Spark trims the zeros of a fraction, but its older versions leave one.
	timestampSyntax = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.0|\.\d{0,5}[1-9])?$`)

	// calendarKeys are padded with zeros so that they sort, not because the zeros mean something.
	calendarKeys = []string{"month", "week", "day", "hour", "minute", "second"}

	spellingsOfTrue = map[string]string{
		"true": "true", "false": "true", "True": "True", "False": "True", "TRUE": "TRUE", "FALSE": "TRUE",
	}
)

func formOf(p Pair) form {
	if p.Value == nil {
		return form{}
	}
	switch text := *p.Value; {
	case wholeSyntax.MatchString(text), paddedSyntax.MatchString(text) && slices.Contains(calendarKeys, strings.ToLower(p.Key)):
		return wholeForm(text)
	case fractionSyntax.MatchString(text) && printsBackAsFloat(text):
		return form{kind: vector.KindFloat64}
	case spellingsOfTrue[text] != "":
		return form{kind: vector.KindBool, spelling: spellingsOfTrue[text]}
	case dateSyntax.MatchString(text) && isInstant(text):
		return form{kind: vector.KindDate}
	case timestampSyntax.MatchString(text) && isInstant(text):
		return form{kind: vector.KindTimestamp}
	default:
		return form{kind: vector.KindString}
	}
}

func wholeForm(text string) form {
	digits := len(strings.TrimPrefix(text, "-"))
	switch n, err := strconv.ParseInt(text, 10, 64); {
	case err == nil && n >= math.MinInt32 && n <= math.MaxInt32:
		return form{kind: vector.KindInt32, digits: digits}
	case err == nil:
		return form{kind: vector.KindInt64, digits: digits}
	case digits <= maxInferredDigits:
		return form{kind: vector.KindDecimal, digits: digits}
	default:
		return form{kind: vector.KindString}
	}
}

func printsBackAsFloat(text string) bool {
	x, err := strconv.ParseFloat(text, 64)
	return err == nil && string(jsonform.AppendFloat(nil, x, 64)) == text
}

func isInstant(text string) bool {
	_, err := scalar.ParseInstant(text)
	return err == nil
}

// numberKinds are in the order in which they widen.
var numberKinds = []vector.Kind{vector.KindInt32, vector.KindInt64, vector.KindDecimal, vector.KindFloat64}

// join returns the form of the values of both.
func (f form) join(g form) form {
	i, j := slices.Index(numberKinds, f.kind), slices.Index(numberKinds, g.kind)
	switch {
	case f == g || g == form{}:
		return f
	case f == form{}:
		return g
	case i >= 0 && j >= 0:
		wider := form{kind: numberKinds[max(i, j)], digits: max(f.digits, g.digits)}
		if wider.kind != vector.KindFloat64 || wider.digits <= maxFloatDigits {
			return wider
		}
	}
	return form{kind: vector.KindString}
}

// holds reports whether the type of f is also that of a column with p's value in it.
func (f form) holds(p Pair) bool {
	joined := f.join(formOf(p))
	return f == form{} || joined.kind == f.kind && (f.kind != vector.KindDecimal || joined.digits == f.digits)
}

func (f form) vectorType() vector.Type {
	//exhaustive:ignore the other kinds that are inferred have no parameters
	switch f.kind {
	case 0:
		return vector.Type{Kind: vector.KindString}
	case vector.KindDecimal:
		return vector.Type{Kind: f.kind, Precision: f.digits}
	case vector.KindTimestamp:
		return vector.Type{Kind: f.kind, Unit: time.Microsecond, UTC: true}
	default:
		return vector.Type{Kind: f.kind}
	}
}
