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

// A footer counts rows three times: in all, for each row group, and as the values
// of each chunk. Writers get the first and the last wrong, so the row groups count.
// A scan that reads a chunk to its end finds out if they are wrong too. Any other
// scan would not, so where the counts disagree it counts the rows in the pages.

// countRows numbers the rows of the file.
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
		if group.NumRows == 0 && holdsValues(group) { // no scan would come to it
			return errs.Corrupt("row group %d states no rows, but its columns hold values", i)
		}
		f.firstRows[i+1] = f.firstRows[i] + group.NumRows
	}
	if f.totalDisagrees() && f.mayHaveLostRows() {
		return errs.Corrupt("the footer is damaged: it states %d rows, but its row groups have %d", f.footer.NumRows, f.NumRows())
	}
	return nil
}

// mayHaveLostRows looks for the traces of damage that hides a row group from every scan.
// A shorter list of them ends the footer early, and one that is garbled can seem empty.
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

// totalDisagrees passes over a total of 0, which is one that was never filled in.
func (f *File) totalDisagrees() bool { return f.footer.NumRows != 0 && f.footer.NumRows != f.NumRows() }

// castsDoubt reports whether the footer gives reason to think that a chunk has other rows than its row group.
func (f *File) castsDoubt(c *page.Chunk) bool {
	if c.InList {
		return c.NumValues < c.NumRows || f.totalDisagrees()
	}
	return c.NumValues != c.NumRows
}

// recount counts the rows in the pages of a chunk, if they are in doubt.
func (g *groupReader) recount(c *page.Chunk) error {
	if !g.file.castsDoubt(c) {
		return nil
	}
	uncounted := g.pages // these pages are no part of the scan's statistics
	return colread.CheckRows(g.file.schema.Leaves[c.Column], &uncounted, *c)
}

// recountUnread serves a row group of which no column is read, by one that stands for all.
func (g *groupReader) recountUnread() error {
	leaves := g.file.schema.Leaves
	// An authentic footer is as it was written, and a witness would cost a key.
	if c := g.file.crypt; len(leaves) == 0 || g.numRows() == 0 || c != nil && c.FooterAuthentic {
		return nil
	}
	witness := leaves[max(0, slices.IndexFunc(leaves, func(leaf *schema.Node) bool { return leaf.Rep == 0 }))]
	if chunk, err := g.file.locate(g.ctx, g.index, witness); err == nil { // else it is an error for a scan that reads it
		return g.recount(&chunk)
	}
	return nil
}

// recountFile serves a scan that goes by the positions of rows, which depend on row groups that it does not read.
func (g *groupReader) recountFile(ctx context.Context) error {
	if o := g.opts; !g.file.totalDisagrees() || o.Offset == 0 && o.RowRanges == nil && !o.RowIndexes {
		return nil
	}
	g.pages.Fetcher.Context = ctx
	for g.index = range g.file.footer.RowGroups {
		if err := g.recountUnread(); err != nil {
			return g.placed(err)
		}
	}
	return nil
}
