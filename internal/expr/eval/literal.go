package eval

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/vector"
)

// place locates a literal among a column's keys. It returns the keys that are >= the literal,
// and those that are > it. Every comparison can be built from these two sets.
func (d domain) place(literal any) (atLeast, above keys, err error) {
	if text, isText := literal.(string); isText {
		if literal, err = parseFor(d.kind, text); err != nil {
			return keys{}, keys{}, err
		}
	}
	isNumeric := d.class != bytewise && d.width > 0 && d.class != unordered &&
		d.kind != vector.KindDate && d.unit == 0
	ok, what := false, "a number"
	switch literal := literal.(type) {
	case filter.Number, float32, float64, filter.Double:
		if d.kind == vector.KindDuration {
			what = "a number, which has no unit: write DURATION 'PT90S', or pass a time.Duration"
		}
		ok = isNumeric
		if ok {
			atLeast, above = d.placeNumber(literal)
		}
	case bool:
		ok, what = d.class == boolean, "a boolean"
		atLeast, above = d.intsFrom(int64(bit(literal))), d.intsFrom(int64(bit(literal))+1)
	case string:
		ok, what = d.class == bytewise, "a string"
		atLeast, above = textsFrom(literal), textsFrom(literal+"\x00")
	case []byte:
		ok, what = d.class == bytewise, "bytes"
		atLeast, above = textsFrom(string(literal)), textsFrom(string(literal)+"\x00")
	case time.Duration:
		ok, what = d.kind == vector.KindTime || d.kind == vector.KindDuration, "a time of day or a duration"
		if ok {
			atLeast, above = d.placeExact(big.NewRat(int64(literal), int64(d.unit)))
		}
	case filter.Duration:
		ok, what = d.kind == vector.KindDuration, "a duration"
		if ok {
			atLeast, above = d.placeExact(big.NewRat(int64(literal), int64(d.unit)))
		}
	case time.Time:
		ok, what = d.kind == vector.KindDate || d.kind == vector.KindTimestamp, "a date or a timestamp"
		if ok {
			atLeast, above = d.placeExact(ticksOf(literal, cmp.Or(d.unit, scalar.Day)))
		}
		if d.hasNanos {
			atLeast.texts, above.texts = placeNanos(literal)
		}
	}
	if !ok {
		return keys{}, keys{}, fmt.Errorf("it cannot be compared with %s", what)
	}
	return atLeast, above, nil
}

// parseFor reads a string as a value of a kind that has a usual text form.
func parseFor(kind vector.Kind, text string) (any, error) {
	//exhaustive:ignore other kinds keep the string, which place accepts or rejects
	switch kind {
	case vector.KindDate, vector.KindTimestamp:
		return scalar.ParseInstant(text)
	case vector.KindTime:
		return scalar.ParseClock(text)
	case vector.KindDuration:
		return scalar.ParseDuration(text)
	case vector.KindUUID:
		id, err := scalar.ParseUUID(text)
		return id[:], err
	default:
		return text, nil
	}
}

func ticksOf(instant time.Time, unit time.Duration) *big.Rat {
	nanos := big.NewInt(instant.Unix())
	nanos.Mul(nanos, big.NewInt(1e9)).Add(nanos, big.NewInt(int64(instant.Nanosecond())))
	return new(big.Rat).SetFrac(nanos, big.NewInt(int64(unit)))
}

func (d domain) placeNumber(literal any) (atLeast, above keys) {
	if d.class == float {
		return d.placeFloat(d.floatOf(literal))
	}
	var x float64
	var shortest string
	switch literal := literal.(type) {
	case float32:
		x, shortest = float64(literal), strconv.FormatFloat(float64(literal), 'e', -1, 32)
	case float64:
		x, shortest = literal, strconv.FormatFloat(literal, 'e', -1, 64)
	case filter.Double:
		return d.placeNumber(float64(literal))
	case filter.Number:
		return d.placeText(string(literal))
	}
	switch {
	case math.IsNaN(x), math.IsInf(x, 0):
		return constantKeys(x < 0), constantKeys(x < 0)
	case d.kind == vector.KindDecimal:
		return d.placeText(shortest)
	default:
		return d.placeExact(new(big.Rat).SetFloat64(x))
	}
}

// placeText is place for the text of a number, which package filter has checked.
func (d domain) placeText(number string) (atLeast, above keys) {
	scale := d.scale
	if n, err := strconv.ParseInt(number, 10, 64); err == nil && n < math.MaxInt64 && scale == 0 && d.class == signed {
		return d.intsFrom(n), d.intsFrom(n + 1) // the common case of a long IN list
	}
	r, _ := new(big.Rat).SetString(number)
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return d.placeExact(r.Mul(r, new(big.Rat).SetInt(unit)))
}

// placeExact is place for a number in the units that the column stores.
func (d domain) placeExact(r *big.Rat) (atLeast, above keys) {
	floor := new(big.Int).Div(r.Num(), r.Denom())
	above = d.wholesAbove(floor)
	if !r.IsInt() {
		return above, above
	}
	if d.class == wideDecimal && len(above.texts.cuts) > 0 {
		// Equality must come out as one string, not as a range that holds only one key.
		return textsFrom(strings.TrimSuffix(above.texts.cuts[0], "\x00")), above
	}
	return d.wholesAbove(floor.Sub(floor, big.NewInt(1))), above
}

func (d domain) wholesAbove(n *big.Int) keys {
	if d.class == wideDecimal {
		biased := new(big.Int).Lsh(big.NewInt(1), uint(8*d.width-1))
		biased.Add(biased, n)
		if biased.Sign() < 0 || biased.BitLen() > 8*d.width {
			return constantKeys(biased.Sign() < 0)
		}
		return textsFrom(string(biased.FillBytes(make([]byte, d.width))) + "\x00")
	}
	key := new(big.Int).Add(n, big.NewInt(1))
	if d.class == unsigned {
		key.Add(key, big.NewInt(math.MinInt64))
	}
	if !key.IsInt64() {
		return constantKeys(key.Sign() < 0)
	}
	return d.intsFrom(key.Int64())
}

// intsFrom returns the keys that are >= key. A key outside the type's range gives all or none, with no cut.
func (d domain) intsFrom(key int64) keys {
	if least, most := d.extent(); key <= least || key > most {
		return constantKeys(key <= least)
	}
	return keys{ints: set[int64]{cuts: []int64{key}}}
}

func textsFrom(key string) keys { return keys{texts: set[string]{cuts: []string{key}}} }
