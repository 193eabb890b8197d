package colread

import (
	"errors"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/schema"
)

// CheckRows returns an error if a chunk's pages hold more or fewer rows than its row group. It decodes no value.
func CheckRows(node *schema.Node, scan *page.Scan, chunk page.Chunk) error {
	l := newLeaf(node, scan, false)
	defer l.release()
	l.open(chunk)
	err := l.walk(chunk.NumRows, selection{})
	if err == nil {
		err = l.checkEnd()
	}
	if err != nil {
		return l.fault(err)
	}
	return nil
}

// checkEnd returns an error if entries follow the row group's last row.
func (l *leaf) checkEnd() error {
	if l.rowsToSkip > 0 || l.page.left == 0 && l.pages.Exhausted() {
		return nil
	}
	// Some writers overstate a chunk's size, so the bytes after its last value need not be a valid page.
	isComplete := l.page.left == 0 && l.pages.Complete()
	if isComplete && l.pages.AtBarrier() {
		return nil
	}
	more, err := l.hasEntries(false)
	switch {
	case more:
		return errs.Corrupt("the column chunk has more rows than its row group")
	case isComplete && errors.Is(err, errs.ErrCorrupt):
		return nil
	}
	return err
}

// checkLevels checks the levels of a page that has just been opened against the offset index and, for
// BYTE_STREAM_SPLIT, the size of the values.
func (l *leaf) checkLevels() error {
	if l.lists != nil && l.pages.HasIndex() {
		numRows, err := l.countLevels(&l.lists.ahead, l.page.rep, 0)
		if err != nil {
			return err
		}
		if int64(numRows) != l.pages.IndexedRows() {
			return page.ErrWrongIndex
		}
	}
	if l.pages.Header.Encoding == format.ByteStreamSplit && l.values.storedWidth > 0 {
		return l.checkStreams()
	}
	return nil
}

// checkStreams refuses extra bytes in BYTE_STREAM_SPLIT. They could be padding after each stream or after
// the last, and a wrong guess would corrupt every value.
func (l *leaf) checkStreams() error {
	header, size, width := &l.pages.Header, int64(len(l.page.rest)), int64(l.values.storedWidth)
	if header.Type == format.DataPageV2 && l.pages.IsCompressed() {
		size = int64(header.UncompressedSize - header.RepetitionBytes - header.DefinitionBytes)
	}
	numValues := int(header.NumValues)
	if l.node.Def > 0 {
		numNulls, err := l.countLevels(&l.scratch, l.page.def, l.node.Def-1)
		if err != nil {
			return err
		}
		numValues -= numNulls
	}
	if numValues > 0 && size > int64(numValues)*width {
		return errs.Corrupt("BYTE_STREAM_SPLIT data of %d bytes is too long for the page's %d values", size, numValues)
	}
	return nil
}

// countLevels counts the page's levels that do not exceed level, with a copy of their decoder.
func (l *leaf) countLevels(tile *levels, d levelDecoder, level uint16) (count int, err error) {
	if d.packed != nil {
		d.packed = new(*d.packed)
	}
	for left := int(l.pages.Header.NumValues); left > 0; left -= tileSize {
		tile.clear()
		if _, err := tile.decode(&d, min(left, tileSize)); err != nil {
			return 0, err
		}
		count += tile.countAtMost(level)
	}
	tile.clear()
	return count, nil
}

// countAtMost counts the levels of one decode that do not exceed level, which is below the maximum.
func (l *levels) countAtMost(level uint16) int {
	if l.max == 1 {
		return l.len - kernel.Count(l.bitmap)
	}
	kernel.Below(l.bitmap, l.numbers, level+1)
	return kernel.Count(l.bitmap)
}
