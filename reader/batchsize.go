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

	// By default, a batch ends when its largest leaf column has about cacheBytes, so that long values are still in
	// cache when they are used. Each leaf adds cacheBytesPerLeaf, which pays for its cost per batch.
	cacheBytes        = 512 << 10
	cacheBytesPerLeaf = 4 << 10

	// A batch may use minBatchBytes, plus batchBytesPerLeaf for each leaf column, so that wide rows
	// still come in long batches.
	minBatchBytes     = 16 << 20
	batchBytesPerLeaf = 32 << 10
	maxBatchBytes     = 80 << 20
)

// A batchSizer chooses the number of rows in each batch, to keep batches within a byte budget.
//
// The footer gives only a first estimate: shared prefixes, dictionaries and runs hide the size of values,
// and rows vary. So each buffer checks the budget before it grows, and a batch that exceeds it is read
// again with fewer rows. After a small batch, the next one gets more rows.
type batchSizer struct {
	rows, maxRows int
	bytes         int64 // of the current batch so far
	maxBytes      int64
	budget        *limit.Budget
	maxLeafBytes  float64 // by the footer's estimate; 0 if the user has chosen the batch size
}

func (s *batchSizer) init(opts *Options, numLeaves int, scan *limit.Budget) {
	s.maxRows = min(cmp.Or(opts.BatchSize, defaultBatchSize), column.MaxElements)
	s.maxBytes = scan.Allow(min(minBatchBytes+batchBytesPerLeaf*int64(numLeaves), maxBatchBytes))
	s.rows = s.maxRows
	if opts.BatchSize == 0 {
		s.maxLeafBytes = cacheBytes + cacheBytesPerLeaf*float64(numLeaves)
	}
}

// expect lowers the row count to fit the footer's estimate for a row group, with a margin for larger rows.
func (s *batchSizer) expect(bytesPerRow, ofLargestLeaf float64) {
	if s.maxLeafBytes > 0 {
		s.maxRows = int(max(1, min(defaultBatchSize, s.maxLeafBytes/ofLargestLeaf)))
	}
	s.rows = int(max(1, min(float64(s.rows), float64(s.maxRows), 0.75*float64(s.maxBytes)/bytesPerRow)))
}

// hasLongValues reports whether the default size was lowered to keep a column in cache.
func (s *batchSizer) hasLongValues() bool { return s.maxLeafBytes > 0 && s.maxRows < defaultBatchSize }

func (s *batchSizer) begin() {
	s.bytes = 0
	if s.rows == 1 { // a single row is bounded only by the scan's limits
		s.budget.Resize(math.MaxInt64)
	} else {
		s.budget.Resize(s.maxBytes)
	}
}

// add counts a finished part of the batch. The size includes strings that point into pages, which were
// never charged to the budget.
func (s *batchSizer) add(bytes int64) error {
	s.bytes += bytes
	if s.bytes > s.maxBytes && s.rows > 1 {
		return limit.ErrBatchFull
	}
	return nil
}

// shrink lowers the row count after a batch of numRows exceeded the budget. numRows is 0 if it failed
// before its rows were chosen.
func (s *batchSizer) shrink(numRows int) { s.rows = max(1, cmp.Or(numRows, s.rows)/4) }

// grow doubles the row count if a batch of twice the last one's size would fit comfortably.
func (s *batchSizer) grow(scratchBytes int64) {
	if s.bytes+scratchBytes < s.maxBytes/8*3 {
		s.rows += min(s.rows, s.maxRows-s.rows)
	}
}

// A checkpoint is the state of a group reader before a batch. Columns save their own positions: see mark.
type checkpoint struct {
	row                     int64 // the next row to read
	quota                   quota
	rowsDecoded             int64
	pagesRead, pagesSkipped int64
}

// readBatch fills the batch with the next chosen rows that pass the filter, which may be none. If a limit
// is exceeded it retries with fewer rows, so it returns a limit error only for a single row.
func (g *groupReader) readBatch() error {
	if g.size.budget.Used() > g.size.maxBytes { // the last batch was one oversized row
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
			return g.errorInGroup(err)
		}
		g.size.shrink(g.data.Rows)
		if err := g.rewind(start); err != nil {
			return g.errorInGroup(err)
		}
	}
	if !g.done() { // the last batch of a task may be short, so its size is no guide
		g.size.grow(g.filter.scratchBytes())
	}
	return nil
}

func (g *groupReader) checkpoint() checkpoint {
	c := checkpoint{
		row: g.rows.ranges[g.rows.next].Start, rowsDecoded: g.counts.RowsDecoded,
		pagesRead: g.pages.PagesRead, pagesSkipped: g.pages.PagesSkipped,
	}
	g.marked = g.marked[:0]
	if g.filter != nil && g.quota != nil {
		c.quota = *g.quota
	}
	return c
}

// mark saves a column's position for rewind. Call it before reading the column.
func (g *groupReader) mark(c *colread.Column) {
	c.Mark()
	g.marked = append(g.marked, c)
}

func (g *groupReader) rewind(to checkpoint) error {
	g.rows = rowCursor{ranges: intersect(g.rows.ranges[:0], g.chosen, to.row, g.endRow)}
	g.counts.RowsDecoded, g.pages.PagesRead, g.pages.PagesSkipped = to.rowsDecoded, to.pagesRead, to.pagesSkipped
	if g.filter != nil {
		g.filter.rewind()
		if g.quota != nil {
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

// releaseBatch frees the batch buffers of all columns, so that a column that was large in earlier rows
// does not keep the budget from the others.
func (g *groupReader) releaseBatch() {
	for i := range g.columns {
		g.columns[i].ReleaseBatch()
	}
	if g.filter != nil {
		g.filter.releaseBatch()
	}
}
