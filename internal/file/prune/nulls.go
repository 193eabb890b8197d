package prune

import (
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
)

// A claim that all rows are null comes without bounds, and rules out every
// value. So it is held against whatever else the metadata says of the rows.

// nullCount returns a stated count, or -1 if it may be too high. A count of 0 cannot be.
func (p *Pruner) nullCount(stated int64) int64 {
	if stated > 0 && p.habits.HighNullCounts {
		return -1
	}
	return stated
}

// maxEmptyDictionary is the size of a dictionary page of no entries, with a checksum, in the common codecs.
// A larger empty one is found by the step that reads dictionaries.
const maxEmptyDictionary = 32

// showsValues reports whether a chunk has bounds, or room for entries in its dictionary.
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
