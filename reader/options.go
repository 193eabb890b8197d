package reader

import (
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/filter"
)

// Options say what one scan returns. The zero value returns every column of every row.
//
// Rows are chosen by RowGroups and RowRanges, then by Filter, and then by Offset and Limit.
// Row groups and pages that hold no chosen row are not decoded.
type Options struct {
	// Columns names the output's columns, in order. Nil means all of them; an
	// empty slice gives batches with a number of rows and no column.
	//
	// "a.b" is field b of struct a, which comes back with only the fields asked
	// for; "`a.b`" is a column with a dot in its name. A path may pass through
	// lists and map values, whose shape it keeps. Paths into one column merge
	// at the place of the first. An exact name wins; otherwise Unicode normal form
	// and case are ignored, if that leaves one match.
	Columns []string

	// RowGroups names the row groups to read, in that order. Nil means all of them.
	RowGroups []int

	// RowRanges names the rows to read. The ranges ascend and do not overlap,
	// and may reach past the end of the file. Nil means all rows.
	RowRanges []RowRange

	// Filter keeps the rows for which it is true. Its columns need not be in the output. Nil keeps all.
	Filter *filter.Predicate

	// DisablePruning turns off steps of pruning. The rows stay the same, unless the file's metadata is wrong.
	DisablePruning Pruning

	// Offset is the number of rows to leave out before the first one returned.
	Offset int64

	// Limit is the most rows to return, as in new(int64(10)). Nil means no limit.
	Limit *int64

	// BatchSize is the most rows in a batch. 0 means 4096, or as many as keep long values in cache.
	// A batch has fewer where its values would pass 16 MiB, or up to 80 MiB with many columns.
	BatchSize int

	// Threads is the most goroutines that decode. 0 means GOMAXPROCS. The scan starts none if Threads is
	// 1, if it is small, or if it has a filter with an offset or a limit. The reads of a [ParallelSource]
	// have goroutines of their own.
	Threads int

	// ReadAhead is about the most bytes of batches that workers decode ahead of
	// Next. 0 means at most 64 MiB.
	ReadAhead int64

	// KeepDictionaries hands out dictionary-encoded values as indices and their
	// dictionary: see [vector.Vector.Dictionary]. Any batch may still be plain.
	KeepDictionaries bool

	// RowIndexes makes batches carry each row's position in the file.
	RowIndexes bool

	// SkipChecksums turns off the check of the CRCs that some writers give their pages.
	SkipChecksums bool
}

// A RowRange is the rows from Start up to End, counted from 0 in the whole file.
type RowRange struct {
	Start, End int64
}

// checked validates the options against f, and returns a copy that the caller can no longer change.
func (o Options) checked(f *File) (Options, error) {
	switch {
	case o.Offset < 0:
		return o, fmt.Errorf("the offset %d is negative", o.Offset)
	case o.Limit != nil && *o.Limit < 0:
		return o, fmt.Errorf("the limit %d is negative", *o.Limit)
	case o.Threads < 0 || o.ReadAhead < 0:
		return o, fmt.Errorf("the %d threads or the read-ahead of %d bytes is negative", o.Threads, o.ReadAhead)
	case o.BatchSize < 0:
		return o, fmt.Errorf("the batch size %d is negative", o.BatchSize)
	}
	for _, i := range o.RowGroups {
		if err := f.checkRowGroup(i); err != nil {
			return o, err
		}
	}
	var end int64
	for _, r := range o.RowRanges {
		if r.Start < end || r.End < r.Start {
			return o, fmt.Errorf("row range [%d, %d) is negative, out of order or overlaps the one before it", r.Start, r.End)
		}
		end = r.End
	}
	o.RowGroups, o.RowRanges = slices.Clone(o.RowGroups), slices.Clone(o.RowRanges)
	return o, nil
}
