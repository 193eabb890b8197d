package reader

import (
	"context"
	"errors"
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/colread"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/prune"
	"github.com/parqvec/parqvec/vector"
)

// A groupReader decodes one row group after another into the same batch.
type groupReader struct {
	ctx        context.Context
	file       *File
	opts       *Options
	quota      *quota
	meter      *progress.Meter
	prefetcher *fetch.Prefetcher // nil unless the source is a ParallelSource

	pages        page.Scan
	indexFetcher *fetch.Fetcher
	indexes      *prune.Indexes   // nil until needed
	filter       *rowFilter       // nil if the scan has no filter
	columns      []colread.Column // output columns that the filter does not collect
	computed     []*rangeColumn   // output columns that are range indexes
	chunks       []*page.Reader   // of all leaves: first the filter's, then the columns'

	data  column.Batch
	batch *vector.Batch // the view of data

	// The current row group.
	sequence int
	index    int
	chosen   []RowRange // the rows left after pruning
	rows     rowCursor
	endRow   int64 // of the task
	row      int64 // the row that the output columns have reached

	// The current batch.
	size   batchSizer
	runs   []run
	masks  []uint64          // storage for the masks of the runs, if there is no filter
	marked []*colread.Column // the columns to rewind if the batch is too large

	counts Stats
}

// newGroupReader needs a quota only for a filter with an offset or a limit.
func newGroupReader(ctx context.Context, f *File, opts *Options, q *quota, budget *limit.Budget) (*groupReader, error) {
	output, nodes, err := f.schema.Project(opts.Columns)
	if err != nil {
		return nil, err
	}
	g := &groupReader{ctx: ctx, file: f, opts: opts, indexFetcher: fetch.New(f.source)}
	if opts.Offset > 0 || opts.Limit != nil {
		g.quota = q
	}
	g.indexFetcher.Known, g.indexFetcher.KnownStart = f.dataTail, f.dataEnd-int64(len(f.dataTail))
	g.size.budget = budget.ForBatch()
	g.pages = page.Scan{
		Fetcher:       fetch.New(f.source),
		SkipChecksums: opts.SkipChecksums,
		Limits:        f.limits,
		BatchBudget:   g.size.budget,
		Barrier:       func(column int, chunk fetch.Range) int64 { return f.barrier(g.index, column, chunk) },
	}
	g.pages.Fetcher.Budget, g.indexFetcher.Budget = budget, budget
	if opts.Filter != nil {
		if g.filter, err = newRowFilter(g); err != nil {
			return nil, err
		}
	}
	g.columns, g.data.Columns = make([]colread.Column, 0, len(nodes)), make([]*column.Data, len(nodes))
	for i := range nodes {
		if nodes[i].Range != nil {
			c := newRangeColumn(nodes[i].Range)
			g.computed, g.data.Columns[i] = append(g.computed, c), &c.data
			continue
		}
		if g.filter != nil {
			g.data.Columns[i] = g.filter.outputStorage(&nodes[i], opts.KeepDictionaries)
			if g.data.Columns[i] != nil {
				continue
			}
		}
		g.columns = append(g.columns, colread.Column{})
		c := &g.columns[len(g.columns)-1]
		c.Init(&nodes[i], &g.pages, opts.KeepDictionaries)
		g.data.Columns[i], g.chunks = c.Data, c.AppendPages(g.chunks)
	}
	g.size.init(opts, len(g.chunks), budget)
	g.marked = make([]*colread.Column, 0, len(g.chunks))
	g.batch = batchdata.View(output, &g.data)
	return g, nil
}

func (g *groupReader) done() bool { return g.rows.done() }

// begin starts a task. If the previous task was in the same row group, it continues from the current position.
func (g *groupReader) begin(ctx context.Context, t task) error {
	g.ctx, g.pages.Fetcher.Context, g.indexFetcher.Context = ctx, ctx, ctx
	if g.filter == nil { // a filter may pass values to a user's function before the batch is complete and checked
		g.pages.Fetcher.DeferVersionChecks()
	}
	if g.sequence != t.sequence {
		counts, numSkipped := g.counts, g.pages.PagesSkipped
		if err := g.pages.Fetcher.Confirm(g.open(t)); err != nil {
			return err
		}
		if !t.first { // another worker has counted the row group
			g.counts, g.pages.PagesSkipped = counts, numSkipped
		}
		g.chosen = append(g.chosen[:0], g.rows.ranges...)
	}
	g.rows = rowCursor{ranges: intersect(g.rows.ranges[:0], g.chosen, t.part.Start, t.part.End)}
	g.endRow, g.meter = t.part.End, progress.From(ctx)
	g.meter.Advance(t.part.End - t.part.Start - countRows(g.rows.ranges)) // pruned rows count as done
	return nil
}

// next fills the batch, and reports false at the end of the task.
func (g *groupReader) next() (bool, error) {
	for !g.done() {
		if err := g.ctx.Err(); err != nil {
			return false, err
		}
		before := g.counts.RowsDecoded
		err := g.pages.Fetcher.Confirm(g.readBatch())
		g.meter.Advance(g.counts.RowsDecoded - before)
		if err != nil || g.data.Rows > 0 {
			return err == nil, err
		}
	}
	g.closePrefetched()
	return false, nil
}

func (g *groupReader) firstRow() int64 { return g.file.firstRows[g.index] }

func (g *groupReader) numRows() int64 { return g.file.footer.RowGroups[g.index].NumRows }

// tryBatch is one attempt of readBatch.
func (g *groupReader) tryBatch() error {
	g.runs, g.data.Rows = g.runs[:0], 0
	if g.filter != nil {
		if err := g.filter.findRows(); err != nil {
			return err
		}
	} else {
		g.takeRows()
	}
	if g.data.Rows == 0 {
		return nil
	}
	if err := g.size.add(g.computedBytesPerRow() * int64(g.data.Rows)); err != nil {
		return err
	}
	end := g.runs[len(g.runs)-1].end()
	for i := range g.columns {
		c := &g.columns[i]
		g.mark(c)
		if err := g.readRuns(c, g.row, g.runs...); err != nil {
			return err
		}
		if err := g.size.add(c.Size()); err != nil {
			return err
		}
		if end == g.numRows() {
			c.ReleasePages()
		}
	}
	g.row = end
	for _, c := range g.computed {
		c.fill(g.firstRow(), g.data.Rows, g.runs...)
	}
	if g.opts.RowIndexes {
		mem.Reuse(&g.data.RowIndexes, g.data.Rows)
		numberRows(g.data.RowIndexes, g.firstRow(), g.runs)
	}
	g.counts.RowsReturned += int64(g.data.Rows)
	return nil
}

// readRuns decodes the runs into one batch of column c, which is positioned at row.
func (g *groupReader) readRuns(c *colread.Column, row int64, runs ...run) (err error) {
	c.Begin()
	for _, r := range runs {
		c.Skip(r.start - row)
		if r.mask == nil {
			err = c.Read(r.numRows)
		} else {
			err = c.ReadSome(r.numRows, r.mask)
		}
		if err != nil {
			return err
		}
		row = r.end()
	}
	if row == g.numRows() {
		if err := c.CheckEnd(); err != nil {
			return err
		}
	}
	return c.Finish()
}

// computedBytesPerRow returns the bytes per row of the range indexes and row indexes.
func (g *groupReader) computedBytesPerRow() int64 {
	if g.opts.RowIndexes {
		return int64Width * int64(len(g.computed)+1)
	}
	return int64Width * int64(len(g.computed))
}

// numberRows fills dst with the positions in the file of the rows that the runs take.
func numberRows(dst []int64, firstRow int64, runs []run) {
	indexes := dst[:0]
	for _, r := range runs {
		first := firstRow + r.start
		if r.mask == nil {
			all := dst[len(indexes):][:r.numRows]
			for i := range all {
				all[i] = first + int64(i)
			}
			indexes = dst[:len(indexes)+r.numRows]
		}
		for i, word := range r.mask {
			for ; word != 0; word &= word - 1 {
				indexes = append(indexes, first+int64(64*i+bits.TrailingZeros64(word)))
			}
		}
	}
}

// errorInGroup adds the file and the row group to an error and, if it is a column's, the column and page.
func (g *groupReader) errorInGroup(err error) error {
	fault, ok := errors.AsType[*colread.Error](err)
	if !ok {
		return &Error{File: g.file.name, RowGroup: g.index, Err: err}
	}
	placed := g.file.errorInChunk(g.index, fault.Column, fault.Err)
	placed.Offset = fault.Offset
	return placed
}

func (g *groupReader) stats() Stats {
	stats := g.counts
	stats.PagesRead, stats.PagesSkipped = g.pages.PagesRead, g.pages.PagesSkipped
	stats.ReadCalls, stats.BytesRead = g.pages.Fetcher.Calls+g.indexFetcher.Calls, g.pages.Fetcher.Bytes+g.indexFetcher.Bytes
	return stats
}

func (g *groupReader) release() {
	for i := range g.columns {
		g.columns[i].Release()
	}
	if g.filter != nil {
		g.filter.release()
	}
	for _, c := range g.computed {
		mem.Put(&c.data.Values)
	}
	g.pages.Fetcher.Reset()
	g.indexFetcher.Reset()
	mem.Put(&g.data.RowIndexes)
	mem.Put(&g.masks)
}
