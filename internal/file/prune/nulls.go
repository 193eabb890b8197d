package prune

import (
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
)

// Statistics that say all rows are null have no bounds, and rule out every value. A wrong null count would
// lose rows, so it is cross-checked against the other metadata first.

// nullCount returns a stated null count, or -1 if the writer is known to overstate it. A
// count of 0 is always kept.
func (p *Pruner) nullCount(stated int64) int64 {
	if stated > 0 && p.writer.HighNullCounts {
		return -1
	}
	return stated
}

// maxEmptyDictionary is the size of a dictionary page of no entries, with a checksum, in the common codecs.
// A larger empty one is found by the step that reads dictionaries.
const maxEmptyDictionary = 32

// showsValues reports whether a chunk has bounds, or a dictionary page too large to be empty.
func showsValues(c *format.Chunk) bool {
	return hasBounds(&c.Statistics) || c.DictionaryPageOffset > 0 && c.DataPageOffset-c.DictionaryPageOffset > maxEmptyDictionary
}

func hasBounds(s *format.Statistics) bool {
	return s.Min != nil || s.Max != nil || s.LegacyMin != nil || s.LegacyMax != nil
}

// nullCountsAgree reports whether what a column index says of nulls fits its chunk's statistics.
func (p *Pruner) nullCountsAgree(in *input, locations []format.PageLocation) bool {
	var counted, inNullPages int64
	for _, count := range in.pages.NullCounts {
		if count < 0 {
			return false
		}
		counted += count
	}
	for i, location := range locations {
		if in.pages.NullPages[i] {
			inNullPages += page.EndRow(locations, i, p.numRows) - location.FirstRow
		}
	}
	if inNullPages == p.numRows && hasBounds(&in.chunk.Statistics) {
		return false
	}
	inChunk := in.chunk.Statistics.NullCount
	return inChunk < 0 || inNullPages <= inChunk && (len(in.pages.NullCounts) == 0 || counted == inChunk)
}
