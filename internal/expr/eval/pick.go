package eval

import (
	"fmt"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/vector"
)

// A Picker copies the marked rows of a batch to buffers that it reuses.
//
// If every row stays, the result is the input itself. Otherwise it is a copy that shares
// dictionaries and the bytes of strings with the input. Either way it is valid until the next call, and no
// longer than the input. Row indexes are copied with their rows.
type Picker struct {
	mask       []uint64
	columns    []*column.Gatherer
	rowIndexes []int64
	data       column.Batch
	view       *vector.Batch // of data
}

// mark sets the mask to the rows [from, to) of numRows.
func (p *Picker) mark(numRows, from, to int) {
	p.mask = mem.Resized(p.mask, kernel.Words(numRows))
	clear(p.mask)
	if from < to {
		kernel.Fill(p.mask, from, to-from)
	}
}

// Pick returns the rows whose bit is set in mask.
func (p *Picker) Pick(batch *vector.Batch, mask []uint64) (*vector.Batch, error) {
	src := batchdata.Of(batch)
	p.data.Rows = kernel.Count(mask)
	if p.data.Rows == src.Rows {
		return batch, nil
	}
	p.data.Columns = p.data.Columns[:0]
	for i, d := range src.Columns {
		if i == len(p.columns) {
			p.columns = append(p.columns, &column.Gatherer{KeepDictionary: true, SharesBytes: true})
		}
		g := p.columns[i]
		g.Reset()
		if err := g.Add(d, mask); err != nil {
			return nil, fmt.Errorf("column %q: %w", batch.Column(i).Name(), err)
		}
		p.data.Columns = append(p.data.Columns, &g.Data)
	}
	p.data.RowIndexes = nil
	if src.RowIndexes != nil {
		p.rowIndexes = mem.Resized(p.rowIndexes, src.Rows)
		kernel.Compact(mem.Bytes(p.rowIndexes), mem.Bytes(src.RowIndexes), mem.SizeOf[int64](), mask)
		p.data.RowIndexes = p.rowIndexes[:p.data.Rows]
	}
	if p.view == nil || p.view.Schema() != batch.Schema() {
		p.view = batchdata.View(batch.Schema(), &p.data)
	}
	return p.view, nil
}

// A Slicer copies ranges of rows out of batches, whose schemas may differ. Its
// zero value is ready to use, by one goroutine at a time.
type Slicer struct {
	rows Picker
}

// Slice returns the rows [from, to) of the batch. They are valid until the next call, and no longer than the batch.
func (s *Slicer) Slice(batch *vector.Batch, from, to int) (*vector.Batch, error) {
	if from < 0 || to < from || to > batch.NumRows() {
		return nil, fmt.Errorf("the rows [%d, %d) are not within a batch of %d", from, to, batch.NumRows())
	}
	s.rows.mark(batch.NumRows(), from, to)
	return s.rows.Pick(batch, s.rows.mask)
}
