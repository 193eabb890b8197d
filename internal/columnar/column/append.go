package column

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
)

// The methods here build a column a slot at a time. They need a Data that owns
// its buffers, and they keep Valid up to date even while there is no null.

// MaxBytes and MaxElements bound one column of a batch, whose offsets have 32 bits.
const (
	MaxBytes    = math.MaxUint32 & math.MaxInt
	MaxElements = math.MaxInt32
)

// CheckWidth refuses a huge fixed length. A null takes that many bytes in a vector but none in the file,
// so a damaged length could otherwise allocate gigabytes.
func CheckWidth(width int) error {
	const maxWidth = 64 << 20
	if width > maxWidth {
		return errs.Limit("the fixed length of %d bytes is past the limit of %d", width, maxWidth)
	}
	return nil
}

// New returns an empty column.
func New(layout Layout, width int, children ...*Data) *Data {
	d := &Data{Layout: layout, Width: width, Children: children}
	if layout == List {
		d.Offsets = []int32{0}
	}
	return d
}

// NewLike returns an empty column for the type of src.
func NewLike(src *Data) *Data {
	d := New(src.Layout, src.Width)
	d.Categories = src.Categories
	for _, child := range src.Children {
		d.Children = append(d.Children, NewLike(child))
	}
	return d
}

// AppendSlot adds a copy of slot i of src, which has the same type.
func (d *Data) AppendSlot(src *Data, i int) error {
	switch {
	case src.IsNull(i):
		d.AppendNull()
	case d.Layout == Bits:
		d.AppendBit(Bit(src.Bits, i))
	case d.Layout == Spans:
		return AppendSpan(d, src.Slot(i))
	case d.Layout == Fixed:
		d.appendNanos(src.NanosAt(i))
		d.AppendFixed(src.Slot(i))
	case d.Layout == List:
		return cmp.Or(d.appendChildren(src, int(src.Offsets[i]), int(src.Offsets[i+1])), d.EndList())
	default:
		d.EndStruct()
		return d.appendChildren(src, i, i+1)
	}
	return nil
}

func (d *Data) appendChildren(src *Data, from, to int) error {
	for c, child := range d.Children {
		for i := from; i < to; i++ {
			if err := child.AppendSlot(src.Children[c], i); err != nil {
				return err
			}
		}
	}
	return nil
}

// AppendNull adds a null slot.
func (d *Data) AppendNull() {
	switch d.Layout {
	case Fixed, Spans:
		d.Values = append(d.Values, make([]byte, d.Width)...)
	case Bits:
		d.Bits = appendBit(d.Bits, d.Len, false)
	case List:
		d.Offsets = append(d.Offsets, d.Offsets[d.Len])
	case Struct:
		for _, child := range d.Children {
			child.AppendNull()
		}
	}
	d.Nulls++
	d.addSlot(false)
}

// AppendBit adds a boolean.
func (d *Data) AppendBit(value bool) {
	d.Bits = appendBit(d.Bits, d.Len, value)
	d.addSlot(true)
}

// AppendFixed adds a value of Width bytes.
func (d *Data) AppendFixed(value []byte) {
	d.Values = append(d.Values, value...)
	d.addSlot(true)
}

// Append adds a value whose size is d.Width.
func Append[T any](d *Data, value T) {
	d.AppendFixed(mem.Bytes([]T{value}))
}

// AppendSpan adds a copy of a byte array.
func AppendSpan[T string | []byte](d *Data, value T) error {
	if len(value) > MaxBytes-len(d.Bytes) {
		return ErrTooManyBytes
	}
	Append(d, decode.Span{Offset: uint32(len(d.Bytes)), Length: uint32(len(value))})
	d.Bytes = append(d.Bytes, value...)
	return nil
}

// AppendVariant adds a copy of a variant that has been checked.
func (d *Data) AppendVariant(metadata, value []byte) error {
	if err := AppendSpan(d.Children[VariantMetadata], metadata); err != nil {
		return err
	}
	d.EndStruct()
	return AppendSpan(d.Children[VariantValue], value)
}

// EndList adds a list of the slots that the children gained since the last one.
func (d *Data) EndList() error {
	end := d.Children[0].Len
	if end > MaxElements {
		return ErrTooManyElements
	}
	d.Offsets = append(d.Offsets, int32(end))
	d.addSlot(true)
	return nil
}

// EndStruct adds a struct of the slot that each child has just gained.
func (d *Data) EndStruct() { d.addSlot(true) }

func (d *Data) addSlot(valid bool) {
	if len(d.Nanos) > 0 {
		d.Nanos = PadNanos(d.Nanos, d.Len+1)
	}
	d.Valid = appendBit(d.Valid, d.Len, valid)
	d.Len++
}

// Truncate drops all but the first n slots, and any unfinished one.
func (d *Data) Truncate(n int) {
	d.Len, d.Nulls = n, n
	d.Valid = truncateBits(d.Valid, n)
	for _, word := range d.Valid {
		d.Nulls -= bits.OnesCount64(word)
	}
	switch d.Layout {
	case Fixed, Spans:
		d.Values, d.Nanos = d.Values[:n*d.Width], d.Nanos[:min(n, len(d.Nanos))]
		if n == 0 {
			d.Bytes = d.Bytes[:0]
		}
	case Bits:
		d.Bits = truncateBits(d.Bits, n)
	case List:
		d.Offsets = d.Offsets[:n+1]
		n = int(d.Offsets[n])
	}
	for _, child := range d.Children {
		child.Truncate(n)
	}
}

func appendBit(words []uint64, i int, value bool) []uint64 {
	if i&63 == 0 {
		words = append(words, 0)
	}
	if value {
		words[i>>6] |= 1 << (i & 63)
	}
	return words
}

func truncateBits(words []uint64, n int) []uint64 {
	words = words[:(n+63)>>6]
	if n&63 != 0 {
		words[n>>6] &= 1<<(n&63) - 1
	}
	return words
}
