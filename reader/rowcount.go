package reader

import (
	"context"
	"math"
	"slices"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/colread"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/schema"
)

// A footer states row counts in three places: the file's total, each row group, and the value count of
// each chunk. Some writers get the first and the last wrong, so the reader uses the row groups' counts. A
// scan that reads a chunk to its end notices if those are wrong. Other scans would not, so when the counts
// disagree they count the rows in the pages.

// countRows fills firstRows, and checks the row counts of the row groups.
func (f *File) countRows() error {
	f.firstRows = make([]int64, len(f.footer.RowGroups)+1)
	for i := range f.footer.RowGroups {
		group := &f.footer.RowGroups[i]
		if group.NumRows < 0 || group.NumRows > math.MaxInt64-f.firstRows[i] {
			return errs.Corrupt("row group %d states %d rows", i, group.NumRows)
		}
		if group.NumRows > 0 && group.NumChunks() != len(f.schema.Leaves) {
			return errs.Corrupt("row group %d has %d columns, but the schema has %d", i, group.NumChunks(), len(f.schema.Leaves))
		}
		if group.NumRows == 0 && holdsValues(group) { // scans skip empty row groups, and would lose these values
			return errs.Corrupt("row group %d states no rows, but its columns hold values", i)
		}
		f.firstRows[i+1] = f.firstRows[i] + group.NumRows
	}
	if f.totalDisagrees() && f.mayHaveLostRows() {
		return errs.Corrupt("the footer is damaged: it states %d rows, but its row groups have %d", f.footer.NumRows, f.NumRows())
	}
	return nil
}

// mayHaveLostRows looks for signs of damage that would hide a row group from every scan: a shortened list
// of row groups ends the footer early, and a garbled row group can seem empty.
func (f *File) mayHaveLostRows() bool {
	if f.footer.SpareBytes > 0 && f.crypt == nil {
		return true
	}
	var chunk format.Chunk
	for _, group := range f.footer.RowGroups {
		for column := 0; column < group.NumChunks() && group.NumRows == 0; column++ {
			if group.Chunk(&chunk, column) != nil {
				return true
			}
		}
	}
	return false
}

func holdsValues(group *format.RowGroup) bool {
	var chunk format.Chunk
	for column := range group.NumChunks() {
		if group.Chunk(&chunk, column) == nil && chunk.NumValues > 0 {
			return true
		}
	}
	return false
}

// totalDisagrees reports whether the footer's total differs from the sum of the row groups. A total of 0
// was never filled in, and is ignored.
func (f *File) totalDisagrees() bool { return f.footer.NumRows != 0 && f.footer.NumRows != f.NumRows() }

// hasSuspectRowCount reports whether the footer suggests that a chunk's row count differs from its row group's.
func (f *File) hasSuspectRowCount(c *page.Chunk) bool {
	if c.InList {
		return c.NumValues < c.NumRows || f.totalDisagrees()
	}
	return c.NumValues != c.NumRows
}

// recount counts the rows in the pages of a chunk, if the footer's counts for it disagree.
func (g *groupReader) recount(c *page.Chunk) error {
	if !g.file.hasSuspectRowCount(c) {
		return nil
	}
	uncounted := g.pages // a copy, so that these pages do not count in the scan's Stats
	return colread.CheckRows(g.file.schema.Leaves[c.Column], &uncounted, *c)
}

// recountOneColumn checks the row count of a row group from which the scan reads no column. It checks one
// column, preferably outside any list.
func (g *groupReader) recountOneColumn() error {
	leaves := g.file.schema.Leaves
	// An authenticated footer cannot be damaged, and reading a column might need another key.
	if c := g.file.crypt; len(leaves) == 0 || g.numRows() == 0 || c != nil && c.FooterAuthentic {
		return nil
	}
	sample := leaves[max(0, slices.IndexFunc(leaves, func(leaf *schema.Node) bool { return leaf.Rep == 0 }))]
	if chunk, err := g.file.locate(g.ctx, g.index, sample); err == nil { // an error is reported only by a scan that reads the column
		return g.recount(&chunk)
	}
	return nil
}

// recountFile checks every row group if the footer's total is wrong and the scan uses row positions, since
// those depend on row groups that it does not read.
func (g *groupReader) recountFile(ctx context.Context) error {
	if o := g.opts; !g.file.totalDisagrees() || o.Offset == 0 && o.RowRanges == nil && !o.RowIndexes {
		return nil
	}
	g.pages.Fetcher.Context = ctx
	for g.index = range g.file.footer.RowGroups {
		if err := g.recountOneColumn(); err != nil {
			return g.errorInGroup(err)
		}
	}
	return nil
}
