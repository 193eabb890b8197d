package reader

import (
	"cmp"
	"math"
	"sync/atomic"
)

// A task is the chosen rows in one part of a row group.
type task struct {
	sequence int // counts the scan's row groups, among which one may come twice
	index    int
	quota    quota // what is left of it before the row group
	part     RowRange
	first    bool // of the row group's tasks
}

// A schedule deals out a scan's tasks, in order.
type schedule struct {
	file *File
	opts *Options

	// quota is used up as row groups are dealt out or, with a filter, as their rows pass.
	quota quota
	// offsetLeft repeats quota's for Stats, which may run beside the workers.
	offsetLeft atomic.Int64

	numGroupsSeen int
	ranges        []RowRange // the chosen rows of the current row group
	rest          task       // what is left of it

	// Without these, each row group is one task.
	numWorkers       int
	minRows, maxRows int64 // of a task
	rowsLeft         int64 // an estimate
}

func (s *schedule) init(f *File, opts *Options) {
	s.file, s.opts, s.quota = f, opts, quota{offset: opts.Offset, limit: math.MaxInt64}
	if s.offsetLeft.Store(opts.Offset); opts.Limit != nil {
		s.quota.limit = *opts.Limit
	}
}

func (s *schedule) skippedByOffset() int64 {
	if s.opts.Filter != nil {
		return s.opts.Offset - s.quota.offset // with an offset there is no worker
	}
	return s.opts.Offset - s.offsetLeft.Load()
}

// group returns the index of the row group whose turn it is.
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
		if s.ranges = s.opts.chosen(s.ranges[:0], s.file, index, &s.quota); len(s.ranges) > 0 {
			s.rest.part = RowRange{s.ranges[0].Start, s.ranges[len(s.ranges)-1].End}
		}
		s.offsetLeft.Store(s.quota.offset)
	}
	t := s.rest
	t.part.End = t.part.Start + s.share(t.part.End-t.part.Start)
	s.rest.part.Start, s.rest.first = t.part.End, false
	return t, true
}

// share returns how many of a row group's remaining rows make the next task.
// Each cut costs a page of every column decoded twice, so tasks are as large as
// they may be, and shrink only towards the end, for all workers to finish together.
func (s *schedule) share(numRows int64) int64 {
	if s.minRows > 0 {
		size := max(s.minRows, min(s.maxRows, s.rowsLeft/int64(s.numWorkers)))
		if numRows-s.minRows/2 > size {
			numParts, batchSize := (numRows-1)/size+1, int64(cmp.Or(s.opts.BatchSize, defaultBatchSize))
			if size = numRows / numParts; size > batchSize {
				size -= size % batchSize
			}
			numRows = size
		}
	}
	s.rowsLeft -= numRows
	return numRows
}
