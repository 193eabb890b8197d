package reader

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/scan/take"
	"github.com/parqvec/parqvec/vector"
)

type batches = iter.Seq2[*vector.Batch, error]

// Take yields the rows with these numbers, counted from 0, in the order given. A number may repeat, and a nil or
// empty list gives no row. A number past the end is an error before any row.
//
// Only the pages of those rows are decoded. Unless the numbers ascend, all the rows are read into memory first,
// where they may take up to [Limits.ScanBytes].
// opts must not set Filter, RowGroups, RowRanges, Offset or Limit.
func (f *File) Take(ctx context.Context, rows []int64, opts Options) iter.Seq2[*vector.Batch, error] {
	rows = slices.Clone(rows)
	return f.selecting(opts, func() (batches, error) {
		if opts.Filter != nil {
			return nil, f.errorIn(errors.New("rows that are taken by number cannot have a filter"))
		}
		if err := take.Check(rows, f.NumRows()); err != nil {
			return nil, f.errorIn(err)
		}
		return batchdata.Lent(take.InOrder(ctx, rows, opts.BatchSize, f.limits, func(sorted []int64) batches { return f.rowsAt(ctx, sorted, opts) })), nil
	})
}

// Sample yields n distinct rows of those that pass the filter, or all of them if there are no more, in the file's order.
// Each set of n rows is equally likely, and a seed always gives the same one.
// opts must not set RowGroups, RowRanges, Offset or Limit.
func (f *File) Sample(ctx context.Context, n int64, seed uint64, opts Options) iter.Seq2[*vector.Batch, error] {
	return f.selecting(opts, func() (batches, error) {
		if n < 0 {
			return nil, f.errorIn(fmt.Errorf("the sample size %d is negative", n))
		}
		numRows, err := f.NumRows(), error(nil)
		if opts.Filter != nil {
			if numRows, err = take.Count(f.matches(ctx, opts, nil), math.MaxInt64); err != nil {
				return nil, err
			}
		}
		if n >= numRows {
			return f.Batches(ctx, opts), nil
		}
		rows := take.Sample(n, numRows, seed)
		if opts.Filter != nil {
			rows, err = take.Positions(f.matches(ctx, opts, nil), rows)
		}
		return f.rowsAt(ctx, rows, opts), err
	})
}

// Tail yields the last n rows that pass the filter, in the file's order. It searches the row groups from the
// last one back, until it has enough. opts must not set RowGroups, RowRanges, Offset or Limit.
func (f *File) Tail(ctx context.Context, n int64, opts Options) iter.Seq2[*vector.Batch, error] {
	return f.selecting(opts, func() (batches, error) {
		if n < 0 {
			return nil, f.errorIn(fmt.Errorf("the tail's length %d is negative", n))
		}
		start, err := f.startOfTail(ctx, n, opts)
		tail := opts
		tail.RowRanges = []RowRange{{start, f.NumRows()}}
		return f.Batches(ctx, tail), err
	})
}

// startOfTail returns the position from which n rows pass the filter, or 0 if fewer do.
func (f *File) startOfTail(ctx context.Context, n int64, opts Options) (int64, error) {
	if opts.Filter == nil || n == 0 {
		return max(0, f.NumRows()-n), nil
	}
	for i := f.NumRowGroups() - 1; i >= 0; i-- {
		matches := f.matches(ctx, opts, []int{i})
		found, err := take.Count(matches, math.MaxInt64)
		if err != nil {
			return 0, err
		}
		if found >= n {
			first, err := take.Positions(matches, []int64{found - n})
			if err != nil {
				return 0, err
			}
			return first[0], nil
		}
		n -= found
	}
	return 0, nil
}

// selecting yields the batches that choose returns, unless the options choose rows by position too.
func (f *File) selecting(opts Options, choose func() (batches, error)) batches {
	return func(yield func(*vector.Batch, error) bool) {
		if opts.RowGroups != nil || opts.RowRanges != nil || opts.Offset != 0 || opts.Limit != nil {
			yield(nil, f.errorIn(errors.New("the options RowGroups, RowRanges, Offset and Limit do not apply to Take, Sample or Tail")))
			return
		}
		chosen, err := choose()
		if err != nil {
			yield(nil, err)
			return
		}
		chosen(yield)
	}
}

// matches yields only the positions of the rows that pass the filter.
func (f *File) matches(ctx context.Context, opts Options, rowGroups []int) batches {
	opts.Columns, opts.RowGroups, opts.RowIndexes, opts.BatchSize = []string{}, rowGroups, true, 0
	return f.Batches(progress.With(ctx, nil), opts)
}

// rowsAt yields the rows at ascending, distinct positions, without filtering them.
func (f *File) rowsAt(ctx context.Context, positions []int64, opts Options) batches {
	opts.Filter, opts.RowRanges = nil, take.Ranges[RowRange](positions)
	return f.Batches(ctx, opts)
}
