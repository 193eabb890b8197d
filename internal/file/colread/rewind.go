package colread

import (
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/file/page"
)

// The size of a row is known only once it is decoded, so a batch can turn out too large. The scan then
// rewinds, and reads fewer rows. To keep marks cheap, they save no decoder state: a leaf returns to the
// start of a page, and skips from there.

// A mark is where a leaf stood before a batch.
type mark struct {
	row, rowsToSkip int64

	place      page.Place
	placeRow   int64 // the first row that starts after place
	isFirst    bool  // place is before the chunk's dictionary, if it has one
	hadReached bool  // the page after place had been reached, and so counted in the scan's Stats
	hadOpened  bool
}

// Mark notes the column's position, for Rewind.
func (c *Column) Mark() {
	for _, l := range c.leaves {
		l.setMark()
	}
}

func (l *leaf) setMark() {
	m := &l.mark
	m.row, m.rowsToSkip = l.row, l.rowsToSkip
	if l.values.chainsPrefixes { // no later page can be decoded by itself
		return
	}
	m.isFirst, m.hadReached, m.hadOpened = l.page.isFirst, l.page.left > 0, l.page.left > 0 && l.page.levelsOpen
	switch {
	case !m.hadReached:
		m.place, m.placeRow = l.pages.After(), l.row
	case l.lists != nil:
		m.place, m.placeRow = l.pages.Before(), l.row-int64(l.page.rowsStarted)
	default:
		m.place, m.placeRow = l.pages.Before(), l.row-int64(int(l.pages.Header.NumValues)-l.page.left)
	}
}

// Rewind drops the batch, and returns to the last Mark in this row group. It may follow
// an error that matches ErrLimit. The scan's counts of pages must be those at the mark.
func (c *Column) Rewind() error {
	c.Begin()
	for _, l := range c.leaves {
		if err := l.rewind(); err != nil {
			return l.fault(err)
		}
	}
	return nil
}

func (l *leaf) rewind() error {
	m := &l.mark
	if l.row == m.row {
		l.rowsToSkip = m.rowsToSkip
		return nil
	}
	if m.hadOpened {
		l.scan.PagesRead--
		l.scan.PagesSkipped++
	}
	if m.hadReached && !l.pages.HasIndex() {
		l.scan.PagesSkipped--
	}
	l.pages.Return(m.place)
	l.page, l.values.chainsPrefixes = dataPage{isFirst: m.isFirst}, false
	l.row, l.rowsToSkip = m.placeRow, m.row+m.rowsToSkip-m.placeRow
	if l.lists == nil {
		return nil
	}
	l.lists.open()
	if l.row == 0 {
		return nil
	}
	l.lists.inRow = true // the page may start with the rest of an earlier row
	return l.walkLists(0, selection{})
}

// ReleaseBatch returns the batch buffers to the pool, and their reservations to the budget. Otherwise they
// stay at their peak size. The column can still read its next batch.
func (c *Column) ReleaseBatch() {
	for _, l := range c.leaves {
		l.releaseBatch()
	}
	for _, g := range c.groups {
		mem.Put(&g.data.Valid)
		mem.Put(&g.data.Offsets)
		if g.variants != nil {
			g.variants.Release()
		}
	}
}

func (l *leaf) releaseBatch() {
	l.def.release()
	l.values.releaseBatch()
	if l.lists != nil {
		l.lists.releaseBatch()
	}
}
