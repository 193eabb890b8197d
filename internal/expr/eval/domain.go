package eval

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// A class says how a column's values map to sort keys. Filters compare keys, so
// they need only two orders: that of int64 and that of strings.
type class uint8

const (
	unordered class = iota // nested types and intervals: only null or not

	// These have int64 keys.
	boolean
	signed   // the value
	unsigned // the value less 2^63
	float    // the magnitude's bits with the sign, so that both zeros are 0; every NaN is one above infinity

	// These have string keys.
	bytewise    // the value
	wideDecimal // big-endian, with the sign bit flipped
)

// A valueType is all that a test depends on in a column's type. It refers to no part of the schema, which a test may outlive.
type valueType struct {
	kind     vector.Kind
	width    int
	scale    int
	unit     time.Duration
	hasNanos bool
	// holdsOnlyNulls marks a column of the null type. Its kind is arbitrary, so any literal is accepted.
	holdsOnlyNulls bool
	// inVariant marks values within a variant. A comparison with a literal of another kind is then unknown, and no error.
	inVariant bool
}

func valueTypeOf(field *vector.Field) valueType {
	t := &field.Type
	return valueType{t.Kind, t.Width(), t.Scale, t.Unit, t.HasNanos, t.Content == vector.ContentNull, false}
}

// A domain maps the values of one type to keys.
type domain struct {
	valueType
	class class
}

func domainOf(field *vector.Field) domain {
	d := domain{valueType: valueTypeOf(field)}
	switch d.kind {
	case vector.KindBool:
		d.class = boolean
	case vector.KindInt8, vector.KindInt16, vector.KindInt32, vector.KindInt64,
		vector.KindDate, vector.KindTime, vector.KindTimestamp, vector.KindDuration:
		d.class = signed
	case vector.KindUint8, vector.KindUint16, vector.KindUint32, vector.KindUint64:
		d.class = unsigned
	case vector.KindFloat16, vector.KindFloat32, vector.KindFloat64:
		d.class = float
	case vector.KindString, vector.KindBinary, vector.KindFixedBinary, vector.KindUUID:
		d.class = bytewise
	case vector.KindDecimal:
		d.class = signed
		if d.width > 8 {
			d.class = wideDecimal
		}
	case vector.KindInterval, vector.KindList, vector.KindMap, vector.KindStruct, vector.KindVariant:
		d.class = unordered
	}
	return d
}

func (d domain) hasTextKeys() bool { return d.class >= bytewise }

func (d domain) signBit() uint64 { return 1 << (8*d.width - 1) }

// infinity returns the key of a float's positive infinity.
func (d domain) infinity() int64 {
	switch d.width {
	case 2:
		return 0x7c00
	case 4:
		return 0x7f800000
	default:
		return 0x7ff0000000000000
	}
}

func (d domain) nanKey() int64 { return d.infinity() + 1 }

// extent returns the least and the greatest int64 key.
func (d domain) extent() (least, most int64) {
	switch d.class {
	case signed:
		return -int64(d.signBit()), int64(d.signBit() - 1)
	case unsigned:
		return math.MinInt64, d.key(2*d.signBit() - 1)
	case float:
		return -d.infinity(), d.nanKey()
	default:
		return 0, 1
	}
}

// key returns the int64 key of a value's bits.
func (d domain) key(bits uint64) int64 {
	switch d.class {
	case signed:
		return int64(bits^d.signBit()) - int64(d.signBit())
	case unsigned:
		return int64(bits ^ 1<<63)
	case float:
		magnitude := int64(bits &^ d.signBit())
		if magnitude > d.infinity() {
			return d.nanKey()
		}
		if bits&d.signBit() != 0 {
			return -magnitude
		}
		return magnitude
	default:
		return int64(bits)
	}
}

func (d domain) keyAt(data *column.Data, i int) int64 {
	if d.class == boolean {
		return int64(bit(column.Bit(data.Bits, i)))
	}
	var word [8]byte
	copy(word[:], data.Slot(i))
	return d.key(binary.LittleEndian.Uint64(word[:]))
}

// A bitRange is the values whose bits lie from low to high. It wraps around at the value's width.
type bitRange struct{ low, high uint64 }

// appendBitRanges adds the values whose keys lie from low to high.
func (d domain) appendBitRanges(dst []bitRange, low, high int64) []bitRange {
	switch d.class {
	case unsigned:
		return append(dst, bitRange{uint64(low) ^ 1<<63, uint64(high) ^ 1<<63})
	case float:
		sign := d.signBit()
		if high == d.nanKey() {
			dst = append(dst, bitRange{sign | uint64(high), sign | (sign - 1)})
			high = int64(sign - 1)
		}
		if low <= 0 {
			dst = append(dst, bitRange{sign | uint64(max(-high, 0)), sign | uint64(-low)})
		}
		if high >= 0 {
			dst = append(dst, bitRange{uint64(max(low, 0)), uint64(high)})
		}
		return dst
	default:
		return append(dst, bitRange{uint64(low), uint64(high)})
	}
}

// bitRanges returns the values of a set of int64 keys.
func (d domain) bitRanges(s set[int64]) (ranges []bitRange) {
	ranges = slices.Grow(ranges, len(s.cuts)/2)
	low, most := d.extent()
	inside := s.below
	for _, cut := range s.cuts {
		if inside {
			ranges = d.appendBitRanges(ranges, low, cut-1)
		}
		low, inside = cut, !inside
	}
	if inside {
		ranges = d.appendBitRanges(ranges, low, most)
	}
	return ranges
}

// maxDecimalWidth is the size of the scratch space that textKey needs.
const maxDecimalWidth = 32

// textKey returns a value's string key, which is valid for as long as neither argument changes.
func (d domain) textKey(scratch, value []byte) string {
	if d.class == wideDecimal {
		value = append(scratch[:0], value...)
		slices.Reverse(value)
		value[0] ^= 0x80
	}
	return mem.String(value)
}

// valueOfTextKey is the inverse of textKey.
func (d domain) valueOfTextKey(key string) []byte {
	value := []byte(key)
	if d.class == wideDecimal {
		value[0] ^= 0x80
		slices.Reverse(value)
	}
	return value
}
