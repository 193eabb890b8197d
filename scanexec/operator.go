package scanexec

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

// An Operator is a node of a plan. It gives batches, rows or both, a partition
// at a time. Goroutines may run different partitions at once.
//
// To add one of your own, fill in the fields from a [Rule]. Take the input from
// op.Children when the operator runs, since planning may put a transition in
// between: with PartitionBatches if it has RunBatches, and else with PartitionRows.
type Operator struct {
	// Name and Details make up its line in an explained plan.
	Name, Details string
	Schema        *vector.Schema
	Children      []*Operator
	Partitions    int

	// One of these may be nil.
	RunBatches func(ctx context.Context, op *Operator, partition int) iter.Seq2[*vector.Batch, error]
	RunRows    func(ctx context.Context, op *Operator, partition int) iter.Seq2[rowconv.UnsafeRow, error]

	// Whole-stage code generation lets Spark pass values between operators without making rows. To the same end, an
	// operator that gives rows may set sourceBatches to the batches that it makes them from, so that a chain of such
	// operators converts only once.
	sourceBatches func(ctx context.Context, op *Operator, partition int) batches
	// canGiveBatches says that planning may use sourceBatches as RunBatches, if the parent wants batches.
	canGiveBatches bool

	// perPartition says that the operator has the partitions of its only child, even if a rule changes their number.
	perPartition bool

	kind     operatorKind
	describe func() string // replaces Details, if they depend on whether it gives batches or rows
	starred  bool          // Spark would generate code for it
	counters []*counter
}

type operatorKind uint8

const (
	otherKind operatorKind = iota
	columnarToRowKind
	rowToColumnarKind
)

func (op *Operator) givesBatches() bool { return op.RunBatches != nil }

func (op *Operator) givesRows() bool { return op.RunRows != nil }

// PartitionBatches runs one partition. Each batch is valid until the next.
func (op *Operator) PartitionBatches(ctx context.Context, partition int) iter.Seq2[*vector.Batch, error] {
	return batchdata.Lent(runPartition(ctx, op, partition, op.RunBatches, "batches"))
}

// PartitionRows runs one partition. Each row is valid until the next.
func (op *Operator) PartitionRows(ctx context.Context, partition int) iter.Seq2[rowconv.UnsafeRow, error] {
	return runPartition(ctx, op, partition, op.RunRows, "rows")
}

func runPartition[T any](ctx context.Context, op *Operator, partition int,
	run func(context.Context, *Operator, int) iter.Seq2[T, error], outputName string,
) iter.Seq2[T, error] {
	return deferred(func() (iter.Seq2[T, error], error) {
		switch {
		case run == nil:
			return nil, fmt.Errorf("the operator %s gives no %s", op.Name, outputName)
		case partition < 0 || partition >= op.Partitions:
			return nil, fmt.Errorf("the operator %s has no partition %d", op.Name, partition)
		default:
			return run(ctx, op, partition), ctx.Err()
		}
	})
}

// Batches runs the partitions in order.
func (op *Operator) Batches(ctx context.Context) iter.Seq2[*vector.Batch, error] {
	return concatenated(op.Partitions, func(i int) batches { return op.PartitionBatches(ctx, i) })
}

// Rows runs the partitions in order.
func (op *Operator) Rows(ctx context.Context) iter.Seq2[rowconv.UnsafeRow, error] {
	return concatenated(op.Partitions, func(i int) rows { return op.PartitionRows(ctx, i) })
}

// Walk yields op and every operator below it, each before its children.
func (op *Operator) Walk() iter.Seq[*Operator] {
	return func(yield func(*Operator) bool) { op.walk(yield) }
}

func (op *Operator) walk(yield func(*Operator) bool) bool {
	return yield(op) && !slices.ContainsFunc(op.Children, func(child *Operator) bool { return !child.walk(yield) })
}

// hasBatches reports whether anyBatches can do without making rows.
func (op *Operator) hasBatches() bool {
	return op.RunBatches != nil || op.sourceBatches != nil && (len(op.Children) == 0 || op.Children[0].hasBatches())
}

// anyBatches returns a partition as batches, converting from rows if it must.
func (op *Operator) anyBatches(ctx context.Context, partition int) batches {
	switch {
	case op.RunBatches != nil:
		return op.PartitionBatches(ctx, partition)
	case op.sourceBatches != nil:
		return runPartition(ctx, op, partition, op.sourceBatches, "batches")
	default:
		return toBatches(op.Schema, op.PartitionRows(ctx, partition))
	}
}

// rowsFromBatches is the RunRows of an operator that does its work in sourceBatches.
func rowsFromBatches(ctx context.Context, op *Operator, partition int) rows {
	return toRows(op.Schema, op.sourceBatches(ctx, op, partition))
}
