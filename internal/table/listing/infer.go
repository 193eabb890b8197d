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

// An inferredType is the narrowest type in which a set of partition values print exactly as they are spelt in their paths.
// The zero value means that all were null.
type inferredType struct {
	kind     vector.Kind
	digits   int    // the most digits of any integer among the values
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

func inferType(p Pair) inferredType {
	if p.Value == nil {
		return inferredType{}
	}
	switch text := *p.Value; {
	case wholeSyntax.MatchString(text), paddedSyntax.MatchString(text) && slices.Contains(calendarKeys, strings.ToLower(p.Key)):
		return inferInteger(text)
	case fractionSyntax.MatchString(text) && printsBackAsFloat(text):
		return inferredType{kind: vector.KindFloat64}
	case spellingsOfTrue[text] != "":
		return inferredType{kind: vector.KindBool, spelling: spellingsOfTrue[text]}
	case dateSyntax.MatchString(text) && isInstant(text):
		return inferredType{kind: vector.KindDate}
	case timestampSyntax.MatchString(text) && isInstant(text):
		return inferredType{kind: vector.KindTimestamp}
	default:
		return inferredType{kind: vector.KindString}
	}
}

func inferInteger(text string) inferredType {
	digits := len(strings.TrimPrefix(text, "-"))
	switch n, err := strconv.ParseInt(text, 10, 64); {
	case err == nil && n >= math.MinInt32 && n <= math.MaxInt32:
		return inferredType{kind: vector.KindInt32, digits: digits}
	case err == nil:
		return inferredType{kind: vector.KindInt64, digits: digits}
	case digits <= maxInferredDigits:
		return inferredType{kind: vector.KindDecimal, digits: digits}
	default:
		return inferredType{kind: vector.KindString}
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

// join returns the narrowest type for the values of both.
func (f inferredType) join(g inferredType) inferredType {
	i, j := slices.Index(numberKinds, f.kind), slices.Index(numberKinds, g.kind)
	switch {
	case f == g || g == inferredType{}:
		return f
	case f == inferredType{}:
		return g
	case i >= 0 && j >= 0:
		wider := inferredType{kind: numberKinds[max(i, j)], digits: max(f.digits, g.digits)}
		if wider.kind != vector.KindFloat64 || wider.digits <= maxFloatDigits {
			return wider
		}
	}
	return inferredType{kind: vector.KindString}
}

// holds reports whether adding p's value to the column would leave its type unchanged.
func (f inferredType) holds(p Pair) bool {
	joined := f.join(inferType(p))
	return f == inferredType{} || joined.kind == f.kind && (f.kind != vector.KindDecimal || joined.digits == f.digits)
}

func (f inferredType) vectorType() vector.Type {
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
