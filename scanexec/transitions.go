package scanexec

import (
	"context"
	"fmt"

	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

// ColumnarToRow returns the operator that turns its child's batches into rows.
// Planning inserts it wherever it is needed.
func ColumnarToRow(child *Operator) *Operator {
	op := above(child, "ColumnarToRow", "")
	op.kind, op.RunRows = columnarToRowKind, rowsFromBatches
	numBatches, numRows := op.AddMetric("numInputBatches", "number of input batches"), op.addOutputRows()
	op.sourceBatches = func(ctx context.Context, op *Operator, partition int) batches {
		return countingRows(counted(op.Children[0].PartitionBatches(ctx, partition), numBatches, one[*vector.Batch]), numRows)
	}
	return op
}

// RowToColumnar returns the operator that gathers its child's rows in batches
// of 10,000. Planning inserts it wherever it is needed.
func RowToColumnar(child *Operator) *Operator {
	op := above(child, "RowToColumnar", "")
	op.kind = rowToColumnarKind
	numRows, numBatches := op.AddMetric("numInputRows", "number of input rows"), op.AddMetric("numOutputBatches", "number of output batches")
	op.RunBatches = func(ctx context.Context, op *Operator, partition int) batches {
		input := counted(op.Children[0].PartitionRows(ctx, partition), numRows, one[rowconv.UnsafeRow])
		return counted(toBatches(op.Schema, input), numBatches, one[*vector.Batch])
	}
	return op
}

// above returns an operator with the columns and partitions of its one child.
func above(child *Operator, name, details string) *Operator {
	return &Operator{Name: name, Details: details, Schema: child.Schema, Children: []*Operator{child}, Partitions: child.Partitions, perPartition: true}
}

// withTransitions inserts ColumnarToRow and RowToColumnar, so that the root gives what is wanted and each operator gets
// the input that it takes.
func withTransitions(op *Operator, wantBatches bool) (*Operator, error) {
	if op == nil || op.Schema == nil || !op.givesBatches() && !op.givesRows() {
		return nil, fmt.Errorf("a rule left an operator that is nil, has no schema, or gives neither batches nor rows: %v", op)
	}
	if wantBatches && op.canGiveBatches {
		op.RunBatches, op.RunRows = op.sourceBatches, nil
	}
	takesBatches := op.kind == columnarToRowKind || op.givesBatches() && op.kind != rowToColumnarKind
	for i, child := range op.Children {
		var err error
		if op.Children[i], err = withTransitions(child, takesBatches); err != nil {
			return nil, err
		}
	}
	if op.perPartition {
		op.Partitions = op.Children[0].Partitions
	}
	switch {
	case wantBatches && !op.givesBatches():
		return RowToColumnar(op), nil
	case !wantBatches && !op.givesRows():
		return ColumnarToRow(op), nil
	default:
		return op, nil
	}
}

// toRows converts batches with a projection of its own.
func toRows(schema *vector.Schema, input batches) rows {
	return generate(func(emit func(rowconv.UnsafeRow) bool) error {
		projection, err := rowconv.NewProjection(schema)
		if err != nil {
			return err
		}
		for batch, err := range input {
			if err != nil {
				return err
			}
			for row, err := range projection.Rows(batch) {
				if err != nil || !emit(row) {
					return err
				}
			}
		}
		return nil
	})
}

// The size of a batch made from rows: Spark's, unless the rows are very large.
const (
	rowsPerBatch  = 10_000
	bytesPerBatch = 64 << 20
)

func toBatches(schema *vector.Schema, input rows) batches {
	return generate(func(emit func(*vector.Batch) bool) error {
		batcher, err := rowconv.NewBatcher(schema)
		if err != nil {
			return err
		}
		size := 0
		for row, err := range input {
			if err == nil {
				err = batcher.Append(row)
			}
			if err != nil {
				return err
			}
			size += len(row.Bytes())
			if batcher.Len() == rowsPerBatch || size >= bytesPerBatch {
				if !emit(batcher.Batch()) {
					return nil
				}
				batcher.Reset()
				size = 0
			}
		}
		if batcher.Len() > 0 {
			emit(batcher.Batch())
		}
		return nil
	})
}
