// Package verify checks a column chunk's metadata, statistics and indexes against the contents of its pages.
//
// A scan either trusts metadata or ignores it, and stops at the first bad page. This
// package decodes every page, and checks the metadata against the specification with no
// allowance for writer quirks. Values are checked as they are decoded, so it holds only
// one page, the dictionary and the chunk's indexes in memory.
package verify

import (
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/file/colread"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/prune"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// A File is what the checks of a file's chunks share, on one goroutine.
type File struct {
	Footer  *format.Footer
	Schema  *schema.Schema
	DataEnd int64 // the offset of the footer

	Pages   *page.Scan
	Indexes *fetch.Fetcher // reads all but pages
}

// A chunk is the state of one chunk's check.
type chunk struct {
	*File
	leaf   *schema.Node
	meta   *format.Chunk
	cipher *crypt.Cipher
	report func(offset int64, fault error)

	order                 *eval.Order
	hasOrder, legacyOrder bool // see prune.OrderedBounds

	// The metadata to check. A claim about the whole chunk is dropped after its first fault, so that it is reported once.
	bounds         []bound
	index          pageIndex
	bloom          prune.BloomFilter
	onlyDictionary bool

	// The pages so far.
	inspector  *colread.Inspector
	offset     int64 // of the current one, or 0 outside them
	numEntries int64 // that their headers state
	total      tally // incomplete once a page is damaged
	damaged    bool
}

// A tally counts what a page or a chunk holds.
type tally struct {
	colread.Contents
	numNaNs int64
}

// Chunk reports each fault of a chunk, with the offset of its page or else 0.
// It returns whether a scan should be able to read the rows, whatever else is wrong.
func (f *File) Chunk(leaf *schema.Node, meta *format.Chunk, place page.Chunk, report func(offset int64, fault error)) (readable bool) {
	stored := *leaf
	stored.Calendar = nil       // the claims are about the values as they are stored
	if schema.IsTooWide(leaf) { // a value that a scan cannot hold is no fault of the file
		stored.Field = &vector.Field{Name: leaf.Field.Name, Nullable: leaf.Field.Nullable, Type: schema.PhysicalType(leaf.Element)}
	}
	c := chunk{File: f, leaf: &stored, meta: meta, cipher: place.Cipher, report: report, order: eval.OrderOf(stored.Field)}
	if scale := leaf.Element.Logical.Scale; schema.IsTooWide(leaf) && scale < 0 {
		c.faultf("the decimal's scale, %d, is negative", scale)
	}
	c.hasOrder, c.legacyOrder = prune.OrderedBounds(leaf, f.Footer, len(f.Schema.Leaves))
	c.onlyDictionary = prune.OnlyDictionary(meta)
	c.bounds = c.boundsOf(chunkStatistics, &meta.Statistics)
	c.loadPageIndex()
	c.loadBloomFilter() // last, since it points into the fetcher's buffer

	c.inspector = colread.NewInspector(c.leaf, f.Pages, place)
	defer c.inspector.Release()
	if !c.walk() {
		return false
	}
	c.offset = 0
	return c.checkTotals(place) && !schema.IsTooWide(leaf)
}

func (c *chunk) faultf(text string, args ...any) { c.report(c.offset, errs.Corrupt(text, args...)) }

func (c *chunk) loadBloomFilter() {
	if c.meta.BloomFilter.Offset == 0 || c.meta.Type == format.Boolean {
		return
	}
	var err error
	if c.bloom, err = prune.ReadBloomFilter(c.Indexes, c.meta.BloomFilter, c.DataEnd, c.cipher); err != nil {
		c.unreadable("Bloom filter", c.meta.BloomFilter, err)
	}
}

// walk checks each page. It reports false if it cannot find the next page, or is cancelled.
func (c *chunk) walk() bool {
	pages := c.inspector.Pages
	for !c.atEnd() {
		found, err := pages.Next()
		c.offset = pages.Offset
		if err != nil {
			c.report(c.offset, err)
			return false
		}
		if !found {
			break
		}
		if pages.Header.Type == format.DictionaryPage {
			err = c.inspector.LoadDictionary()
		} else {
			err = c.checkDataPage()
		}
		if err != nil {
			c.damaged = true
			c.report(c.offset, err)
		}
		if c.Indexes.Context.Err() != nil {
			return false
		}
	}
	return true
}

// atEnd reports whether all the values, pages and rows in the metadata have been found. The
// chunk's size is no guide, as some writers include other bytes in it.
func (c *chunk) atEnd() bool {
	return c.numEntries == c.meta.NumValues && c.index.next >= len(c.index.locations) &&
		(c.damaged || c.total.NumRows >= c.inspector.Pages.Chunk().NumRows)
}

func (c *chunk) checkTotals(place page.Chunk) (readable bool) {
	pages := c.inspector.Pages
	if size := pages.Offset + pages.Size() - place.Start; size > c.meta.CompressedSize {
		c.faultf("the pages take %d bytes, but the column chunk states %d", size, c.meta.CompressedSize)
	}
	if c.numEntries != c.meta.NumValues {
		c.faultf("the pages have %d values, but the column chunk states %d", c.numEntries, c.meta.NumValues)
	}
	c.checkNumPages()
	if c.damaged {
		return false
	}
	c.checkCounts(chunkStatistics, c.meta.Statistics.NullCount, c.meta.Statistics.NaNCount, c.total)
	if c.total.NumRows != place.NumRows {
		c.faultf("the column chunk has %d rows, but its row group states %d", c.total.NumRows, place.NumRows)
	}
	return c.total.NumRows == place.NumRows
}
