package vector

import (
	"encoding/json"
	"math"
	"strconv"
)

// Float16 is an IEEE 754 half-precision number, as its bits.
type Float16 uint16

// Float32 returns the number, exactly.
func (h Float16) Float32() float32 {
	sign := uint32(h&0x8000) << 16
	// Shifted into a float32, the exponent is too low by the difference of the two biases, 112. The
	// product below corrects that.
	magnitude := uint32(h&0x7fff) << 13
	if h&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | 0x7f800000 | magnitude)
	}
	return math.Float32frombits(sign|magnitude) * 0x1p112
}

// String prints the number, and not its bits.
func (h Float16) String() string { return strconv.FormatFloat(float64(h.Float32()), 'g', -1, 32) }

// MarshalJSON writes the number as that of a float32.
func (h Float16) MarshalJSON() ([]byte, error) { return json.Marshal(h.Float32()) }

// An Interval is a length of time in three independent parts.
type Interval struct {
	Months, Days, Millis uint32
}

// A MapEntry is one key of a map with its value, each in the form of [Vector.Value].
type MapEntry struct {
	Key, Value any
}
