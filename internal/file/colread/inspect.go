package colread

import (
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/schema"
)

// An Inspector decodes a chunk page by page, for verification, and can continue after a bad page.
type Inspector struct {
	// Pages is for the caller to move from page to page.
	Pages *page.Reader

	leaf          *leaf
	badDictionary bool
}

// Contents are what a data page was found to hold.
type Contents struct {
	NumValues   int64 // non-null values
	NumNulls    int64 // nulls and empty lists
	NumRows     int64 // rows that start in the page
	StartsInRow bool
}

// NewInspector starts before the first page of a chunk. It must be released.
func NewInspector(node *schema.Node, scan *page.Scan, chunk page.Chunk) *Inspector {
	l := newLeaf(node, scan, false)
	l.open(chunk)
	return &Inspector{Pages: &l.pages, leaf: l}
}

// Release gives the inspector's memory to the pool.
func (x *Inspector) Release() { x.leaf.release() }

// LoadDictionary decodes the current page, which is a dictionary page.
func (x *Inspector) LoadDictionary() error {
	if !x.leaf.page.isFirst {
		return errs.Corrupt("a dictionary page is not the first page of its column chunk")
	}
	err := x.leaf.loadDictionary()
	x.leaf.page.isFirst, x.badDictionary = false, err != nil
	return err
}

// CanDecode is false for a data page that needs a dictionary which has failed to load.
func (x *Inspector) CanDecode() bool { return !x.badDictionary || !x.UsesDictionary() }

// Decode passes the non-null values of the current data page to visit, a part at a time. Each part is
// valid only during the call.
func (x *Inspector) Decode(visit func(values *column.Data) error) (found Contents, err error) {
	l := x.leaf
	l.page = dataPage{left: int(x.Pages.Header.NumValues)}
	if l.page.left == 0 {
		_, err := x.Pages.Stored() // for the checksum
		return found, err
	}
	if err := l.openLevels(); err != nil {
		return found, err
	}
	const partBytes = 1 << 20
	partSize := max(1, min(tileSize, partBytes/max(1, l.values.out.Width)))
	if header := &x.Pages.Header; header.Encoding == format.DeltaByteArray { // each value can be as long as the page
		partSize = max(1, min(partSize, 32*partBytes/max(1, int(header.UncompressedSize))))
	}
	for l.page.left > 0 {
		if err := x.decodePart(&found, min(l.page.left, partSize)); err != nil {
			return found, err
		}
		if err := visit(&l.values.out); err != nil {
			return found, err
		}
	}
	return found, nil
}

func (x *Inspector) decodePart(found *Contents, n int) error {
	l, numRows := x.leaf, n
	l.begin()
	if s := l.lists; s != nil {
		if _, err := s.rep.decode(&l.page.rep, n); err != nil {
			return err
		}
		s.rep.atMost(&s.rowStarts, 0)
		numRows = kernel.Count(s.rowStarts)
		if found.NumValues+found.NumNulls == 0 {
			found.StartsInRow = !column.Bit(s.rowStarts, 0)
		}
	}
	if err := l.take(n, true); err != nil {
		return err
	}
	v := &l.values
	found.NumValues += int64(v.count)
	found.NumNulls += int64(n - v.count)
	found.NumRows += int64(numRows)
	v.out.Len, v.out.Nulls = v.count, 0
	return v.finish()
}

// UsesDictionary reports whether the current data page holds indices into the dictionary.
func (x *Inspector) UsesDictionary() bool { return usesDictionary(x.Pages.Header.Encoding) }
