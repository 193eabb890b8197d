package scanexec

import (
	"context"
	"io"
	"iter"

	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

// In every sequence here an error comes last, and each item is valid until the next.
type (
	batches = iter.Seq2[*vector.Batch, error]
	rows    = iter.Seq2[rowconv.UnsafeRow, error]
)

// generate makes a sequence of a function that emits items, until emit reports false.
func generate[T any](run func(emit func(T) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		wanted := true
		err := run(func(item T) bool {
			wanted = yield(item, nil)
			return wanted
		})
		if err != nil && wanted {
			var none T
			yield(none, err)
		}
	}
}

// deferred makes a sequence that is set up anew for each loop over it.
func deferred[T any](start func() (iter.Seq2[T, error], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		seq, err := start()
		if err != nil {
			var none T
			yield(none, err)
			return
		}
		seq(yield)
	}
}

// concatenated runs n sequences one after another.
func concatenated[T any](n int, part func(i int) iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for i := range n {
			for item, err := range part(i) {
				if !yield(item, err) || err != nil {
					return
				}
			}
		}
	}
}

// emitAll hands each batch to emit, until either fails.
func emitAll(seq batches, emit func(*vector.Batch) error) error {
	for batch, err := range seq {
		if err == nil {
			err = emit(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// concatenatedAhead is like concatenated, with workers that run the sequences in parallel, ahead of the consumer.
func concatenatedAhead(ctx context.Context, workers, n int, part func(ctx context.Context, i int) batches) batches {
	run := func(ctx context.Context, _, i int, emit func(*vector.Batch) error) error {
		return emitAll(part(ctx, i), emit)
	}
	return generate(func(emit func(*vector.Batch) bool) error {
		queue := parallel.Job[int]{Workers: workers, Next: parallel.UpTo(n), Run: run}.InOrder(ctx, parallel.DefaultReadAhead)
		defer queue.Close()
		for ctx.Err() == nil {
			if batch, err := queue.Next(); err != nil || !emit(batch) {
				return unlessEnd(err)
			}
		}
		return ctx.Err()
	})
}

func unlessEnd(err error) error {
	if err == io.EOF { //nolint:errorlint // a wrapped io.EOF is a real error
		return nil
	}
	return err
}

// A step turns a batch into another, which may have no rows. It serves one goroutine.
type step func(*vector.Batch) (*vector.Batch, error)

// transformed applies a new step to each batch, and drops those that come out empty.
// The step is made at the first batch, since its cost grows with the schema's width and many partitions have no rows.
func transformed(input batches, newStep func() (step, error)) batches {
	return generate(func(emit func(*vector.Batch) bool) error {
		var apply step
		for batch, err := range input {
			if err == nil && apply == nil {
				apply, err = newStep()
			}
			if err == nil {
				batch, err = apply(batch)
			}
			if err != nil || batch.NumRows() > 0 && !emit(batch) {
				return err
			}
		}
		return nil
	})
}
