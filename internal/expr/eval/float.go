package eval

import (
	"math"
	"strconv"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/vector"
)

// floatOf converts a numeric literal for comparison with a floating-point column.
func (d domain) floatOf(literal any) float64 {
	switch literal := literal.(type) {
	case filter.Double:
		return float64(literal)
	case float32:
		return float64(literal)
	case float64:
		return d.rounded(literal)
	}
	text := string(literal.(filter.Number))
	// Rounding twice, by way of a float64, can miss the float32 that prints as this text.
	if x, err := strconv.ParseFloat(text, 32); d.width == 4 && err == nil {
		return x
	}
	x, err := strconv.ParseFloat(text, 64)
	if err != nil && d.width < 8 {
		return math.Copysign(math.MaxFloat64, x)
	}
	return d.rounded(x)
}

// rounded returns the nearest value of the column's width, or x if that is not finite.
// So a number past the type's range stays above every finite value, and below infinity.
func (d domain) rounded(x float64) float64 {
	digits, leastExponent, largest := 24, -149, math.MaxFloat32
	if d.width == 2 {
		digits, leastExponent, largest = 11, -24, 65504
	}
	_, exponent := math.Frexp(x)
	lastDigit := max(exponent-digits, leastExponent)
	nearest := math.Ldexp(math.RoundToEven(math.Ldexp(x, -lastDigit)), lastDigit)
	if d.width == 8 || math.Abs(nearest) > largest {
		return x
	}
	return nearest
}

func (d domain) placeFloat(x float64) (atLeast, above keys) {
	if d.width == 8 || math.IsNaN(x) {
		key := d.nanKey()
		if !math.IsNaN(x) {
			key = d.key(math.Float64bits(x))
		}
		return d.intsFrom(key), d.intsFrom(key + 1)
	}
	// A narrow float may have no value equal to x: search for the first that is not below it.
	low, high := -d.infinity(), d.infinity()
	for low < high {
		if middle := (low + high) >> 1; d.narrowFloat(middle) < x {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return d.intsFrom(low), d.intsFrom(low + int64(bit(d.narrowFloat(low) == x)))
}

func (d domain) narrowFloat(key int64) float64 {
	magnitude := math.Float32frombits(uint32(max(key, -key)))
	if d.width == 2 {
		magnitude = vector.Float16(max(key, -key)).Float32()
	}
	return math.Copysign(float64(magnitude), float64(key))
}
