package adapt

import (
	"slices"
	"time"

	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/vector"
)

// A conversion makes values of one type from those of another. With no step, their storage is the same.
type conversion struct {
	steps []step
	// changesValues says that comparing with a literal may give another result, or be invalid, after the conversion. It
	// prevents pushdown.
	changesValues bool
	nanos         nanosRule
}

// A nanosRule says what becomes of the nanoseconds that a timestamp has beside its microseconds.
type nanosRule uint8

const (
	noNanos    nanosRule = iota
	dropNanos            // the result has none
	joinNanos            // add them to the microseconds, for a result in nanoseconds
	splitNanos           // split them from a source in nanoseconds
)

func (c *conversion) isNeeded() bool { return len(c.steps) > 0 || c.nanos != noNanos }

// conversionOf returns the conversion between two types, and false if there is none.
func conversionOf(from, to *vector.Type) (conversion, bool) {
	switch {
	case isNested(from) || isNested(to) || isNull(to) && !isNull(from):
		return conversion{}, false
	case sameValues(from, to):
		return conversion{}, true
	case isBytes(from) && isBytes(to): // but geometries cannot change their CRS
		return conversion{}, from.CRS == "" || to.CRS == ""
	case from.Kind == vector.KindFixedBinary && to.Kind == vector.KindUUID: // a table's files may lack the annotation
		return changing(), from.Size == to.Width()
	case from.Kind == vector.KindFixedBinary && isBytes(to):
		return exactly(spansOf(from.Size)), true
	case isFloat(to):
		return floatConversion(from, to)
	case from.Kind == vector.KindFloat64 && isInteger(to): // pandas stores nullable integers as float64
		c, ok := exactConversion(&vector.Type{Kind: vector.KindInt64}, to)
		return changing(slices.Concat([]step{wholeFloat}, c.steps)...), ok
	case isExact(from) && isExact(to):
		return exactConversion(from, to)
	default:
		c, ok := clockConversion(from, to)
		switch {
		case from.HasNanos && to.Unit == time.Nanosecond:
			c = conversion{nanos: joinNanos}
		case from.HasNanos:
			c.nanos, c.changesValues = dropNanos, true
		case to.HasNanos && from.Unit == time.Nanosecond:
			c = conversion{nanos: splitNanos}
		}
		return c, ok
	}
}

func exactly(steps ...step) conversion { return conversion{steps: steps} }

func changing(steps ...step) conversion { return conversion{steps: steps, changesValues: true} }

// floatConversion converts to a float. It always sets changesValues, since a literal is rounded to the width of the float
// that it is compared with.
func floatConversion(from, to *vector.Type) (conversion, bool) {
	var steps []step
	switch {
	case floatFor(from) > to.Kind:
		return conversion{}, false
	case from.Kind == vector.KindFloat16:
		steps = []step{widenFloat16}
	case from.Kind == vector.KindFloat32:
	case from.Kind == vector.KindUint64:
		return changing(exactFloat[uint64]()), true
	case isInteger(from) && to.Kind == vector.KindFloat32:
		return changing(slices.Concat(toInt64[from.Kind], []step{cast[int64, float32]()})...), true
	case isInteger(from):
		return changing(slices.Concat(toInt64[from.Kind], []step{exactFloat[int64]()})...), true
	default:
		return conversion{}, false
	}
	if to.Kind == vector.KindFloat64 {
		steps = append(steps, cast[float32, float64]())
	}
	return changing(steps...), true
}

// exactConversion converts between integers and decimals. An integer that does not fit is an error when it is read.
func exactConversion(from, to *vector.Type) (conversion, bool) {
	switch {
	case to.Kind == vector.KindDecimal || to.Kind == vector.KindUint64:
		return exactly(decimalSteps(from, to)...), wholeDigits(to) >= wholeDigits(from) && to.Scale >= from.Scale
	case from.Kind == vector.KindDecimal:
		return conversion{}, false
	case from.Kind == vector.KindUint64:
		return exactly(slices.Concat([]step{narrow[uint64, int64]()}, fromInt64[to.Kind])...), true
	default:
		return exactly(slices.Concat(toInt64[from.Kind], fromInt64[to.Kind])...), true
	}
}

// Integers go from one kind to another by way of int64.
var (
	toInt64 = map[vector.Kind][]step{
		vector.KindInt8: {cast[int8, int64]()}, vector.KindInt16: {cast[int16, int64]()}, vector.KindInt32: {widenInt32},
		vector.KindUint8: {cast[uint8, int64]()}, vector.KindUint16: {cast[uint16, int64]()}, vector.KindUint32: {cast[uint32, int64]()},
	}
	fromInt64 = map[vector.Kind][]step{
		vector.KindInt8: {narrow[int64, int8]()}, vector.KindInt16: {narrow[int64, int16]()}, vector.KindInt32: {narrow[int64, int32]()},
		vector.KindUint8: {narrow[int64, uint8]()}, vector.KindUint16: {narrow[int64, uint16]()}, vector.KindUint32: {narrow[int64, uint32]()},
	}
)

// decimalSteps converts an integer or a decimal to a decimal, or to the uint64 that stands for one.
func decimalSteps(from, to *vector.Type) []step {
	steps := slices.Clone(toInt64[from.Kind])
	fromWords, toWords := max(1, from.Width()/wordSize), to.Width()/wordSize
	if fromWords != toWords || (from.Kind == vector.KindUint64) != (to.Kind == vector.KindUint64) {
		steps = append(steps, resize(fromWords, from.Kind != vector.KindUint64, toWords, to.Kind != vector.KindUint64))
	}
	for digits := to.Scale - from.Scale; digits > 0; digits -= maxFactorDigits {
		factor := int64(1)
		for range min(digits, maxFactorDigits) {
			factor *= 10
		}
		steps = append(steps, multiply(toWords, factor))
	}
	return steps
}

// maxFactorDigits is the exponent of the largest power of ten in an int64.
const maxFactorDigits = 18

// clockConversion converts from or to a date, a time, a timestamp or a duration.
func clockConversion(from, to *vector.Type) (conversion, bool) {
	switch {
	case from.Kind == vector.KindDate && isInteger(to):
		c, ok := exactConversion(&vector.Type{Kind: vector.KindInt32}, to)
		return changing(c.steps...), ok
	case isInteger(from) && to.Kind == vector.KindDate:
		c, ok := exactConversion(from, &vector.Type{Kind: vector.KindInt32})
		return changing(c.steps...), ok
	case to.Kind == vector.KindInt64 && (from.Kind == vector.KindTimestamp || from.Kind == vector.KindDuration),
		from.Kind == vector.KindInt64 && to.Kind == vector.KindDuration:
		return changing(), true
	case from.Kind == vector.KindDate && to.Kind == vector.KindTimestamp && !to.UTC:
		return exactly(widenInt32, multiply(1, int64(scalar.Day/to.Unit))), true
	case from.Kind != to.Kind || from.Unit == 0:
		return conversion{}, false
	case from.Unit > to.Unit:
		return exactly(multiply(1, int64(from.Unit/to.Unit))), true
	case from.Unit < to.Unit:
		return changing(divide(int64(to.Unit / from.Unit))), true
	default:
		return exactly(), true
	}
}
