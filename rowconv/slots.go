package rowconv

import (
	"encoding/binary"
	"math"

	"github.com/parqvec/parqvec/vector"
)

// slots has the getters that rows and arrays share. It fits in four registers.
type slots struct {
	b        []byte
	n        int32
	bitmapAt int32 // 0 in a row; an array's count comes first
}

func (s slots) isArray() bool { return s.bitmapAt != 0 }

func (s slots) checkIndex(i int) {
	if uint(i) >= uint(s.n) {
		panic("rowconv: index out of range")
	}
}

// from returns the bytes from slot i on, for a type of that width.
func (s slots) from(i, width int) []byte {
	s.checkIndex(i)
	if !s.isArray() {
		width = wordSize
	}
	return s.b[int(s.bitmapAt)+bitmapSize(int(s.n))+i*width:]
}

// IsNull reports whether value i is null.
func (s slots) IsNull(i int) bool {
	s.checkIndex(i)
	return s.b[int(s.bitmapAt)+i>>3]>>(i&7)&1 != 0
}

// Bool returns value i, a boolean.
func (s slots) Bool(i int) bool { return s.from(i, 1)[0] != 0 }

// Int8 returns value i, an int8.
func (s slots) Int8(i int) int8 { return int8(s.from(i, 1)[0]) }

// Int16 returns value i, an int16 or uint8.
func (s slots) Int16(i int) int16 { return int16(binary.LittleEndian.Uint16(s.from(i, 2))) }

// Int32 returns value i, an int32, uint16 or date.
func (s slots) Int32(i int) int32 { return int32(binary.LittleEndian.Uint32(s.from(i, 4))) }

// Int64 returns value i, an int64, uint32, time, timestamp or unscaled decimal of up to 18 digits.
func (s slots) Int64(i int) int64 { return int64(binary.LittleEndian.Uint64(s.from(i, wordSize))) }

// Float32 returns value i, a float32 or float16.
func (s slots) Float32(i int) float32 { return math.Float32frombits(uint32(s.Int32(i))) }

// Float64 returns value i, a float64.
func (s slots) Float64(i int) float64 { return math.Float64frombits(uint64(s.Int64(i))) }

// Decimal returns value i, a decimal of that precision and scale. A uint64 is a decimal(20,0).
func (s slots) Decimal(i, precision, scale int) vector.Decimal {
	if precision > maxShortDigits {
		return vector.Decimal{Unscaled: fromBigEndian(s.Binary(i)), Scale: scale}
	}
	x := uint64(s.Int64(i))
	return vector.Decimal{Unscaled: vector.Int256{x, signOf(x), signOf(x), signOf(x)}, Scale: scale}
}

// Binary returns a view of value i, a string, binary, fixed binary, UUID or interval.
func (s slots) Binary(i int) []byte {
	p := uint64(s.Int64(i))
	start, end := p>>32, p>>32+p&math.MaxUint32
	return s.b[start:end:end]
}

// String returns a copy of value i, a string. Its UTF-8 is not checked.
func (s slots) String(i int) string { return string(s.Binary(i)) }

// Struct returns a view of value i, a struct with that many fields. A null has no fields.
func (s slots) Struct(i, numFields int) UnsafeRow {
	if s.IsNull(i) {
		return UnsafeRow{}
	}
	return rowOf(s.Binary(i), numFields)
}

// Array returns a view of value i, a list.
func (s slots) Array(i int) Array { return arrayOf(s.Binary(i)) }

// Map returns a view of value i, a map.
func (s slots) Map(i int) Map { return mapOf(s.Binary(i)) }

// bits returns slot i, for a type of that width. In a row it is the whole word.
func (s slots) bits(i, width int) uint64 {
	b := s.from(i, width)
	switch {
	case width == wordSize || !s.isArray():
		return binary.LittleEndian.Uint64(b)
	case width == 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case width == 2:
		return uint64(binary.LittleEndian.Uint16(b))
	default:
		return uint64(b[0])
	}
}
