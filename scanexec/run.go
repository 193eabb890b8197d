package scanexec

import (
	"context"
	"io"
	"iter"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

// Batches runs the frame, and yields its rows in order. No batch is empty, and
// each is valid until the loop moves on or ends. An error ends the loop.
func (f *Frame) Batches(ctx context.Context) iter.Seq2[*vector.Batch, error] {
	return deferred(func() (batches, error) {
		plan, err := f.plan(ctx, true, runSequential)
		if err != nil {
			return nil, err
		}
		return plan.Batches(ctx), nil
	})
}

// UnsafeRows is like Batches, but yields rows. Each is valid until the next.
func (f *Frame) UnsafeRows(ctx context.Context) iter.Seq2[rowconv.UnsafeRow, error] {
	return deferred(func() (rows, error) {
		plan, err := f.plan(ctx, false, runSequential)
		if err != nil {
			return nil, err
		}
		return plan.Rows(ctx), nil
	})
}

// An Origin says where a batch of ForEach comes from.
type Origin struct {
	// Worker is less than the setting parqvec.threads. Calls with the same Worker never overlap, so a per-worker aggregate
	// needs no lock.
	Worker    int
	Partition int
}

// ForEach runs the frame's partitions in parallel, and calls use with each batch, in no particular order. A batch is valid
// only during the call. The first error stops all partitions.
func (f *Frame) ForEach(ctx context.Context, use func(*vector.Batch, Origin) error) error {
	plan, err := f.plan(ctx, true, runParallel)
	if err != nil {
		return err
	}
	workers := parallel.Work{Threads: f.session.currentSettings().threads(), Tasks: plan.Partitions}.Workers()
	run := func(ctx context.Context, _, partition int, emit func(*vector.Batch) error) error {
		return emitAll(plan.PartitionBatches(ctx, partition), emit)
	}
	return parallel.Job[int]{Workers: workers, Next: parallel.UpTo(plan.Partitions), Run: run}.
		Each(ctx, func(worker, partition int, batch *vector.Batch) error { return use(batch, Origin{worker, partition}) })
}

// Count returns the number of rows. Of Parquet files it decodes only the filter's columns.
func (f *Frame) Count(ctx context.Context) (int64, error) {
	var n atomic.Int64
	err := f.withOutputs(nil).ForEach(ctx, func(batch *vector.Batch, _ Origin) error {
		n.Add(int64(batch.NumRows()))
		return nil
	})
	if err != nil {
		return 0, err
	}
	return n.Load(), nil
}

// Show prints the first n rows as Spark's table, with cells cut to truncate
// characters, or whole if that is 0. Spark's defaults are 20 and 20.
func (f *Frame) Show(ctx context.Context, w io.Writer, n, truncate int) error {
	head := *f
	head.limit = min(f.limit-1, int64(max(n, 0))) + 1 // one more row tells whether there are others
	return sparktext.Show(w, f.schema, head.Batches(ctx), n, truncate)
}

// SchemaTree returns the schema as Spark's printSchema prints it.
func (f *Frame) SchemaTree() string { return sparktext.Tree(f.schema) }

// Explain returns the plan for the frame's rows, as Spark prints it.
func (f *Frame) Explain(ctx context.Context) (string, error) {
	plan, err := f.PlanRows(ctx)
	if err != nil {
		return "", err
	}
	return plan.String(), nil
}

// SizeInBytes returns the size that the frame's table reports, before any
// filter, or spark.sql.defaultSizeInBytes if it reports none.
func (f *Frame) SizeInBytes(ctx context.Context) (int64, error) {
	if sized, ok := f.table.Relation.(sizer); ok {
		return sized.SizeInBytes(ctx)
	}
	return f.session.currentSettings().amount(defaultSizeKey), nil
}

// Skipped returns what loading and scanning the frame's table have left out so far, sorted by path: data that the listing
// rules exclude, and files that were ignored as corrupt or missing.
func (f *Frame) Skipped() []Skipped { return f.table.allSkipped() }
