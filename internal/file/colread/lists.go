package colread

import (
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/page"
)

// lists is the extra state of a leaf inside a list. Only the start of the next
// row shows where one ends, so repetition levels are decoded a tile ahead.
type lists struct {
	rep levels // of the batch so far

	measured, rowStart int  // how far checkListLengths has come in rep, and where its row starts
	longRow            int  // entries of the current row, counted once a tile has passed without a new one
	prechecked         bool // precheckListLength has already scanned ahead in the current row

	ahead     levels
	rowStarts []uint64 // a bit for each level of ahead
	numStarts int
	at        int // levels of ahead that are taken
	startsAt  int // row starts among those
	inRow     bool

	slots, elements, scratch []uint64 // for finishing a batch
}

func newLists(maxRep uint16) *lists {
	return &lists{rep: levels{max: maxRep}, ahead: levels{max: maxRep}}
}

func (s *lists) begin() {
	s.rep.clear()
	s.measured = 0
}

func (s *lists) open() {
	s.ahead.clear()
	s.at, s.inRow, s.longRow, s.prechecked = 0, false, 0, false
}

func (s *lists) release() {
	s.ahead.release()
	mem.Put(&s.rowStarts)
}

func (s *lists) releaseBatch() {
	s.rep.release()
	mem.Put(&s.slots)
	mem.Put(&s.elements)
	mem.Put(&s.scratch)
}

// walkLists takes entries until numRows rows have started and the last has
// ended. A row may go on in the next page, whatever the version of the pages.
func (l *leaf) walkLists(numRows int64, rows selection) error {
	s := l.lists
	for {
		if s.at == s.ahead.len {
			if more, err := l.lookAhead(numRows, rows.keep); !more {
				return err
			}
		}
		if s.numStarts > 0 {
			s.longRow, s.prechecked = 0, false
		} else if rows.keep && (rows.mask == nil || l.masks.rowIsSelected == 1) {
			if err := l.precheckListLength(); err != nil {
				return err
			}
		}
		end, started := s.ahead.len, s.numStarts-s.startsAt
		if int64(started) > numRows {
			started = int(numRows)
			end = kernel.Select(s.rowStarts, s.startsAt+started)
		}
		if err := l.takeAhead(end-s.at, started, &rows); err != nil {
			return err
		}
		if err := l.checkListLengths(); err != nil {
			return err
		}
		s.at, s.startsAt, numRows = end, s.startsAt+started, numRows-int64(started)
		l.page.rowsStarted += started
		if end < s.ahead.len {
			return nil
		}
	}
}

// takeAhead takes the next n entries of the tile, in which that many rows start.
func (l *leaf) takeAhead(n, numStarts int, rows *selection) error {
	s := l.lists
	if rows.mask == nil || n == 0 {
		if rows.keep {
			s.rep.append(&s.ahead, s.at, n)
		}
		return l.take(n, rows.keep)
	}
	mask := l.masks.ofEntries(rows, numStarts, s.rowStarts, s.at, n)
	s.rep.appendSome(&s.ahead, s.at, n, mask, &l.masks.scratch)
	return l.takeSome(n, mask)
}

// lookAhead decodes the next tile. It reports false at the end of the chunk,
// which is an error while rows are missing.
func (l *leaf) lookAhead(rowsMissing int64, keep bool) (bool, error) {
	if rowsMissing > 0 {
		if err := l.needPage(rowsMissing, keep); err != nil {
			return false, err
		}
	} else if l.page.left == 0 && l.pages.Complete() {
		return false, nil
	} else if more, err := l.hasEntries(keep); !more {
		return false, err
	}
	if err := l.openLevels(); err != nil {
		return false, err
	}
	s := l.lists
	s.ahead.clear()
	if _, err := s.ahead.decode(&l.page.rep, min(l.page.left, tileSize)); err != nil {
		return false, err
	}
	s.ahead.atMost(&s.rowStarts, 0)
	s.numStarts, s.at, s.startsAt = kernel.Count(s.rowStarts), 0, 0
	if !s.inRow && !column.Bit(s.rowStarts, 0) {
		if l.pages.HasIndex() {
			return false, page.ErrWrongIndex
		}
		return false, errs.Corrupt("the column chunk starts in the middle of a list")
	}
	s.inRow = true
	return true, nil
}
