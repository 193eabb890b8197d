package reader

import (
	"cmp"
	"errors"
	"math"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/colread"
)

const (
	// defaultBatchSize keeps a few columns in cache, and makes the cost per batch negligible.
	defaultBatchSize = 4096

	// A batch may take minBatchBytes, and more with each leaf, so that wide rows still come in long batches.
	minBatchBytes     = 16 << 20
	batchBytesPerLeaf = 32 << 10
	maxBatchBytes     = 80 << 20
)

// A batchSizer chooses the rows of batches so that they stay within their bytes.
//
// The footer gives a first guess, which proves nothing: shared prefixes, dictionaries and runs
// hide the size of values, and rows differ. So each buffer asks the budget before it grows, and
// a batch that is refused is read again with fewer rows. Small batches make the next one longer.
type batchSizer struct {
	rows, maxRows int
	bytes         int64 // of the current batch so far
	maxBytes      int64
	budget        *limit.Budget
}

func (s *batchSizer) init(opts *Options, numLeaves int, scan *limit.Budget) {
	s.maxRows = min(cmp.Or(opts.BatchSize, defaultBatchSize), column.MaxElements)
	s.maxBytes = scan.Allow(min(minBatchBytes+batchBytesPerLeaf*int64(numLeaves), maxBatchBytes))
	s.rows = s.maxRows
}

// expect takes the footer's estimate for a row group, and leaves room for rows that are a little larger.
func (s *batchSizer) expect(bytesPerRow float64) {
	s.rows = int(max(1, min(float64(s.rows), 0.75*float64(s.maxBytes)/bytesPerRow)))
}

func (s *batchSizer) begin() {
	s.bytes = 0
	if s.rows == 1 { // only the scan's limits refuse a single row
		s.budget.Resize(math.MaxInt64)
	} else {
		s.budget.Resize(s.maxBytes)
	}
}

// add counts a finished part of the batch, with the strings that it borrows and so never asked the budget for.
func (s *batchSizer) add(bytes int64) error {
	if s.bytes += bytes; s.bytes > s.maxBytes && s.rows > 1 {
		return limit.ErrBatchFull
	}
	return nil
}

// shrink follows a batch that was refused at that many rows, or before it had any.
func (s *batchSizer) shrink(numRows int) { s.rows = max(1, cmp.Or(numRows, s.rows)/4) }

// grow doubles the rows after a batch that would still have had room to spare.
func (s *batchSizer) grow(scratchBytes int64) {
	if s.bytes+scratchBytes < s.maxBytes/8*3 {
		s.rows += min(s.rows, s.maxRows-s.rows)
	}
}

// A checkpoint is the state of a group reader before a batch, besides the marks of its columns.
type checkpoint struct {
	row                     int64 // the next chosen one
	quota                   quota
	rowsDecoded             int64
	pagesRead, pagesSkipped int64
}

// readBatch fills the batch with the next chosen rows that pass the filter, which may be none.
// Past any limit it tries fewer rows, so the error that it returns is one for a single row.
func (g *groupReader) readBatch() error {
	if g.size.budget.Used() > g.size.maxBytes { // by a single row
		g.releaseBatch()
	}
	for {
		g.size.begin()
		start := g.checkpoint()
		err := g.tryBatch()
		if err == nil {
			break
		}
		if g.size.rows == 1 || !errors.Is(err, ErrLimit) {
			return g.placed(err)
		}
		g.size.shrink(g.data.Rows)
		if err := g.rewind(start); err != nil {
			return g.placed(err)
		}
	}
	if !g.done() { // else the batch may have been cut short, and says little
		g.size.grow(g.filter.scratchBytes())
	}
	return nil
}

func (g *groupReader) checkpoint() checkpoint {
	c := checkpoint{
		row: g.rows.ranges[g.rows.next].Start, rowsDecoded: g.counts.RowsDecoded,
		pagesRead: g.pages.PagesRead, pagesSkipped: g.pages.PagesSkipped,
	}
	if g.marked = g.marked[:0]; g.filter != nil && g.quota != nil {
		c.quota = *g.quota
	}
	return c
}

// mark must come before a column moves, for rewind to bring it back.
func (g *groupReader) mark(c *colread.Column) {
	c.Mark()
	g.marked = append(g.marked, c)
}

func (g *groupReader) rewind(to checkpoint) error {
	g.rows = rowCursor{ranges: intersect(g.rows.ranges[:0], g.chosen, to.row, g.endRow)}
	g.counts.RowsDecoded, g.pages.PagesRead, g.pages.PagesSkipped = to.rowsDecoded, to.pagesRead, to.pagesSkipped
	if g.filter != nil {
		if g.filter.rewind(); g.quota != nil {
			*g.quota = to.quota
		}
	}
	g.releaseBatch()
	for _, c := range g.marked {
		if err := c.Rewind(); err != nil {
			return err
		}
	}
	return nil
}

// releaseBatch frees the buffers of all columns, so that those which were large in earlier rows leave room for others.
func (g *groupReader) releaseBatch() {
	for i := range g.columns {
		g.columns[i].ReleaseBatch()
	}
	if g.filter != nil {
		g.filter.releaseBatch()
	}
}
