package listing

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/vector"
)

// ParseValue reads a partition value as a value of type t, in the form of
// [vector.Vector.Value]. Only floats are rounded: any other value that t cannot hold is an error.
func ParseValue(text *string, t *vector.Type) (any, error) {
	if text == nil {
		return nil, nil
	}
	parse := parsers[t.Kind]
	if parse == nil {
		return nil, unsupportedType(t)
	}
	value, ok := parse(*text, t)
	if !ok {
		return nil, fmt.Errorf("the partition value %q is no %v", *text, *t)
	}
	return value, nil
}

func unsupportedType(t *vector.Type) error {
	return errs.Unsupported("a partition column of type %v", *t)
}

var parsers = map[vector.Kind]func(text string, t *vector.Type) (any, bool){
	vector.KindInt8:      parseSigned[int8],
	vector.KindInt16:     parseSigned[int16],
	vector.KindInt32:     parseSigned[int32],
	vector.KindInt64:     parseSigned[int64],
	vector.KindUint8:     parseUnsigned[uint8],
	vector.KindUint16:    parseUnsigned[uint16],
	vector.KindUint32:    parseUnsigned[uint32],
	vector.KindUint64:    parseUnsigned[uint64],
	vector.KindDecimal:   parseDecimal,
	vector.KindDate:      parseDate,
	vector.KindTimestamp: parseTimestamp,
	vector.KindUUID:      parseUUID,

	vector.KindBool: func(text string, _ *vector.Type) (any, bool) {
		value, err := strconv.ParseBool(strings.ToLower(text))
		return value, err == nil
	},
	vector.KindFloat32: func(text string, _ *vector.Type) (any, bool) {
		value, ok := scalar.ParseFloat(text, 32)
		return float32(value), ok
	},
	vector.KindTime: func(text string, t *vector.Type) (any, bool) {
		clock, err := scalar.ParseClock(text)
		return clock, err == nil && clock.Truncate(t.Unit) == clock
	},
	vector.KindFloat64:     func(text string, _ *vector.Type) (any, bool) { return scalar.ParseFloat(text, 64) },
	vector.KindString:      func(text string, _ *vector.Type) (any, bool) { return text, true },
	vector.KindBinary:      func(text string, _ *vector.Type) (any, bool) { return []byte(text), true },
	vector.KindFixedBinary: func(text string, t *vector.Type) (any, bool) { return []byte(text), len(text) == t.Size },
}

func parseSigned[T int8 | int16 | int32 | int64](text string, t *vector.Type) (any, bool) {
	n, err := strconv.ParseInt(text, 10, 8*t.Width())
	return T(n), err == nil
}

func parseUnsigned[T uint8 | uint16 | uint32 | uint64](text string, t *vector.Type) (any, bool) {
	n, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, 8*t.Width())
	return T(n), err == nil
}

// A number is sign digits / 10^scale, as it was written: 1.50 has scale 2, and 1e3 has -3.
type number struct {
	sign   string
	digits string // with no leading zero, so empty for 0
	scale  int
}

// maxExponentDigits bounds the zeros that a short text can stand for.
const maxExponentDigits = 4

func parseNumber(text string) (number, bool) {
	n, ok := scalar.ParseNumber(text)
	if !ok || len(n.Exponent) > maxExponentDigits {
		return number{}, false
	}
	exponent, _ := strconv.Atoi(n.ExponentSign + n.Exponent) // 0 if there is none
	return number{n.Sign, strings.TrimLeft(n.Whole+n.Fraction, "0"), len(n.Fraction) - exponent}, true
}

func parseDecimal(text string, t *vector.Type) (any, bool) {
	n, ok := parseNumber(text)
	if !ok {
		return nil, false
	}
	unscaled := ""
	if n.digits != "" {
		surplus := strings.Repeat("0", max(0, n.scale-t.Scale))
		unscaled, ok = strings.CutSuffix(n.digits+strings.Repeat("0", max(0, t.Scale-n.scale)), surplus)
	}
	value, err := vector.ParseDecimal(n.sign + "0" + unscaled)
	value.Scale = t.Scale
	return value, ok && err == nil && len(unscaled) <= t.Precision
}

func parseDate(text string, _ *vector.Type) (any, bool) {
	day, err := scalar.ParseInstant(text)
	days, ok := scalar.TicksOf(day, scalar.Day)
	return day, err == nil && ok && days == int64(int32(days))
}

func parseTimestamp(text string, t *vector.Type) (any, bool) {
	instant, err := scalar.ParseInstant(text)
	inTicks := instant
	if t.HasNanos {
		inTicks = instant.Truncate(time.Microsecond)
	}
	_, ok := scalar.TicksOf(inTicks, t.Unit)
	return instant, err == nil && ok
}

func parseUUID(text string, _ *vector.Type) (any, bool) {
	id, err := scalar.ParseUUID(text)
	return id, err == nil
}
