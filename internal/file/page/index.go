package page

import (
	"sort"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/format"
)

// ErrWrongIndex is for a page that contradicts the index which led to it.
var ErrWrongIndex = errs.Corrupt("the page is not what the page index says; disable pruning by the page index to read on")

// Describes reports whether an offset index is consistent with the chunk: its pages are contiguous up to
// the chunk's end, and their first rows increase.
func Describes(index []format.PageLocation, c *Chunk) bool {
	if len(index) == 0 || index[0].FirstRow != 0 || index[0].Offset < c.Start || c.DataStart != 0 && index[0].Offset != c.DataStart {
		return false
	}
	offset := index[0].Offset
	for i, page := range index {
		if page.Offset != offset || page.Size <= 0 || page.FirstRow >= EndRow(index, i, c.NumRows) {
			return false
		}
		offset += int64(page.Size)
	}
	return offset == c.End
}

// EndRow returns the row that follows page i.
func EndRow(index []format.PageLocation, i int, numRows int64) int64 {
	if i+1 < len(index) {
		return index[i+1].FirstRow
	}
	return numRows
}

// UseIndex gives the reader an offset index that Describes its chunk, before the
// first data page. It can then seek, and reads no page before it is needed.
func (r *Reader) UseIndex(index []format.PageLocation) {
	r.index = index
	r.scan.PagesSkipped += int64(len(index))
}

// HasIndex reports whether UseIndex was called for this chunk.
func (r *Reader) HasIndex() bool { return r.index != nil }

// IndexedRows returns the number of rows that the index gives the current data page.
func (r *Reader) IndexedRows() int64 {
	return EndRow(r.index, r.nextPage-1, r.chunk.NumRows) - r.index[r.nextPage-1].FirstRow
}

// SeekRow makes Next find the page that holds row, and returns that page's first
// row. It does nothing if it has no index, or has found that page already.
func (r *Reader) SeekRow(row int64) (firstRow int64, moved bool) {
	i := sort.Search(len(r.index), func(i int) bool { return r.index[i].FirstRow > row }) - 1
	if i < r.nextPage {
		return 0, false
	}
	if i > r.nextPage {
		r.streak = 0
	}
	r.nextPage, r.next = i, r.index[i].Offset
	return r.index[i].FirstRow, true
}

// expect sets the stream's read-ahead to the number of pages just read consecutively, less one. So a
// look-up reads only its own pages, and a scan soon makes large reads.
func (r *Reader) expect() {
	switch {
	case r.index == nil || r.nextPage < r.expectedPage:
	case r.Offset < r.index[0].Offset:
		r.stream.Expect(r.index[0].Offset)
	default:
		r.expectedPage = min(r.nextPage+max(1, r.streak-1), len(r.index))
		last := r.index[r.expectedPage-1]
		r.stream.Expect(last.Offset + int64(last.Size))
	}
}

// enterDataPage counts a data page, and checks it against the offset index if one is in use.
func (r *Reader) enterDataPage() error {
	r.nextPage++
	if r.index == nil {
		r.scan.PagesSkipped++
		return nil
	}
	stated := r.index[r.nextPage-1]
	r.streak++
	if r.Offset != stated.Offset || r.next-r.Offset != int64(stated.Size) || !r.chunk.InList && r.IndexedRows() != int64(r.Header.NumValues) {
		return ErrWrongIndex
	}
	return nil
}
