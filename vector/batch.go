package vector

import (
	"iter"
	"slices"

	"github.com/parqvec/parqvec/internal/columnar/column"
)

// A Batch is some rows of a table, held as one [Vector] for each column.
//
// A scan reuses its batch, which is valid only until the next one is requested or the scan ends. After
// that, using it fails with [ErrExpired]. [Batch.Clone] makes a copy that the caller can keep.
type Batch column.Handle[Schema]

// Schema returns the names and types of the columns.
func (b *Batch) Schema() *Schema { return b.handle().Schema() }

// NumRows returns the number of rows, which is the length of every column.
func (b *Batch) NumRows() int { return b.storage().Rows }

// NumColumns returns the number of columns.
func (b *Batch) NumColumns() int { return len(b.storage().Columns) }

// Column returns column i. Like an index into a slice, i must be in range.
func (b *Batch) Column(i int) Vector {
	h := b.handle()
	v := Vector{field: &h.Schema().Fields[i], batch: b, generation: h.Generation()}
	if h.Data() == nil { // make the vector expired, so that its accessor can return the error
		v.generation--
	} else {
		v.data = h.Data().Columns[i]
	}
	return v
}

// RowIndexes lends each row's position in its file, counted from 0. It is nil
// unless the scan was asked for them.
func (b *Batch) RowIndexes() []int64 { return slices.Clip(b.storage().RowIndexes) }

// Clone returns a copy that shares no buffer with b. It copies only the bytes that its values use, except
// that a kept dictionary is copied whole.
func (b *Batch) Clone() *Batch { return b.CloneInto(nil) }

// CloneInto is like Clone, but overwrites and returns dst, reusing its buffers.
// That needs a dst that Clone or CloneInto returned, or an empty Batch. If dst is
// nil or is lent, by a scan or a [Builder], it is left alone and the copy is new.
func (b *Batch) CloneInto(dst *Batch) *Batch {
	if b.handle().IsExpired() {
		panic(ErrExpired)
	}
	return (*Batch)(b.handle().CloneInto(dst.handle()))
}

// A Row is a view of one row of a [Batch], valid for as long as the batch.
type Row struct {
	batch      *Batch
	index      int
	generation uint64
}

// Row returns row i.
func (b *Batch) Row(i int) Row {
	if b.handle().Data() == nil {
		panic(ErrExpired)
	}
	return Row{b, i, b.handle().Generation()}
}

// Rows yields each row in order.
func (b *Batch) Rows() iter.Seq[Row] {
	generation := b.handle().Generation()
	return func(yield func(Row) bool) {
		for i := range b.at(generation).NumRows() {
			if !yield(Row{b, i, generation}) {
				return
			}
		}
	}
}

// Value returns a copy of the value in column i, in the form of [Vector.Value].
func (r Row) Value(i int) any { return r.batch.at(r.generation).Column(i).Value(r.index) }

// Values returns a copy of the value in each column.
func (r Row) Values() []any {
	values := make([]any, r.batch.at(r.generation).NumColumns())
	for i := range values {
		values[i] = r.Value(i)
	}
	return values
}
