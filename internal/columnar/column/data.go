// Package column is the storage behind a vector. Readers fill it in place, and
// package vector gives users a read-only view of it.
//
// The layout is Arrow's, but for byte arrays. Those are spans, an offset and a
// length each, into one buffer that may hold other bytes too:
//
//	Values  {4,2} {0,0} {10,3}
//	Bytes   02 00 00 00 'h' 'i' 03 00 00 00 'y' 'o' 'u'     a PLAIN page, as stored
//
// So a page or a dictionary can be used without a copy, and the garbage collector has no pointers to trace.
package column

import (
	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/variantenc"
)

// A Layout says which fields of a Data are in use.
type Layout uint8

// The layouts.
const (
	Fixed  Layout = iota // Values holds Width bytes a slot
	Bits                 // Bits holds a bit a slot
	Spans                // Values holds a decode.Span a slot, into Bytes
	List                 // slot i is Offsets[i] to Offsets[i+1] of each child; a map has two children
	Struct               // slot i is slot i of each child
)

// A variant has the Struct layout, with these two children of Spans. Neither is ever Indexed.
const (
	VariantMetadata = iota
	VariantValue
)

// SpanWidth and IndexWidth are the sizes in bytes of a span and of a dictionary index.
const (
	SpanWidth  = 8
	IndexWidth = 4
)

// Data holds the slots of one column. A null slot is zero or empty, and the
// children of a null struct are null. Bitmaps are zero past their last slot.
type Data struct {
	Layout Layout
	Width  int // of a value in the Fixed and Spans layouts

	Len   int
	Nulls int
	Valid []uint64 // the null bitmap: a set bit for each slot that is not null; meaningless while Nulls is 0

	Values   []byte
	Bits     []uint64
	Bytes    []byte
	Offsets  []int32
	Children []*Data

	// The owners let a consumer keep Values and Bytes without a copy. They are optional:
	// a slice that its owner does not hold, by [mem.Buffer.Holds], has to be copied.
	ValuesOwner, BytesOwner *mem.Buffer

	// While Indexed, Values holds a uint32 index into Dictionary for each slot.
	Indexed    bool
	Dictionary *Data
	// Serial identifies a dictionary: those with the same serial number have the same entries. 0 means unknown.
	Serial uint64

	// Nanos holds, for a type with HasNanos, the nanoseconds to add to each slot's microseconds:
	// from -999 to 999. It may be empty if all are zero, and is while Indexed: Dictionary has them then.
	Nanos []int16
	// Categories are a categorical column's values in the writer's order, where the file
	// has them. Slots may hold others too. They never change, so copies share them.
	Categories *Data
}

// A Batch is columns of equal length.
type Batch struct {
	Rows       int
	Columns    []*Data
	RowIndexes []int64 // nil unless they were asked for
}

// IsNull reports whether slot i is null.
func (d *Data) IsNull(i int) bool { return d.Nulls > 0 && !Bit(d.Valid, i) }

// Spans returns Values as spans.
func (d *Data) Spans() []decode.Span { return mem.Cast[decode.Span](d.Values) }

// Indices returns Values as dictionary indices.
func (d *Data) Indices() []uint32 { return mem.Cast[uint32](d.Values) }

// Slot returns the bytes of slot i in the Fixed and Spans layouts.
func (d *Data) Slot(i int) []byte {
	switch {
	case d.Indexed:
		return d.Dictionary.Slot(int(d.Indices()[i]))
	case d.Layout == Spans:
		span := d.Spans()[i]
		return d.Bytes[span.Offset:][:span.Length]
	default:
		return d.Values[i*d.Width:][:d.Width]
	}
}

// Bit returns bit i of a bitmap.
func Bit(words []uint64, i int) bool { return words[i>>6]>>(i&63)&1 != 0 }

// Variant returns slot i of a column of variants.
func (d *Data) Variant(i int) variantenc.Variant {
	return variantenc.Trust(d.Children[VariantMetadata].Slot(i), d.Children[VariantValue].Slot(i))
}
