package vector

import (
	"iter"
	"slices"

	"github.com/parqvec/parqvec/internal/column"
)

// A Batch is some rows of a table, held as one [Vector] for each column.
//
// A scan lends its batch until the next one is asked for, or until it ends.
// [Batch.Clone] makes a copy that is the caller's to keep.
type Batch struct {
	schema *Schema
	data   *column.Batch
}

func init() {
	column.View = func(schema any, data *column.Batch) any { return &Batch{schema.(*Schema), data} }
	column.Behind = func(batch any) *column.Batch { return batch.(*Batch).data }
}

// Schema returns the names and types of the columns.
func (b *Batch) Schema() *Schema { return b.schema }

// NumRows returns the number of rows, which is the length of every column.
func (b *Batch) NumRows() int { return b.data.Rows }

// NumColumns returns the number of columns.
func (b *Batch) NumColumns() int { return len(b.data.Columns) }

// Column returns column i. Like an index into a slice, i must be in range.
func (b *Batch) Column(i int) Vector {
	return Vector{&b.schema.Fields[i], b.data.Columns[i]}
}

// RowIndexes lends each row's position in its file, counted from 0. It is nil
// unless the scan was asked for them.
func (b *Batch) RowIndexes() []int64 { return slices.Clip(b.data.RowIndexes) }

// Clone returns a copy that shares no buffer with b. It copies only the bytes
// that its values use, but a kept dictionary whole.
func (b *Batch) Clone() *Batch { return b.CloneInto(nil) }

// CloneInto is like Clone, but overwrites and returns dst, reusing its buffers.
// dst is nil, or a batch that Clone or CloneInto returned.
func (b *Batch) CloneInto(dst *Batch) *Batch {
	if dst == nil {
		dst = new(Batch)
	}
	if dst.data == nil {
		dst.data = new(column.Batch)
	}
	dst.schema = b.schema
	dst.data.CopyFrom(b.data, nil)
	return dst
}

// A Row is a view of one row of a [Batch], valid for as long as the batch.
type Row struct {
	batch *Batch
	index int
}

// Row returns row i.
func (b *Batch) Row(i int) Row { return Row{b, i} }

// Rows yields each row in order.
func (b *Batch) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for i := range b.NumRows() {
			if !yield(b.Row(i)) {
				return
			}
		}
	}
}

// Value returns a copy of the value in column i, in the form of [Vector.Value].
func (r Row) Value(i int) any { return r.batch.Column(i).Value(r.index) }

// Values returns a copy of the value in each column.
func (r Row) Values() []any {
	values := make([]any, r.batch.NumColumns())
	for i := range values {
		values[i] = r.Value(i)
	}
	return values
}
