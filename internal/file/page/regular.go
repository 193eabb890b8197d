package page

import (
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
)

// RegularRows reads the headers of a chunk's first data pages, and returns the rows that each has.
// It returns 0 if they differ, are unknown or cannot be read, or if the chunk has a single page.
func RegularRows(fetcher *fetch.Fetcher, chunk Chunk) (numRows int64) {
	const numPages, headerSize = 3, 256
	if chunk.InList {
		return 0
	}
	var r Reader
	r.Reset(&Scan{Fetcher: fetcher, Barrier: func(int, fetch.Range) int64 { return chunk.End }}, chunk)
	defer r.Release()
	for r.nextPage < numPages {
		r.stream.Expect(min(r.next+headerSize, chunk.End))
		found, _ := r.Next()
		switch rows := int64(r.Header.NumValues); {
		case !found:
			return 0
		case r.Header.Type == format.DictionaryPage:
		case r.Complete(): // the last page may be shorter
			return numRows
		case r.nextPage > 1 && rows != numRows:
			return 0
		default:
			numRows = rows
		}
	}
	return numRows
}
