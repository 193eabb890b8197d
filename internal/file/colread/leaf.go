package colread

import (
	"sync"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/schema"
)

// A leaf reads the chunks of one stored column. It counts in entries: an entry is a value, or a null or
// empty ancestor. Outside lists an entry is a row.
//
// Skipping is lazy at two levels, so that nothing is decoded unless a read follows. Skipped rows add up in
// rowsToSkip until the next read. Skipped entries then add up in page.toSkip, and are decoded only if that
// read is in the same page.
type leaf struct {
	node  *schema.Node
	scan  *page.Scan
	pages page.Reader
	page  dataPage

	row        int64 // the next one, before any skipping
	rowsToSkip int64
	lists      *lists // nil outside lists
	mark       mark

	// The batch so far.
	numEntries int
	def        levels
	values     values

	scratch levels
	masks   *masks // nil until the first read with a mask
}

// leaves are pooled since a wide file needs thousands, and each is large.
var leaves = sync.Pool{New: func() any { return new(leaf) }}

func newLeaf(node *schema.Node, scan *page.Scan, keepDictionaries bool) *leaf {
	l := leaves.Get().(*leaf)
	l.node, l.scan = node, scan
	l.def.max, l.scratch.max = node.Def, node.Def
	l.values.init(node, keepDictionaries)
	l.values.claims.budget, l.values.claims.scanBudget = scan.BatchBudget, scan.Fetcher.Budget
	if node.Rep > 0 {
		l.lists = newLists(node.Rep)
	}
	return l
}

func (l *leaf) fault(err error) error {
	return &Error{Column: l.node.Column, Offset: l.pages.Offset, Err: err}
}

func (l *leaf) open(chunk page.Chunk) {
	l.pages.Reset(l.scan, chunk)
	l.page, l.row, l.rowsToSkip = dataPage{isFirst: true}, 0, 0
	l.values.hasDictionary, l.values.chainsPrefixes, l.values.countsBooleans = false, false, chunk.Writer.CountsBooleans
	l.values.hasLongEntries = false
	if l.lists != nil {
		l.lists.open()
	}
}

func (l *leaf) begin() {
	l.numEntries = 0
	l.def.clear()
	l.values.begin()
	if l.lists != nil {
		l.lists.begin()
	}
}

// A selection says which of the next rows go into the batch.
type selection struct {
	keep bool     // false to skip them all
	mask []uint64 // nil for all
	at   int      // the bit of the next row
}

func (l *leaf) read(numRows int, rows selection) error {
	if l.rowsToSkip > 0 {
		if firstRow, moved := l.pages.SeekRow(l.row + l.rowsToSkip); moved {
			l.page, l.row, l.rowsToSkip = dataPage{}, firstRow, l.row+l.rowsToSkip-firstRow
			if l.lists != nil {
				l.lists.open()
			}
		}
		if err := l.walk(l.rowsToSkip, selection{}); err != nil {
			return err
		}
		l.rowsToSkip = 0
	}
	return l.walk(int64(numRows), rows)
}

// walk moves over rows, and appends the selected ones to the batch.
func (l *leaf) walk(numRows int64, rows selection) (err error) {
	l.row += numRows
	if l.lists != nil && numRows > 0 {
		return l.walkLists(numRows, rows)
	}
	for numRows > 0 && err == nil {
		if err := l.needPage(numRows, rows.keep); err != nil {
			return err
		}
		n := int(min(numRows, int64(l.page.left)))
		if rows.mask == nil {
			err = l.take(n, rows.keep)
		} else {
			err = l.takeSome(n, l.masks.ofRows(&rows, n))
		}
		numRows -= int64(n)
	}
	return err
}

// needPage makes sure that the current page has an entry left.
func (l *leaf) needPage(rowsMissing int64, keep bool) error {
	more, err := l.hasEntries(keep)
	if !more && err == nil {
		return errs.Corrupt("the column chunk has fewer rows than its row group: it ends at least %d early", rowsMissing)
	}
	return err
}

// take moves over n entries of the current page.
func (l *leaf) take(n int, keep bool) error {
	l.page.left -= n
	if !keep || n == 0 {
		l.page.toSkip += n
		return nil
	}
	if err := l.applySkips(); err != nil {
		return err
	}
	if err := l.addEntries(n); err != nil {
		return err
	}
	numValues, err := l.def.decodeLazily(&l.page.def, n)
	if err != nil || numValues == 0 {
		return err
	}
	if err := l.openValues(); err != nil {
		return err
	}
	return l.values.read(numValues)
}

func (l *leaf) addEntries(n int) error {
	if n > column.MaxElements-l.numEntries {
		return errs.Limit("one row of this column has over %d values", column.MaxElements)
	}
	l.numEntries += n
	return l.claimLevels()
}

// tileSize is the most levels that are decoded at a time into scratch space.
const tileSize = 4096

// applySkips opens the page, and moves its decoders past the entries that were skipped.
func (l *leaf) applySkips() error {
	if err := l.openLevels(); err != nil {
		return err
	}
	numValues := 0
	for l.page.toSkip > 0 {
		n := min(l.page.toSkip, tileSize)
		l.scratch.clear()
		present, err := l.scratch.decodeLazily(&l.page.def, n)
		if err != nil {
			return err
		}
		l.page.toSkip -= n
		numValues += present
	}
	if numValues == 0 {
		return nil
	}
	if err := l.openValues(); err != nil {
		return err
	}
	return l.values.decoder.Skip(numValues)
}

func (l *leaf) finish() error {
	out := &l.values.out
	l.findSlots(out, l.node)
	out.Nulls = 0
	if l.values.count < out.Len {
		l.findNulls(out, l.node)
	}
	if err := l.values.finish(); err != nil {
		return err
	}
	l.setOwners()
	return nil
}

// setOwners records which buffers hold the finished batch, so that it can be retained without a copy.
func (l *leaf) setOwners() {
	v := &l.values
	v.out.ValuesOwner = &v.slots
	if v.inPlace {
		v.out.ValuesOwner = l.pages.Owner(v.out.Values)
	}
	switch v.borrowed {
	case noLender:
		v.out.BytesOwner = &v.own
	case pageLender:
		v.out.BytesOwner = l.pages.Owner(v.out.Bytes)
	case dictionaryLender:
		v.out.BytesOwner = &v.dictionaryPage
	}
}

// releasePages frees the page and dictionary buffers that the finished batch does not point into.
func (l *leaf) releasePages() {
	v := &l.values
	if v.borrowed != pageLender && !v.inPlace {
		l.pages.Release()
	}
	if !v.out.Indexed {
		v.hasDictionary = false
		v.dictionaryEntries.Release()
		v.claims.dictionaryEntries.Drop()
		if v.borrowed != dictionaryLender {
			v.dictionaryPage.Release()
			v.claims.dictionaryPage.Drop()
		}
	}
}

func (l *leaf) release() {
	l.releaseBatch()
	l.pages.Release()
	l.scratch.release()
	l.values.dictionaryEntries.Release()
	l.values.dictionaryPage.Release()
	if l.lists != nil {
		l.lists.release()
	}
	if l.masks != nil {
		l.masks.release()
	}
	*l = leaf{}
	leaves.Put(l)
}
