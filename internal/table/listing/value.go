package listing

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"regexp"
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
		value, ok := parseFloat(text, 32)
		return float32(value), ok
	},
	vector.KindTime: func(text string, t *vector.Type) (any, bool) {
		clock, err := scalar.ParseClock(text)
		return clock, err == nil && clock.Truncate(t.Unit) == clock
	},
	vector.KindFloat64:     func(text string, _ *vector.Type) (any, bool) { return parseFloat(text, 64) },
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

var (
	// floatSyntax takes the spellings of Java, Rust and C.
	floatSyntax  = regexp.MustCompile(`^[+-]?(?:((?i:nan))|(?i:inf(?:inity)?)|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?([dDfF]?))$`)
	numberSyntax = regexp.MustCompile(`^([+-]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,4}))?$`)
	uuidSyntax   = regexp.MustCompile(`^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
)

func parseFloat(text string, bitSize int) (float64, bool) {
	m := floatSyntax.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	if m[1] != "" {
		return math.NaN(), true
	}
	value, err := strconv.ParseFloat(strings.TrimSuffix(text, m[2]), bitSize)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}

// A number is sign digits / 10^scale, as it was written: 1.50 has scale 2, and 1e3 has -3.
type number struct {
	sign   string
	digits string // with no leading zero, so empty for 0
	scale  int
}

func parseNumber(text string) (number, bool) {
	m := numberSyntax.FindStringSubmatch(text)
	if m == nil || m[2]+m[3] == "" {
		return number{}, false
	}
	exponent, _ := strconv.Atoi(m[4]) // 0 if there is none
	return number{m[1], strings.TrimLeft(m[2]+m[3], "0"), len(m[3]) - exponent}, true
}

// precision counts the digits of a whole number.
func (n number) precision() int {
	if n.digits == "" {
		return 1
	}
	return len(n.digits) - n.scale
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
	days := day.Unix() / (24 * 60 * 60)
	return day, err == nil && scalar.IsMidnight(day) && days == int64(int32(days))
}

func parseTimestamp(text string, t *vector.Type) (any, bool) {
	instant, err := scalar.ParseInstant(text)
	var back time.Time // differs after an overflow or a lost fraction
	switch {
	case t.Unit == time.Millisecond:
		back = time.UnixMilli(instant.UnixMilli())
	case t.HasNanos:
		back = time.UnixMicro(instant.UnixMicro()).Add(time.Duration(instant.Nanosecond()) % time.Microsecond)
	case t.Unit == time.Microsecond:
		back = time.UnixMicro(instant.UnixMicro())
	default:
		back = time.Unix(0, instant.UnixNano())
	}
	return instant, err == nil && back.Equal(instant)
}

func parseUUID(text string, _ *vector.Type) (any, bool) {
	if !uuidSyntax.MatchString(text) {
		return nil, false
	}
	id, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	return [16]byte(id), err == nil
}
