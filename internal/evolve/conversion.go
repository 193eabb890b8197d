package evolve

import (
	"slices"
	"time"

	"github.com/parqvec/parqvec/vector"
)

// A conversion makes values of one type from those of another. With no step, their storage is the same.
type conversion struct {
	steps []step
	// changesValues says that a literal may compare otherwise with a value afterwards, or not at all.
	changesValues bool
}

// conversionOf returns the way to read from as to, and false if that is refused.
func conversionOf(from, to *vector.Type) (conversion, bool) {
	switch {
	case isNested(from) || isNested(to):
		return conversion{}, false
	case sameType(from, to):
		return conversion{}, true
	case isBytes(from) && isBytes(to): // but the same shapes mean other places in another CRS
		return conversion{}, from.CRS == "" || to.CRS == ""
	case from.Kind == vector.KindFixedBinary && isBytes(to):
		return exactly(spansOf(from.Size)), true
	case from.Kind == vector.KindFloat32 && to.Kind == vector.KindFloat64:
		return exactly(cast[float32, float64]()), true
	case isInteger(from) || from.Kind == vector.KindDecimal:
		return numberConversion(from, to)
	default:
		return clockConversion(from, to)
	}
}

func exactly(steps ...step) conversion { return conversion{steps: steps} }

func changing(steps ...step) conversion { return conversion{steps: steps, changesValues: true} }

// numberConversion starts from an integer or a decimal.
func numberConversion(from, to *vector.Type) (conversion, bool) {
	source, target := PlainType(from), PlainType(to)
	isInt := isInteger(&source) && source.Kind != vector.KindInt64 // what Parquet holds in an INT32
	switch {
	case target.Kind == vector.KindDecimal:
		wholeDigits := source.Precision - source.Scale
		if isInt {
			wholeDigits = int32Digits
		} else if source.Kind == vector.KindInt64 {
			wholeDigits = int64Digits
		}
		if target.Precision-target.Scale < wholeDigits || target.Scale < source.Scale {
			return conversion{}, false
		}
		return exactly(decimalSteps(from, to)...), true
	case isInteger(to) && (isInt || source.Kind == target.Kind):
		return exactly(slices.Concat(toInt64[from.Kind], fromInt64[to.Kind])...), true
	case isInt && to.Kind == vector.KindFloat64:
		return changing(slices.Concat(toInt64[from.Kind], []step{cast[int64, float64]()})...), true
	default:
		return changing(), from.Kind == vector.KindInt32 && to.Kind == vector.KindDate
	}
}

// Integers go from one kind to another by way of int64.
var (
	toInt64 = map[vector.Kind][]step{
		vector.KindInt8: {cast[int8, int64]()}, vector.KindInt16: {cast[int16, int64]()}, vector.KindInt32: {widenInt32},
		vector.KindUint8: {cast[uint8, int64]()}, vector.KindUint16: {cast[uint16, int64]()}, vector.KindUint32: {cast[uint32, int64]()},
	}
	fromInt64 = map[vector.Kind][]step{
		vector.KindInt8: {narrow[int8]()}, vector.KindInt16: {narrow[int16]()}, vector.KindInt32: {narrow[int32]()},
		vector.KindUint8: {narrow[uint8]()}, vector.KindUint16: {narrow[uint16]()}, vector.KindUint32: {narrow[uint32]()},
	}
)

// decimalSteps leads from an integer or a decimal to a decimal, or to the uint64 that stands for one.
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

// clockConversion starts from a date, a time or a timestamp.
func clockConversion(from, to *vector.Type) (conversion, bool) {
	switch {
	case from.Kind == vector.KindDate && to.Kind == vector.KindInt32, from.Kind == vector.KindTimestamp && to.Kind == vector.KindInt64:
		return changing(), true
	case from.Kind == vector.KindDate && to.Kind == vector.KindTimestamp && !to.UTC:
		return exactly(widenInt32, multiply(1, int64(24*time.Hour/to.Unit))), true
	case from.Kind != to.Kind || from.Kind != vector.KindTime && from.Kind != vector.KindTimestamp:
		return conversion{}, false
	case from.Unit > to.Unit:
		return exactly(multiply(1, int64(from.Unit/to.Unit))), true
	case from.Unit < to.Unit:
		return changing(divide(int64(to.Unit / from.Unit))), true
	default:
		return exactly(), true
	}
}
