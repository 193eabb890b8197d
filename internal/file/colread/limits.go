package colread

import (
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// claims are a leaf's reservations in the scan's memory budget. The page reader has its own.
type claims struct {
	budget                 *limit.Budget // of the batch
	levels, slots, strings limit.Claim

	scanBudget                        *limit.Budget
	dictionaryPage, dictionaryEntries limit.Claim
}

func (c *claims) dropBatch() {
	c.levels.Drop()
	c.slots.Drop()
	c.strings.Drop()
}

func (l *leaf) claimLevels() error {
	c := &l.values.claims
	return c.levels.Raise(c.budget, l.levelBytes())
}

// levelBytes estimates the memory of the batch's levels so far, and of the bitmaps and offsets that
// will be derived from them.
func (l *leaf) levelBytes() int64 {
	bitsPerEntry := 3*int64(l.node.Def) + 1
	if l.node.Def > 1 {
		bitsPerEntry += 16
	}
	if l.node.Rep > 1 {
		bitsPerEntry += 16 + 32*int64(l.node.Rep-1)
	}
	return int64(l.numEntries) * bitsPerEntry / 8
}

// claimStrings reserves memory for the byte arrays that the batch has to copy or build.
func (c *claims) claimStrings(size int) error { return c.strings.Raise(c.budget, int64(size)) }

// checkListLengths measures the rows of the batch, once it has enough entries for one to be too long.
func (l *leaf) checkListLengths() error {
	s, limits := l.lists, &l.scan.Limits
	most := limits.Of(limit.ListLength)
	if int64(s.rep.len) <= most {
		return nil
	}
	for ; s.measured < s.rep.len; s.measured++ {
		if s.rep.isZero(s.measured) {
			s.rowStart = s.measured
		} else if length := int64(s.measured - s.rowStart + 1); length > most {
			return limits.Check(limit.ListLength, length)
		}
	}
	return nil
}

func (l *levels) isZero(i int) bool {
	if l.max == 1 {
		return !column.Bit(l.bitmap, i)
	}
	return l.numbers[i] == 0
}

// precheckListLength is called after a tile in which no row starts. A few bytes of RLE can encode a huge
// row, so it scans ahead in the repetition levels to refuse such a row before memory is spent on it.
func (l *leaf) precheckListLength() error {
	s, limits, chunk := l.lists, &l.scan.Limits, l.pages.Chunk()
	if err := limits.Check(limit.ListLength, chunk.NumValues/max(1, chunk.NumRows)); err != nil {
		return err
	}
	if s.longRow == 0 {
		s.longRow = 1
		for s.longRow < s.rep.len && !s.rep.isZero(s.rep.len-s.longRow) {
			s.longRow++
		}
	}
	most := limits.Of(limit.ListLength) - int64(s.longRow) // the entries that this page may still add
	before := s.longRow
	s.longRow += s.ahead.len
	if s.prechecked || int64(l.page.left) <= most || l.page.rep.packed != nil {
		return nil
	}
	s.prechecked = true
	decoder, tile, length := l.page.rep, levels{max: s.rep.max}, s.ahead.len
	defer tile.release()
	for length < l.page.left && int64(length) <= most {
		tile.clear()
		if _, err := tile.decode(&decoder, min(l.page.left-length, tileSize)); err != nil {
			return err
		}
		tile.atMost(&s.scratch, 0)
		if kernel.Count(s.scratch) > 0 {
			length += kernel.Select(s.scratch, 0)
			break
		}
		length += tile.len
	}
	return limits.Check(limit.ListLength, int64(before)+int64(length))
}
