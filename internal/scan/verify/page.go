package verify

import (
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/format"
)

// checkDataPage returns the error that keeps the current page from being decoded, and reports its other faults.
func (c *chunk) checkDataPage() error {
	pages := c.inspector.Pages
	c.numEntries += int64(pages.Header.NumValues)
	entry := c.checkLocation()

	header, err := pages.EncodedHeader()
	if err != nil {
		return err
	}
	stated, err := format.ParsePageStatistics(header)
	if err != nil {
		return err
	}
	bounds := append(c.boundsOf(pageStatistics, &stated), c.index.boundsOf(entry)...)
	if !c.inspector.CanDecode() {
		_, err := pages.Stored() // for the checksum
		return err
	}

	var found tally
	found.Contents, err = c.inspector.Decode(func(values *column.Data) error {
		least, most, numNaNs := c.order.Extremes(values)
		found.numNaNs += int64(numNaNs)
		if least >= 0 {
			c.checkBounds(bounds, values, least, most)
			c.checkBounds(c.bounds, values, least, most)
		}
		c.checkBloomFilter(values)
		return c.Indexes.Context.Err()
	})
	if err != nil {
		return err
	}
	c.checkHeader(&pages.Header, found)
	c.checkCounts(pageStatistics, stated.NullCount, stated.NaNCount, found)
	c.checkIndexEntry(entry, found)

	c.total.NumNulls += found.NumNulls
	c.total.NumRows += found.NumRows
	c.total.numNaNs += found.numNaNs
	return nil
}

func (c *chunk) checkHeader(header *format.PageHeader, found tally) {
	if c.onlyDictionary && found.NumValues > 0 && !c.inspector.UsesDictionary() {
		c.onlyDictionary = false
		c.faultf("the page is %v, but the column chunk's encodings say that all values are in its dictionary", header.Encoding)
	}
	if header.Type != format.DataPageV2 {
		return
	}
	if c.miscountsNulls(int64(header.NumNulls), found) {
		c.faultf("the page has %d nulls, but its header states %d", found.NumNulls, header.NumNulls)
	}
	// A row that began in the page before may be counted again.
	if extra := int64(header.NumRows) - found.NumRows; extra != 0 && (extra != 1 || !found.StartsInRow) {
		c.faultf("the page has %d rows, but its header states %d", found.NumRows, header.NumRows)
	}
}

func (c *chunk) checkBloomFilter(values *column.Data) {
	for i := 0; i < values.Len && c.bloom != nil; i++ {
		if c.bloom.Lacks(c.leaf, values.Slot(i)) {
			c.bloom = nil
			c.faultf("the value %s is missing from the Bloom filter", show(c.leaf.Field, values, i))
		}
	}
}
