package sparktext

import (
	"fmt"
	"math/big"
	"strconv"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/vector"
)

// literalText prints one of a predicate's values as a value of its column's
// type. One that the type cannot hold is not rounded, as a scan compares exactly.
func literalText(t *vector.Type, literal any) string {
	switch literal := literal.(type) {
	case nil:
		return "null"
	case filter.Number:
		return numberText(t, string(literal))
	case filter.Double:
		return literalText(t, float64(literal))
	case filter.Duration:
		return scalarText(vector.KindDuration, time.Duration(literal))
	case float32, float64:
		if t.Kind == vector.KindDecimal {
			return numberText(t, scalarText(t.Kind, literal))
		}
	case string:
		return stringText(t.Kind, literal)
	case []byte:
		return bytesText(t.Kind, literal)
	}
	return scalarText(t.Kind, literal)
}

func numberText(t *vector.Type, number string) string {
	//exhaustive:ignore only floats round a number
	switch t.Kind {
	case vector.KindFloat16, vector.KindFloat32, vector.KindFloat64:
		x, _ := strconv.ParseFloat(number, 64) // out of range is an infinity
		return floatText(x, 64)
	}
	exact, isFinite := new(big.Rat).SetString(number)
	if !isFinite {
		return number
	}
	scale, _ := exact.FloatPrec()
	return exact.FloatString(max(scale, t.Scale))
}

func stringText(kind vector.Kind, s string) string {
	//exhaustive:ignore for other kinds the string prints as it was written
	switch kind {
	case vector.KindBinary, vector.KindFixedBinary:
		return bytesText(kind, []byte(s))
	case vector.KindDate, vector.KindTimestamp:
		if instant, err := scalar.ParseInstant(s); err == nil {
			return scalarText(kind, instant)
		}
	case vector.KindTime:
		if clock, err := scalar.ParseClock(s); err == nil {
			return scalarText(kind, clock)
		}
	}
	return escape(s)
}

func bytesText(kind vector.Kind, b []byte) string {
	switch {
	case kind == vector.KindString:
		return escape(string(b))
	case kind == vector.KindUUID && len(b) == 16:
		return scalarText(kind, [16]byte(b))
	default:
		return fmt.Sprintf("0x%X", b)
	}
}
