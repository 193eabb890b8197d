package rowconv

import (
	"fmt"
	"math"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// A Batcher collects rows in a batch of the schema's own types, and so undoes a
// [Projection]. It serves one goroutine at a time.
type Batcher struct {
	layouts []layout
	builder *vector.Builder
	data    *column.Batch // the builder's
}

// NewBatcher returns a batcher for rows of that schema, which must not change afterwards.
func NewBatcher(schema *vector.Schema) (*Batcher, error) {
	builder, err := vector.NewBuilder(schema)
	if err != nil {
		return nil, err
	}
	layouts, err := newLayouts(schema.Fields)
	if err != nil {
		return nil, inColumn(err)
	}
	return &Batcher{layouts, builder, batchdata.Of(builder.Batch())}, nil
}

// Append adds a copy of row. A row of another shape, a value that its type cannot
// hold exactly and a null in a field that is not nullable are errors that match
// reader.ErrCorrupt. After an error nothing is added.
func (b *Batcher) Append(row UnsafeRow) error {
	if row.NumFields() != len(b.layouts) {
		return errs.Corrupt("an UnsafeRow of %d fields for %d columns", row.NumFields(), len(b.layouts))
	}
	if err := checkRow(b.layouts, row.b); err != nil {
		return err
	}
	if err := appendFields(b.data.Columns, b.layouts, row); err != nil {
		for _, d := range b.data.Columns {
			d.Truncate(b.data.Rows)
		}
		return inColumn(err)
	}
	b.data.Rows++
	return nil
}

// Len returns the number of rows so far.
func (b *Batcher) Len() int { return b.data.Rows }

// Batch returns the rows so far. They are valid until the next call of Append or Reset.
func (b *Batcher) Batch() *vector.Batch { return b.builder.Batch() }

// Reset drops the rows, and keeps their buffers for the next ones.
func (b *Batcher) Reset() { b.builder.Reset() }

func appendFields(columns []*column.Data, fields []layout, row UnsafeRow) error {
	for i := range fields {
		if err := fields[i].appendSlot(columns[i], row.slots, i); err != nil {
			return fields[i].withName(err)
		}
	}
	return nil
}

// appendSlot adds value i of s, which has been checked, to d.
func (l *layout) appendSlot(d *column.Data, s slots, i int) error {
	if s.IsNull(i) {
		if !l.field.Nullable {
			return errs.Corrupt("null in a field that is not nullable")
		}
		d.AppendNull()
		return nil
	}
	switch l.form {
	case formBool:
		d.AppendBit(s.Bool(i))
	case formString:
		return column.AppendSpan(d, s.Binary(i))
	case formFixed:
		d.AppendFixed(s.Binary(i))
	case formDecimal:
		x := fromBigEndian(s.Binary(i))
		slot := mem.Bytes(x[:])[:l.size]
		if unscaledOf(slot) != x || l.isPastPrecision(&x) {
			return l.unfit(x.Big())
		}
		d.AppendFixed(slot)
	case formList:
		return l.appendArrays(d, s.Array(i))
	case formMap:
		m := s.Map(i)
		return l.appendArrays(d, m.keys, m.values)
	case formStruct:
		if err := appendFields(d.Children, l.children, s.Struct(i, len(l.children))); err != nil {
			return err
		}
		d.EndStruct()
	case formVariant:
		return d.AppendVariant(splitVariant(s.Binary(i)))
	default:
		return l.appendBits(d, s.bits(i, l.width))
	}
	return nil
}

func (l *layout) appendBits(d *column.Data, bits uint64) error {
	switch {
	case l.form == formMillis:
		if int64(bits)%microsPerMilli != 0 {
			return l.unfit(fmt.Sprint(int64(bits), " microseconds"))
		}
		bits = uint64(int64(bits) / microsPerMilli)
	case l.form == formHalf:
		half, exact := narrowHalf(uint32(bits))
		if !exact {
			return l.unfit(math.Float32frombits(uint32(bits)))
		}
		bits = uint64(half)
	case bits>>(8*uint(l.size)) != 0:
		unused := 64 - 8*l.width
		return l.unfit(int64(bits) << unused >> unused)
	}
	d.AppendFixed(mem.Bytes([]uint64{bits})[:l.size])
	return nil
}

// appendArrays adds a list or a map, given an array for each child.
func (l *layout) appendArrays(d *column.Data, arrays ...Array) error {
	for c, array := range arrays {
		for i := range array.Len() {
			if err := l.children[c].appendSlot(d.Children[c], array.slots, i); err != nil {
				return l.children[c].withName(err)
			}
		}
	}
	return d.EndList()
}
