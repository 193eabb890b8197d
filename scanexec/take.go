package scanexec

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/scan/take"
	"github.com/parqvec/parqvec/vector"
)

// Take keeps the rows with these numbers, in the order given. They count the frame's rows from 0, so after
// its filters and without a table's deleted rows. A number may repeat, and a nil or empty list gives no row.
// A number past the end is an error when the frame runs, before any row.
//
// Unless the numbers ascend, all those rows are read into memory first, where they may take up to the limit ScanBytes.
func (f *Frame) Take(rows []int64) (*Frame, error) {
	if len(rows) > 0 && slices.Min(rows) < 0 {
		return nil, fmt.Errorf("the row number %d is negative", slices.Min(rows))
	}
	c := &choice{kind: chooseListed, n: int64(len(rows)), listed: slices.Clone(rows)}
	if files, ok := f.table.Relation.(*parquetRelation); ok {
		c.limits = limit.Limits(files.files.options.Limits)
	}
	return f.choosing(c), nil
}

// Sample keeps n distinct rows, or all if there are no more, in the frame's order. Each set of n rows is equally
// likely. A seed always gives the same one, however the rows are divided among files.
func (f *Frame) Sample(n int64, seed uint64) (*Frame, error) {
	if n < 0 {
		return nil, fmt.Errorf("the sample size %d is negative", n)
	}
	return f.choosing(&choice{kind: chooseSample, n: n, seed: seed}), nil
}

// Tail keeps the last n rows.
func (f *Frame) Tail(n int64) (*Frame, error) {
	if n < 0 {
		return nil, fmt.Errorf("the tail's length %d is negative", n)
	}
	return f.choosing(&choice{kind: chooseTail, n: n}), nil
}

func (f *Frame) choosing(c *choice) *Frame {
	if f.dependsOnRowNumbers() {
		f = f.wrapped()
	}
	chosen := *f
	chosen.choice = c
	return &chosen
}

func (f *Frame) dependsOnRowNumbers() bool {
	return f.choice != nil || f.offset > 0 || f.limit != noLimit
}

// A choice selects rows by their numbers among those that pass the filter.
type choice struct {
	kind   choiceKind
	n      int64
	listed []int64
	seed   uint64
	limits limit.Limits
}

// A choiceKind is the name of its operator.
type choiceKind string

const (
	chooseListed choiceKind = "Take"
	chooseSample choiceKind = "Sample"
	chooseTail   choiceKind = "CollectTail"
	// chooseRest leaves out the first n rows. It is an offset that a scan applies, and has no operator.
	chooseRest choiceKind = "Offset"
)

// lastNeeded returns the greatest row number that the choice depends on. Counting can stop after that row.
func (c *choice) lastNeeded() int64 {
	switch {
	case c.n == 0:
		return -1
	case c.kind == chooseListed:
		return slices.Max(c.listed)
	case c.kind == chooseRest:
		return c.n
	default:
		return math.MaxInt64
	}
}

// A rowReader reads some rows of an input whose rows have been counted.
type rowReader interface {
	// from yields the rows from a number on.
	from(ctx context.Context, first int64) batches
	// at yields the rows with ascending, distinct numbers.
	at(ctx context.Context, numbers []int64) batches
}

func (c *choice) read(ctx context.Context, r rowReader, numRows int64, batchSize int) (batches, error) {
	switch {
	case c.n == 0:
		return r.at(ctx, nil), nil
	case c.kind == chooseListed:
		return take.InOrder(ctx, c.listed, batchSize, c.limits, func(sorted []int64) batches { return r.at(ctx, sorted) }), take.Check(c.listed, numRows)
	case c.kind == chooseRest:
		return r.from(ctx, c.n), nil
	case c.kind == chooseSample && c.n < numRows:
		return r.at(ctx, take.Sample(c.n, numRows, c.seed)), nil
	default:
		return r.from(ctx, max(0, numRows-c.n)), nil
	}
}

// newChoice returns an operator with one partition. Unless the scan below has applied the choice, it runs its child
// twice: to count the rows, and to read them.
func newChoice(child *Operator, c *choice, isApplied bool, batchSize int) *Operator {
	op := above(child, string(c.kind), fmt.Sprint(c.n))
	if c.kind == chooseSample {
		op.Details += fmt.Sprint(", ", c.seed)
	}
	op.Partitions, op.perPartition, op.canGiveBatches, op.RunRows = 1, false, true, rowsFromBatches
	op.sourceBatches = func(ctx context.Context, op *Operator, _ int) batches {
		input := operatorRows{op.Children[0]}
		if isApplied {
			return input.all(ctx)
		}
		return deferred(func() (batches, error) {
			numRows, err := take.Count(input.all(ctx), c.lastNeeded())
			if err != nil {
				return nil, err
			}
			return c.read(ctx, input, numRows, batchSize)
		})
	}
	return op
}

// operatorRows is the rowReader for any operator. It reads the rows that it skips too.
type operatorRows struct{ op *Operator }

func (r operatorRows) all(ctx context.Context) batches {
	return concatenated(r.op.Partitions, func(i int) batches { return r.op.anyBatches(ctx, i) })
}

func (r operatorRows) from(ctx context.Context, first int64) batches {
	return window(r.all(ctx), first, noLimit, (*vector.Batch).NumRows, new(eval.Slicer).Slice)
}

func (r operatorRows) at(ctx context.Context, numbers []int64) batches {
	return take.Only(r.all(ctx), numbers)
}
