package vector

import (
	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/variant"
)

// Strings gives the values of a string or binary vector. Their UTF-8 is not checked.
type Strings struct {
	spans []decode.Span
	bytes []byte
}

// Len returns the number of slots.
func (s Strings) Len() int { return len(s.spans) }

// Bytes lends value i, for as long as its batch is valid.
func (s Strings) Bytes(i int) []byte {
	span := s.spans[i]
	end := span.Offset + span.Length
	return s.bytes[span.Offset:end:end]
}

// String returns a copy of value i.
func (s Strings) String(i int) string { return string(s.Bytes(i)) }

// Fixed gives the values of a fixed binary or UUID vector.
type Fixed struct {
	size  int
	bytes []byte
}

// Len returns the number of slots.
func (f Fixed) Len() int { return len(f.bytes) / max(f.size, 1) }

// Bytes lends value i, for as long as its batch is valid.
func (f Fixed) Bytes(i int) []byte {
	end := (i + 1) * f.size
	return f.bytes[end-f.size : end : end]
}

// Variants gives the values of a variant vector.
type Variants struct{ data *column.Data }

// Len returns the number of slots.
func (v Variants) Len() int { return v.data.Len }

// At lends value i, for as long as its batch is valid. A null slot gives a variant
// null, which only [Vector.IsNull] tells from one that is stored.
func (v Variants) At(i int) variant.Value { return variant.Value(v.data.Variant(i)) }
