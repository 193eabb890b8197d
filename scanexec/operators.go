package scanexec

import (
	"context"
	"fmt"
	"iter"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

func newSourceScan(name, details string, scan Scan) *Operator {
	op := &Operator{Name: name, Details: details, Schema: scan.Schema, Partitions: scan.Partitions}
	numRows := op.addOutputRows()
	if scan.Batches != nil {
		op.RunBatches = func(ctx context.Context, _ *Operator, partition int) batches {
			unchanged := func() (step, error) { return func(b *vector.Batch) (*vector.Batch, error) { return b, ctx.Err() }, nil }
			return countingRows(transformed(scan.Batches(ctx, partition), unchanged), numRows)
		}
	}
	if scan.Rows != nil {
		op.RunRows = func(ctx context.Context, _ *Operator, partition int) rows {
			return counted(scan.Rows(ctx, partition), numRows, one[rowconv.UnsafeRow])
		}
	}
	return op
}

// newStepOperator returns an operator that transforms each batch independently. It gives batches or rows, as its parent needs.
func newStepOperator(child *Operator, name, details string, newStep func() (step, error)) *Operator {
	op := above(child, name, details)
	op.RunRows, op.canGiveBatches, op.starred = rowsFromBatches, true, true
	op.sourceBatches = func(ctx context.Context, op *Operator, partition int) batches {
		return transformed(op.Children[0].anyBatches(ctx, partition), newStep)
	}
	return op
}

func newFilter(child *Operator, where *filter.Predicate, details string) *Operator {
	var op *Operator
	var count func(delta int64) int64
	op = newStepOperator(child, "Filter", details, func() (step, error) {
		f, err := eval.NewFilter(where, op.Schema)
		return func(batch *vector.Batch) (*vector.Batch, error) {
			batch, err := f.Apply(batch)
			if err == nil {
				count(int64(batch.NumRows()))
			}
			return batch, err
		}, err
	})
	count = op.addOutputRows().Add
	return op
}

// newLimit returns an operator with one partition. It runs the child's partitions in order, and stops at the limit.
// isOffsetApplied says that the scan below has left out those rows.
func newLimit(child *Operator, offset, limit int64, isOffsetApplied bool) *Operator {
	op := above(child, "CollectLimit", fmt.Sprint(limit))
	if limit == noLimit {
		op.Details = "-1"
	}
	if offset > 0 {
		op.Details += fmt.Sprint(", ", offset)
	}
	if isOffsetApplied {
		offset = 0
	}
	op.Partitions, op.perPartition, op.canGiveBatches = 1, false, true
	op.sourceBatches = func(ctx context.Context, op *Operator, _ int) batches {
		child := op.Children[0]
		input := concatenated(child.Partitions, func(i int) batches { return child.anyBatches(ctx, i) })
		return window(input, offset, limit, (*vector.Batch).NumRows, new(eval.Slicer).Slice)
	}
	op.RunRows = func(ctx context.Context, op *Operator, partition int) rows {
		if op.hasBatches() {
			return rowsFromBatches(ctx, op, partition)
		}
		whole := func(row rowconv.UnsafeRow, _, _ int) (rowconv.UnsafeRow, error) { return row, nil }
		return window(op.Children[0].Rows(ctx), offset, limit, one[rowconv.UnsafeRow], whole)
	}
	return op
}

// window yields limit rows from offset on. An item holds some rows, and can be sliced.
func window[T any](input iter.Seq2[T, error], offset, limit int64, numRows func(T) int, slice func(item T, from, to int) (T, error)) iter.Seq2[T, error] {
	return generate(func(emit func(T) bool) error {
		if limit == 0 {
			return nil
		}
		toSkip, left := offset, limit
		for item, err := range input {
			if err != nil {
				return err
			}
			n := int64(numRows(item))
			from := min(toSkip, n)
			taken := min(left, n-from)
			toSkip, left = toSkip-from, left-taken
			if taken == 0 {
				continue
			}
			if item, err = slice(item, int(from), int(from+taken)); err != nil || !emit(item) || left == 0 {
				return err
			}
		}
		return nil
	})
}
