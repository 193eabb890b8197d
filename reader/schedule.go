package reader

import (
	"cmp"
	"math"
	"sync/atomic"
)

// A task is the chosen rows in one part of a row group.
type task struct {
	sequence int // numbers the row groups in scan order; Options.RowGroups may name one twice
	index    int
	quota    quota // the offset and limit that remain at the start of the row group
	part     RowRange
	first    bool // this is the row group's first task
}

// A schedule produces a scan's tasks, in order.
type schedule struct {
	file *File
	opts *Options

	// quota is consumed as row groups are scheduled or, with a filter, as rows match.
	quota quota
	// offsetLeft is an atomic copy of quota.offset for Stats, which may run while workers do.
	offsetLeft atomic.Int64

	numGroupsSeen int
	ranges        []RowRange // the chosen rows of the current row group
	rest          task       // the part of it that is not scheduled yet

	// If these are zero, each row group is one task.
	numWorkers       int
	minRows, maxRows int64 // of a task
	rowsLeft         int64 // an estimate
}

func (s *schedule) init(f *File, opts *Options) {
	s.file, s.opts, s.quota = f, opts, quota{offset: opts.Offset, limit: math.MaxInt64}
	s.offsetLeft.Store(opts.Offset)
	if opts.Limit != nil {
		s.quota.limit = *opts.Limit
	}
}

func (s *schedule) skippedByOffset() int64 {
	if s.opts.Filter != nil {
		return s.opts.Offset - s.quota.offset // a filter with an offset runs without workers, so this is no race
	}
	return s.opts.Offset - s.offsetLeft.Load()
}

// group returns the index of the row group at that position in the scan.
func (s *schedule) group(sequence int) (index int, ok bool) {
	if s.opts.RowGroups == nil {
		return sequence, sequence < s.file.NumRowGroups()
	}
	if sequence >= len(s.opts.RowGroups) {
		return 0, false
	}
	return s.opts.RowGroups[sequence], true
}

// chosen appends the rows of a row group that the options choose, as far as that is known without the filter.
func (o *Options) chosen(dst []RowRange, f *File, index int, q *quota) []RowRange {
	dst = f.rowsOf(dst, index, o.RowRanges)
	if o.Filter == nil {
		dst = q.takeRanges(dst)
	}
	return dst
}

func (s *schedule) next() (task, bool) {
	for s.rest.part.Start == s.rest.part.End {
		index, ok := s.group(s.numGroupsSeen)
		if !ok || s.quota.limit == 0 {
			return task{}, false
		}
		s.numGroupsSeen++
		s.rest = task{sequence: s.numGroupsSeen, index: index, quota: s.quota, first: true}
		s.ranges = s.opts.chosen(s.ranges[:0], s.file, index, &s.quota)
		if len(s.ranges) > 0 {
			s.rest.part = RowRange{s.ranges[0].Start, s.ranges[len(s.ranges)-1].End}
		}
		s.offsetLeft.Store(s.quota.offset)
	}
	t := s.rest
	t.part.End = t.part.Start + s.nextTaskRows(t.part.End-t.part.Start)
	s.rest.part.Start, s.rest.first = t.part.End, false
	return t, true
}

// nextTaskRows returns how many of a row group's remaining rows make the next task. Each split makes two
// workers decode one page of every column. So tasks are as large as allowed, and shrink only towards the
// end, so that all workers finish together.
func (s *schedule) nextTaskRows(numRows int64) int64 {
	if s.minRows > 0 {
		size := max(s.minRows, min(s.maxRows, s.rowsLeft/int64(s.numWorkers)))
		if numRows-s.minRows/2 > size {
			numParts, batchSize := (numRows-1)/size+1, int64(cmp.Or(s.opts.BatchSize, defaultBatchSize))
			size = numRows / numParts
			if size > batchSize {
				size -= size % batchSize
			}
			numRows = size
		}
	}
	s.rowsLeft -= numRows
	return numRows
}
