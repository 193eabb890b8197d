package rowconv

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/parqvec/parqvec/vector"
)

// An UnsafeRow is a read-only view of a row, or of a struct inside one. It is small, so pass it
// by value. It is valid for as long as its bytes: call [UnsafeRow.Clone] to keep one that a
// loop or a reader gave you. The zero value is the row of no fields.
type UnsafeRow struct{ slots }

// NewRow views b, which it does not copy, as a row of that schema. It checks every
// offset, size and count, in time linear in len(b). An error for bad bytes matches
// reader.ErrCorrupt.
func NewRow(schema *vector.Schema, b []byte) (UnsafeRow, error) {
	layouts, err := newLayouts(schema.Fields)
	if err != nil {
		return UnsafeRow{}, inColumn(err)
	}
	if err := checkRow(layouts, b); err != nil {
		return UnsafeRow{}, err
	}
	return rowOf(b, len(layouts)), nil
}

func rowOf(b []byte, numFields int) UnsafeRow {
	return UnsafeRow{slots{b: b[:len(b):len(b)], n: int32(numFields)}}
}

// Bytes returns the row's bytes without copying them.
func (r UnsafeRow) Bytes() []byte { return r.b }

// NumFields returns the number of fields.
func (r UnsafeRow) NumFields() int { return int(r.n) }

// Equal reports whether the rows have the same bytes. So, as in Spark, a NaN
// equals itself and -0.0 is not 0.0.
func (r UnsafeRow) Equal(other UnsafeRow) bool { return bytes.Equal(r.b, other.b) }

// Clone returns a copy that is the caller's to keep.
func (r UnsafeRow) Clone() UnsafeRow { return rowOf(bytes.Clone(r.b), r.NumFields()) }

// Hash returns Spark's hashCode: MurmurHash3 x86_32 of the bytes, with seed 42.
func (r UnsafeRow) Hash() int32 {
	h := uint32(42)
	// A row is whole words, so there is no tail.
	for b := r.b; len(b) >= 4; b = b[4:] {
		h ^= bits.RotateLeft32(binary.LittleEndian.Uint32(b)*0xcc9e2d51, 15) * 0x1b873593
		h = bits.RotateLeft32(h, 13)*5 + 0xe6546b64
	}
	h ^= uint32(len(r.b))
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return int32(h ^ h>>16)
}

// An Array is a view of a list inside a row, valid for as long as the row. It has the row's getters.
type Array struct{ slots }

func arrayOf(b []byte) Array {
	if len(b) == 0 {
		return Array{}
	}
	return Array{slots{b: b, n: int32(binary.LittleEndian.Uint32(b)), bitmapAt: wordSize}}
}

// Len returns the number of elements.
func (a Array) Len() int { return int(a.n) }

// A Map is a view of a map inside a row, valid for as long as the row.
type Map struct{ keys, values Array }

func mapOf(b []byte) Map {
	if len(b) == 0 {
		return Map{}
	}
	split := wordSize + binary.LittleEndian.Uint64(b)
	return Map{arrayOf(b[wordSize:split]), arrayOf(b[split:])}
}

// Len returns the number of entries.
func (m Map) Len() int { return m.keys.Len() }

// Keys returns the keys, in the order in which they were stored.
func (m Map) Keys() Array { return m.keys }

// Values returns a value for each key.
func (m Map) Values() Array { return m.values }
