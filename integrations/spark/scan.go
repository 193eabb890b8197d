package spark

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

type batches = iter.Seq2[*vector.Batch, error]

func (w *Worker) scan(ctx context.Context, r *request, out io.Writer) error {
	split, err := r.split()
	if err != nil {
		return err
	}
	opts := scanexec.SplitOptions{Decryption: w.Decryption, Report: warn, Threads: r.Threads}
	if len(split.Pieces) > 0 {
		if opts.FS, err = storageOf(ctx, split.Pieces[0].Path); err != nil {
			return err
		}
	}
	rows := byPiece(ctx, split, opts, r.Schema.Schema)
	if w.Transform != nil {
		plan, err := adapt.NewPlan(w.Output, adapt.Request{Schema: r.Schema.Schema})
		if err != nil {
			return fmt.Errorf("the worker's output: %w", err)
		}
		rows = w.transformed(ctx, split.Batches(ctx, opts), plan.NewAdapter())
	}
	schema := &vector.Schema{Fields: sparkVariants(r.Schema.Fields)}
	return arrow.WriteStream(out, schema, withSparkVariants(rows, r.Schema.Schema, schema), arrow.Options{KeepInvalidUTF8: true})
}

var errStopped = errors.New("the task takes no more batches")

// transformed runs the worker's Transform over input. It records scan and emit errors itself, since a Transform that
// dropped one would silently truncate the result.
func (w *Worker) transformed(ctx context.Context, input batches, toSpark *adapt.Adapter) batches {
	return func(yield func(*vector.Batch, error) bool) {
		var failure error
		each := func(use func(*vector.Batch) bool) {
			for batch, err := range input {
				failure = cmp.Or(failure, err)
				if failure != nil || !use(batch) {
					return
				}
			}
		}
		emit := func(batch *vector.Batch) error {
			if failure == nil && batch.Schema() != w.Output && batch.Schema().String() != w.Output.String() {
				failure = fmt.Errorf("the worker emits the columns %v, but its Output is %v", batch.Schema().Fields, w.Output.Fields)
			}
			if failure == nil && batch.NumRows() > 0 {
				batch, failure = toSpark.Adapt(batch)
				if failure == nil && !yield(batch, nil) {
					failure = errStopped
				}
			}
			return failure
		}
		err := w.Transform(ctx, each, emit)
		if err = cmp.Or(failure, err); err != nil && !errors.Is(failure, errStopped) {
			yield(nil, err)
		}
	}
}

// sparkVariants replaces each variant with Spark's struct for it, which has the value before the metadata.
func sparkVariants(fields []vector.Field) []vector.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		if t := &fields[i].Type; t.Kind == vector.KindVariant {
			binary := vector.Type{Kind: vector.KindBinary}
			*t = vector.Type{Kind: vector.KindStruct, Fields: []vector.Field{{Name: "value", Type: binary}, {Name: "metadata", Type: binary}}}
		} else {
			t.Fields = sparkVariants(t.Fields)
		}
	}
	return fields
}

// withSparkVariants presents batches of the schema `from` in the schema `to`, which must be its [sparkVariants]. It copies
// no values.
func withSparkVariants(input batches, from, to *vector.Schema) batches {
	if from.String() == to.String() {
		return input
	}
	return func(yield func(*vector.Batch, error) bool) {
		for batch, err := range input {
			if err == nil {
				data := batchdata.Of(batch)
				batch = batchdata.View(to, &column.Batch{Rows: data.Rows, Columns: swapVariants(from.Fields, data.Columns)})
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}

func swapVariants(fields []vector.Field, columns []*column.Data) []*column.Data {
	swapped := make([]*column.Data, len(columns))
	for i, d := range columns {
		swapped[i] = new(*d)
		if fields[i].Type.Kind == vector.KindVariant {
			swapped[i].Children = []*column.Data{d.Children[column.VariantValue], d.Children[column.VariantMetadata]}
		} else {
			swapped[i].Children = swapVariants(fields[i].Type.Fields, d.Children)
		}
	}
	return swapped
}
