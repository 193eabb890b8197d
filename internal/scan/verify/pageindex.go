package verify

import (
	"fmt"

	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/prune"
)

// A pageIndex is a chunk's offset index and column index, as far as they could be read.
type pageIndex struct {
	hasLocations, hasStatistics bool

	locations      []format.PageLocation
	statistics     format.ColumnIndex // its Min and Max are valid only until minima and maxima are decoded
	minima, maxima []bound            // nil if their order is unknown

	next int // the entry of the next data page
}

// noEntry stands for a page that the index need not list.
const noEntry = -1

func (c *chunk) loadPageIndex() {
	x := &c.index
	x.hasLocations = c.load(crypt.OffsetIndex, c.meta.OffsetIndex, func(encoded []byte) error {
		locations, err := format.ParseOffsetIndex(nil, encoded)
		if err == nil {
			x.locations = locations
		}
		return err
	})
	x.hasStatistics = c.load(crypt.ColumnIndex, c.meta.ColumnIndex, func(encoded []byte) error {
		return format.ParseColumnIndex(&x.statistics, encoded)
	})
	if x.hasStatistics && c.hasOrder {
		x.minima = c.decodeBounds(bound{owner: columnIndex}, x.statistics.Min)
		x.maxima = c.decodeBounds(bound{owner: columnIndex, isMax: true}, x.statistics.Max)
		c.checkBoundaryOrder(x.minima)
		c.checkBoundaryOrder(x.maxima)
	}
}

// load reports whether the chunk has an index that can be parsed.
func (c *chunk) load(kind crypt.Module, place format.Extent, parse func(encoded []byte) error) bool {
	if place.Offset == 0 {
		return false
	}
	encoded, err := prune.ReadExtent(c.Indexes, place, c.DataEnd)
	if err == nil {
		encoded, err = c.cipher.Open(kind, encoded)
	}
	if err == nil {
		err = parse(encoded)
	}
	if err != nil {
		c.unreadable(kind.String(), place, err)
	}
	return err == nil
}

func (c *chunk) unreadable(name string, place format.Extent, err error) {
	c.report(0, fmt.Errorf("the %s at byte %d: %w", name, place.Offset, err))
}

func (c *chunk) checkBoundaryOrder(bounds []bound) {
	var backwards int
	var verb string
	switch c.index.statistics.Order {
	case format.Ascending:
		backwards, verb = -1, "ascend"
	case format.Descending:
		backwards, verb = 1, "descend"
	default:
		return
	}
	var last *bound
	for i := range bounds {
		b := &bounds[i]
		if c.index.statistics.NullPages[i] || !c.isKnown(b) {
			continue
		}
		if last != nil && c.order.Compare(b.data, b.slot, last.data, last.slot) == backwards {
			c.faultf("the column index says that its bounds %s, but the %v of entry %d follows the %v", verb, b, i, last)
			return
		}
		last = b
	}
}

// checkLocation compares the current data page with the offset index, and returns its entry.
func (c *chunk) checkLocation() (entry int) {
	x, pages := &c.index, c.inspector.Pages
	entry = x.next
	isListed := entry < len(x.locations)
	if pages.Header.NumValues == 0 && x.hasLocations && (!isListed || x.locations[entry].Offset != pages.Offset) {
		return noEntry
	}
	x.next++
	if !isListed {
		return entry
	}
	stated := x.locations[entry]
	if stated.Offset != pages.Offset || int64(stated.Size) != pages.Size() {
		c.faultf("the page takes %d bytes, but the offset index states %d at byte %d", pages.Size(), stated.Size, stated.Offset)
	}
	if !c.damaged && stated.FirstRow != c.total.NumRows {
		c.faultf("the page starts at row %d, but the offset index states %d", c.total.NumRows, stated.FirstRow)
	}
	return entry
}

func (x *pageIndex) boundsOf(entry int) []bound {
	if entry == noEntry || entry >= len(x.minima) || x.statistics.NullPages[entry] {
		return nil
	}
	return []bound{x.minima[entry], x.maxima[entry]}
}

// checkIndexEntry compares all but the bounds and the location with what the page holds.
func (c *chunk) checkIndexEntry(entry int, found tally) {
	if c.index.hasLocations && found.StartsInRow {
		c.faultf("the page starts in the middle of a row, which an offset index forbids")
	}
	stated := &c.index.statistics
	if !c.index.hasStatistics || entry == noEntry || entry >= len(stated.NullPages) {
		return
	}
	if stated.NullPages[entry] && found.NumValues > 0 {
		c.faultf("the page has %d values that are not null, but the column index says that it has none", found.NumValues)
	}
	count := func(counts []int64) int64 {
		if len(counts) == 0 {
			return -1
		}
		return counts[entry]
	}
	c.checkCounts(columnIndex, count(stated.NullCounts), count(stated.NaNCounts), found)
}

func (c *chunk) checkNumPages() {
	x := &c.index
	if x.hasLocations && len(x.locations) != x.next {
		c.faultf("the column chunk has %d data pages, but the offset index lists %d", x.next, len(x.locations))
	}
	if x.hasStatistics && len(x.statistics.NullPages) != x.next {
		c.faultf("the column chunk has %d data pages, but the column index lists %d", x.next, len(x.statistics.NullPages))
	}
}
