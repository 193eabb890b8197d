// Package variantenc reads, checks and writes the binary encoding of variants.
//
// A variant is two byte strings. The metadata is a dictionary of field names.
// The value starts with a byte whose low two bits give its basic type. An object
// or an array then has a count, the ids of an object's names, an offset for each
// part and one for the end, and the parts. So {"a": 7} is:
//
//	metadata  01 01 00 01 'a'          version 1, one name, from 0 to 1
//	value     02 01 00 00 02 0c 07     an object, one field, name 0, from 0 to 2, the int8 7
//
// Only [ParseNames] and [Checker] take bytes that nobody has checked.
package variantenc

// A Variant is bytes that have been checked. Its fields are hidden, so that
// package variant can define its Value as one.
type Variant struct{ metadata, value []byte }

// Trust returns the variant of bytes that have been checked.
func Trust(metadata, value []byte) Variant { return Variant{metadata, value} }

// Parts returns the metadata and the value. Those of the zero Variant are a null's.
func (v Variant) Parts() (metadata []byte, value Value) {
	if len(v.value) == 0 {
		return noNames, null
	}
	return v.metadata, v.value
}

var noNames, null = []byte{version, 0, 0}, []byte{0}
