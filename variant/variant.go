// Package variant reads values of Parquet's VARIANT type, which holds semi-structured data, without copying them.
//
// A scan returns them through vector.Vector.Variants, validated, and reassembled if the
// file has shredded them. So no method here fails on bad bytes: each reports false if the
// value is of another [Kind], or lacks the part that is asked for.
package variant

import (
	"bytes"
	"iter"
	"sort"

	"github.com/parqvec/parqvec/internal/columnar/variantenc"
)

// A Value is a read-only view of a variant, or of a part of one. It is valid for
// as long as its bytes: one from a batch needs [Value.Clone] to be kept. The zero
// value is a null.
type Value variantenc.Variant

// New views the two byte strings of a variant, which it checks but does not copy.
// Its error matches reader.ErrCorrupt, reader.ErrUnsupported or, for more than
// 1,000 levels of nesting, reader.ErrLimit. UTF-8 is not checked.
func New(metadata, value []byte) (Value, error) {
	if err := variantenc.Check(metadata, value); err != nil {
		return Value{}, err
	}
	return Value(variantenc.Trust(metadata, value)), nil
}

// Encoded returns the two byte strings that [New] takes, without copying them.
func (v Value) Encoded() (metadata, value []byte) {
	metadata, encoded := variantenc.Variant(v).Parts()
	return metadata, encoded.Exact()
}

// Clone returns a copy that is the caller's to keep.
func (v Value) Clone() Value {
	metadata, value := v.Encoded()
	return Value(variantenc.Trust(bytes.Clone(metadata), bytes.Clone(value)))
}

// AppendJSON prints the value as `parqvec cat` does. Types that JSON lacks become strings:
// dates, times, UUIDs, base64 for binary, and "NaN", "Infinity" and "-Infinity".
func (v Value) AppendJSON(dst []byte) []byte { return variantenc.Variant(v).AppendJSON(nil, dst) }

// MarshalJSON returns what [Value.AppendJSON] prints.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// String returns the value as JSON. [Value.Text] gives the content of a string.
func (v Value) String() string { return string(v.AppendJSON(nil)) }

// Len returns the number of an object's fields or an array's elements, and 0 for any other kind.
func (v Value) Len() int {
	parts := v.partsOf(KindObject)
	if v.Kind() == KindArray {
		parts = v.partsOf(KindArray)
	}
	return parts.Len()
}

// Index returns element i of an array.
func (v Value) Index(i int) (Value, bool) {
	if elements := v.partsOf(KindArray); i >= 0 && i < elements.Len() {
		return v.part(&elements, i), true
	}
	return Value{}, false
}

// Field returns the field of an object that has exactly that name.
func (v Value) Field(name string) (Value, bool) {
	fields, names := v.partsOf(KindObject), v.names()
	n := fields.Len()
	guess := sort.Search(n, func(i int) bool { return string(names.At(fields.ID(i))) >= name })
	// Not every writer sorts the fields, so if the binary search misses, all are tried.
	for step := range n {
		if i := (guess + step) % n; string(names.At(fields.ID(i))) == name {
			return v.part(&fields, i), true
		}
	}
	return Value{}, false
}

// Elements yields the elements of an array, and nothing for any other kind.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		elements := v.partsOf(KindArray)
		for i := range elements.Len() {
			if !yield(v.part(&elements, i)) {
				return
			}
		}
	}
}

// Fields yields the fields of an object with copies of their names, and nothing for any other kind.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		fields, names := v.partsOf(KindObject), v.names()
		for i := range fields.Len() {
			if !yield(string(names.At(fields.ID(i))), v.part(&fields, i)) {
				return
			}
		}
	}
}

func (v Value) encoded() variantenc.Value {
	_, value := variantenc.Variant(v).Parts()
	return value
}

func (v Value) names() variantenc.Names {
	metadata, _ := variantenc.Variant(v).Parts()
	return variantenc.NamesOf(metadata)
}

// partsOf returns v's fields or elements, or an empty container if v is of another kind.
func (v Value) partsOf(kind Kind) variantenc.Container {
	if v.Kind() != kind {
		return variantenc.Container{}
	}
	return v.encoded().Container()
}

func (v Value) part(parts *variantenc.Container, i int) Value {
	metadata, _ := variantenc.Variant(v).Parts()
	return Value(variantenc.Trust(metadata, parts.At(i)))
}
