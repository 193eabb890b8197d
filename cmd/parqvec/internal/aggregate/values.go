// Package aggregate sums up batches: statistics of each column, and the number of rows in each group.
//
// Each worker of a scan fills an aggregate of its own, a column at a time, and they are merged at the end.
// No result depends on the order of the rows, or on how workers shared them. The value of a dictionary
// entry is handled once, however many rows use it.
package aggregate

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/variant"
	"github.com/parqvec/parqvec/vector"
)

// A class is a set of types whose values are stored and ordered alike.
type class uint8

const (
	signed   class = iota // of any width: decimals, dates and times too
	unsigned              // of up to 64 bits
	float
	boolean
	byteString
	interval
	variants
	nested
)

func classOf(t *vector.Type) class {
	switch t.Kind {
	case vector.KindInt8, vector.KindInt16, vector.KindInt32, vector.KindInt64, vector.KindDecimal,
		vector.KindDate, vector.KindTime, vector.KindTimestamp, vector.KindDuration:
		return signed
	case vector.KindUint8, vector.KindUint16, vector.KindUint32, vector.KindUint64:
		return unsigned
	case vector.KindFloat16, vector.KindFloat32, vector.KindFloat64:
		return float
	case vector.KindBool:
		return boolean
	case vector.KindString, vector.KindBinary, vector.KindFixedBinary, vector.KindUUID:
		return byteString
	case vector.KindInterval:
		return interval
	case vector.KindVariant:
		return variants
	case vector.KindList, vector.KindMap, vector.KindStruct:
	}
	return nested
}

// newColumn returns an empty column for values of type t.
func newColumn(t *vector.Type) (*column.Data, error) {
	builder, err := vector.NewBuilder(schemaOf(t))
	if err != nil {
		return nil, err
	}
	return batchdata.Of(builder.Batch()).Columns[0], nil
}

func schemaOf(t *vector.Type) *vector.Schema {
	return &vector.Schema{Fields: []vector.Field{{Name: "value", Type: *t, Nullable: true}}}
}

// compare orders slot i of a and slot j of b. NaN comes after every number, and null after everything.
func compare(t *vector.Type, a *column.Data, i int, b *column.Data, j int) int {
	if aIsNull, bIsNull := a.IsNull(i), b.IsNull(j); aIsNull || bIsNull {
		return cmp.Compare(bitOf(aIsNull), bitOf(bIsNull))
	}
	switch classOf(t) {
	case signed:
		order := compareIntegers(a.Slot(i), b.Slot(j), 0x80)
		if order == 0 && t.HasNanos {
			return cmp.Compare(a.NanosAt(i), b.NanosAt(j))
		}
		return order
	case unsigned:
		return compareIntegers(a.Slot(i), b.Slot(j), 0)
	case float:
		return cmp.Compare(-floatOf(b.Slot(j)), -floatOf(a.Slot(i))) // cmp puts NaN first
	case boolean:
		return cmp.Compare(bitOf(column.Bit(a.Bits, i)), bitOf(column.Bit(b.Bits, j)))
	case byteString:
		return bytes.Compare(a.Slot(i), b.Slot(j))
	case interval:
		x, y := mem.Cast[vector.Interval](a.Slot(i))[0], mem.Cast[vector.Interval](b.Slot(j))[0]
		return cmp.Or(cmp.Compare(x.Months, y.Months), cmp.Compare(x.Days, y.Days), cmp.Compare(x.Millis, y.Millis))
	case variants:
		return bytes.Compare(appendVariant(nil, a, i), appendVariant(nil, b, j))
	case nested:
	}
	i, iEnd := partsOf(a, i)
	j, jEnd := partsOf(b, j)
	for ; i < iEnd && j < jEnd; i, j = i+1, j+1 {
		for c := range t.Fields {
			if order := compare(&t.Fields[c].Type, a.Children[c], i, b.Children[c], j); order != 0 {
				return order
			}
		}
	}
	return cmp.Compare(iEnd-i, jEnd-j)
}

// compareIntegers orders little-endian integers of one width. signBit is that of their last byte, if they have one.
func compareIntegers(a, b []byte, signBit byte) int {
	for i := len(a) - 1; i >= 0; i, signBit = i-1, 0 {
		if a[i] != b[i] {
			return cmp.Compare(a[i]^signBit, b[i]^signBit)
		}
	}
	return 0
}

// partsOf returns the slots of its children that make up slot i of a list, a map or a struct.
func partsOf(d *column.Data, i int) (from, to int) {
	if d.Layout == column.List {
		return int(d.Offsets[i]), int(d.Offsets[i+1])
	}
	return i, i + 1
}

// appendKey appends bytes that two slots share exactly if they compare as equal.
func appendKey(key []byte, t *vector.Type, d *column.Data, i int) []byte {
	if d.IsNull(i) {
		return append(key, 0)
	}
	key = append(key, 1)
	switch classOf(t) {
	case signed, unsigned, interval:
		if t.HasNanos {
			key = binary.AppendVarint(key, int64(d.NanosAt(i)))
		}
		return append(key, d.Slot(i)...)
	case float:
		return binary.LittleEndian.AppendUint64(key, floatKey(floatOf(d.Slot(i))))
	case boolean:
		return append(key, byte(bitOf(column.Bit(d.Bits, i))))
	case byteString:
		value := d.Slot(i)
		return append(binary.AppendUvarint(key, uint64(len(value))), value...)
	case variants:
		return append(appendVariant(key, d, i), 0) // JSON has no zero byte
	case nested:
	}
	from, to := partsOf(d, i)
	key = binary.AppendUvarint(key, uint64(to-from))
	for part := from; part < to; part++ {
		for c := range t.Fields {
			key = appendKey(key, &t.Fields[c].Type, d.Children[c], part)
		}
	}
	return key
}

// appendVariant appends JSON, which is the same however a writer encoded the value.
func appendVariant(buf []byte, d *column.Data, i int) []byte {
	return variant.Value(d.Variant(i)).AppendJSON(buf)
}

func floatOf(slot []byte) float64 {
	switch len(slot) {
	case 2:
		return float64(mem.Cast[vector.Float16](slot)[0].Float32())
	case 4:
		return float64(mem.Cast[float32](slot)[0])
	default:
		return mem.Cast[float64](slot)[0]
	}
}

// floatKey returns the bits of x, with one form for both zeros and one for every NaN.
func floatKey(x float64) uint64 {
	switch {
	case x == 0:
		return 0
	case math.IsNaN(x):
		return math.MaxUint64
	default:
		return math.Float64bits(x)
	}
}

// dropNegativeZeros turns -0.0 into 0.0. They are one value, and a result must not depend on which came first.
func dropNegativeZeros(t *vector.Type, d *column.Data) {
	for c := range t.Fields {
		dropNegativeZeros(&t.Fields[c].Type, d.Children[c])
	}
	if classOf(t) != float {
		return
	}
	for i := range d.Len {
		if slot := d.Slot(i); floatOf(slot) == 0 {
			clear(slot)
		}
	}
}

func bitOf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// wordsOf zero-extends the integers of a plain column, of up to 64 bits, and flips the bit sign in each.
// If that is their sign bit, the words are in the same order as the integers.
func wordsOf(dst []uint64, d *column.Data, sign uint64) []uint64 {
	dst = mem.Resized(dst, d.Len)
	switch d.Width {
	case 1:
		widen[uint8](dst, d.Values, sign)
	case 2:
		widen[uint16](dst, d.Values, sign)
	case 4:
		widen[uint32](dst, d.Values, sign)
	default:
		widen[uint64](dst, d.Values, sign)
	}
	return dst
}

func widen[T uint8 | uint16 | uint32 | uint64](dst []uint64, values []byte, sign uint64) {
	for i, x := range mem.Cast[T](values)[:len(dst)] {
		dst[i] = uint64(x) ^ sign
	}
}

// floatsOf converts the floats of a plain column to 64 bits.
func floatsOf(dst []float64, d *column.Data) []float64 {
	dst = mem.Resized(dst, d.Len)
	switch d.Width {
	case 2:
		for i, x := range mem.Cast[vector.Float16](d.Values)[:d.Len] {
			dst[i] = float64(x.Float32())
		}
	case 4:
		for i, x := range mem.Cast[float32](d.Values)[:d.Len] {
			dst[i] = float64(x)
		}
	default:
		copy(dst, mem.Cast[float64](d.Values))
	}
	return dst
}

// isWord reports whether the values of t are integers that fit in a word.
func isWord(t *vector.Type) bool {
	c := classOf(t)
	return (c == signed || c == unsigned) && t.Width() <= 8 && !t.HasNanos
}

// isSameDictionary reports whether d is known to be the dictionary with that serial number.
func isSameDictionary(d *column.Data, serial uint64) bool { return d.Serial != 0 && d.Serial == serial }
