package take

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// The bounds on a reordered batch are those of a scan.
const (
	defaultBatchSize = 4096
	maxBatchBytes    = 16 << 20
)

// InOrder yields the rows with these numbers, which may come in any order and repeat. read is given them sorted and
// distinct, and must yield those rows. Unless that is the order asked for, all of them are held in memory, up to the limit ScanBytes.
func InOrder(ctx context.Context, numbers []int64, batchSize int, limits limit.Limits, read func(sorted []int64) batches) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		sorted := slices.Compact(slices.Sorted(slices.Values(numbers)))
		if slices.Equal(sorted, numbers) {
			read(sorted)(yield)
			return
		}
		held, err := hold(read(sorted), sorted, limits)
		for left := numbers; err == nil && len(left) > 0; {
			var batch *vector.Batch
			batch, err = held.gather(left[:min(len(left), cmp.Or(batchSize, defaultBatchSize))])
			if err = cmp.Or(err, ctx.Err()); err != nil {
				break
			}
			if left = left[batch.NumRows():]; !yield(batch, nil) {
				return
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// heldRows are copies of the rows with some numbers.
type heldRows struct {
	schema  *vector.Schema
	numbers []int64 // ascending
	batches []*column.Batch
	ends    []int // for each batch, the number of rows up to its end
	output  column.Batch
}

func hold(input batches, numbers []int64, limits limit.Limits) (*heldRows, error) {
	h, numRows, numBytes := &heldRows{numbers: numbers}, 0, int64(0)
	for batch, err := range input {
		if err != nil {
			return nil, err
		}
		numRows += batch.NumRows()
		h.schema, h.batches, h.ends = batch.Schema(), append(h.batches, batchdata.Of(batch.Clone())), append(h.ends, numRows)
		copied := h.batches[len(h.batches)-1]
		numBytes += sizeOf(copied.Columns...) + 8*int64(len(copied.RowIndexes))
		if err := limits.Check(limit.ScanBytes, numBytes); err != nil {
			return nil, fmt.Errorf("rows that are taken out of order are held in memory, so take fewer, or in ascending order: %w", err)
		}
	}
	if numRows != len(numbers) {
		return nil, errRowsChanged
	}
	for _, d := range h.batches[0].Columns {
		h.output.Columns = append(h.output.Columns, column.NewLike(d))
	}
	return h, nil
}

func (h *heldRows) find(number int64) (batch *column.Batch, row int) {
	rank, _ := slices.BinarySearch(h.numbers, number)
	i, _ := slices.BinarySearch(h.ends, rank+1)
	return h.batches[i], h.batches[i].Rows - (h.ends[i] - rank)
}

// gather returns a batch of the rows with these numbers, or of the first of them if they are large. It is valid until the next call.
func (h *heldRows) gather(numbers []int64) (*vector.Batch, error) {
	out := &h.output
	out.Rows, out.RowIndexes = 0, out.RowIndexes[:0]
	for _, d := range out.Columns {
		d.Truncate(0)
	}
	for ; out.Rows < len(numbers) && sizeOf(out.Columns...) < maxBatchBytes; out.Rows++ {
		src, row := h.find(numbers[out.Rows])
		for i, d := range out.Columns {
			if err := d.AppendSlot(src.Columns[i], row); err != nil {
				return nil, fmt.Errorf("column %q: %w", h.schema.Fields[i].Name, err)
			}
		}
		if src.RowIndexes != nil {
			out.RowIndexes = append(out.RowIndexes, src.RowIndexes[row])
		}
	}
	if len(out.RowIndexes) < out.Rows { // in a table, only the files with deletes have them
		out.RowIndexes = nil
	}
	return batchdata.View(h.schema, out), nil
}

func sizeOf(columns ...*column.Data) (size int64) {
	for _, d := range columns {
		size += int64(len(d.Values)) + int64(len(d.Bytes)) + 8*int64(len(d.Valid)+len(d.Bits)) + 4*int64(len(d.Offsets)) + sizeOf(d.Children...)
		if d.Indexed {
			size += sizeOf(d.Dictionary)
		}
	}
	return size
}
