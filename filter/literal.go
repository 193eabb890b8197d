package filter

import (
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// A Number is an exact number in decimal notation, such as "-12.5" or "1e-3".
// It has at most 1,000 characters, and an exponent of at most three digits.
type Number string

// A Double is a float64 that is never rounded to the width of its column, like the literal
// DOUBLE '0.7'. It equals a float32 only if that has exactly the same value.
type Double float64

// A Duration is a length of time, as in DURATION 'PT90S'. Unlike a time.Duration,
// it never stands for a time of day.
type Duration time.Duration

func checkNumber(text string) (any, error) {
	switch n, ok := scalar.ParseNumber(text); {
	case !ok:
		return nil, fmt.Errorf("%.40q is not a number", text)
	case len(text) > tree.MaxNumberLength || len(n.Exponent) > 3:
		return nil, errs.Limit("the number %.40q is past the limit of %d characters and 3 digits of exponent", text, tree.MaxNumberLength)
	default:
		return Number(text), nil
	}
}

const maxYear = 999_999_999

// literalOf returns a caller's value in one of the forms of Predicate.Values.
func literalOf(value any) (any, error) {
	switch value := value.(type) {
	case nil:
		return nil, nil
	case Number:
		return checkNumber(string(value))
	case Double, Duration:
		return value, nil
	case vector.Decimal:
		return checkNumber(value.String())
	case big.Int:
		return checkNumber(value.String())
	case vector.Float16:
		return value.Float32(), nil
	case time.Time:
		if year := value.UTC().Year(); year < -maxYear || year > maxYear {
			return nil, fmt.Errorf("the year %d is out of range", year)
		}
		return value.UTC(), nil
	case time.Duration:
		if value < 0 || value >= scalar.Day {
			return Duration(value), nil
		}
		return value, nil
	}
	switch v := reflect.ValueOf(value); {
	case v.CanInt():
		return Number(strconv.FormatInt(v.Int(), 10)), nil
	case v.CanUint():
		return Number(strconv.FormatUint(v.Uint(), 10)), nil
	case v.Kind() == reflect.Float32:
		return float32(v.Float()), nil
	case v.Kind() == reflect.Float64:
		return v.Float(), nil
	case v.Kind() == reflect.Bool:
		return v.Bool(), nil
	case v.Kind() == reflect.String:
		return v.String(), nil
	case (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && v.Type().Elem() == reflect.TypeFor[byte]():
		bytes := make([]byte, v.Len())
		reflect.Copy(reflect.ValueOf(bytes), v)
		return bytes, nil
	case v.Kind() == reflect.Pointer && v.IsNil():
		return nil, nil
	case v.Kind() == reflect.Pointer:
		return literalOf(v.Elem().Interface())
	default:
		return nil, fmt.Errorf("a %T cannot be a value in a filter", value)
	}
}

// spread replaces each slice or array, other than of bytes, by its elements.
func spread(values []any) (flat []any) {
	for _, value := range values {
		v := reflect.ValueOf(value)
		if v.Kind() != reflect.Slice && v.Kind() != reflect.Array || v.Type().Elem() == reflect.TypeFor[byte]() {
			flat = append(flat, value)
			continue
		}
		for _, element := range v.Seq2() {
			flat = append(flat, element.Interface())
		}
	}
	return flat
}

// typedLiterals reads the literals that are a word and a quoted text. JSON uses the same pairs.
var typedLiterals = map[string]func(text string) (any, error){
	"X": func(text string) (any, error) {
		bytes, err := hex.DecodeString(text)
		if err != nil {
			return nil, fmt.Errorf("%.40q is not pairs of hexadecimal digits", text)
		}
		return bytes, nil
	},
	"DATE": func(text string) (any, error) {
		day, err := scalar.ParseInstant(text)
		if err == nil && !scalar.IsMidnight(day) {
			err = fmt.Errorf("%q has a time of day: make it a TIMESTAMP", text)
		}
		return day, err
	},
	"TIMESTAMP": func(text string) (any, error) {
		instant, err := scalar.ParseInstant(text)
		if err != nil {
			return nil, err
		}
		return literalOf(instant)
	},
	"TIME": func(text string) (any, error) { return scalar.ParseClock(text) },
	"DURATION": func(text string) (any, error) {
		length, err := scalar.ParseDuration(text)
		return Duration(length), err
	},
	"APPROX": func(text string) (any, error) { return strconv.ParseFloat(text, 64) },
	"DOUBLE": func(text string) (any, error) {
		x, err := strconv.ParseFloat(text, 64)
		return Double(x), err
	},
	"FLOAT": func(text string) (any, error) {
		x, err := strconv.ParseFloat(text, 32)
		return float32(x), err
	},
}

// typedText is the inverse of typedLiterals. The word is "" for other literals.
func typedText(literal any) (word, text string) {
	switch literal := literal.(type) {
	case []byte:
		return "X", hex.EncodeToString(literal)
	case time.Time:
		if scalar.IsMidnight(literal) {
			return "DATE", scalar.FormatDate(literal)
		}
		return "TIMESTAMP", scalar.FormatInstant(literal)
	case time.Duration:
		return "TIME", scalar.FormatClock(literal)
	case float32:
		return "FLOAT", strconv.FormatFloat(float64(literal), 'g', -1, 32)
	case float64:
		return "APPROX", strconv.FormatFloat(literal, 'g', -1, 64)
	case Double:
		return "DOUBLE", strconv.FormatFloat(float64(literal), 'g', -1, 64)
	case Duration:
		return "DURATION", scalar.FormatDuration(time.Duration(literal))
	default:
		return "", ""
	}
}

// comparesAlike reports whether x and its shortest text compare the same against
// every type of column. They may differ against integers if x is large, and against
// float32 if x lies halfway between two float32 values.
func comparesAlike(x float64, text string) bool {
	narrow, _ := strconv.ParseFloat(text, 32)
	return math.Abs(x) < 1<<53 && float32(narrow) == float32(x)
}

func literalText(literal any) string {
	switch literal := literal.(type) {
	case nil:
		return "NULL"
	case bool:
		return strings.ToUpper(strconv.FormatBool(literal))
	case Number:
		return string(literal)
	case string:
		return "'" + strings.ReplaceAll(literal, "'", "''") + "'"
	case float64:
		if math.IsNaN(literal) || math.IsInf(literal, 0) {
			return literalText(Double(literal))
		}
		if text := strconv.FormatFloat(literal, 'g', -1, 64); comparesAlike(literal, text) {
			return text
		}
	}
	word, text := typedText(literal)
	if word == "X" {
		return "X'" + text + "'"
	}
	return word + " '" + text + "'"
}
