// Package parallel runs the tasks of a scan on a pool of workers, and delivers their
// batches either as they are ready or in the order of the tasks.
package parallel

import (
	"context"
	"errors"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/vector"
)

// Threads resolves a user's number of threads, in which 0 means GOMAXPROCS.
func Threads(asked int) int {
	if asked == 0 {
		return runtime.GOMAXPROCS(0)
	}
	return asked
}

// A Job is a sequence of tasks, each of which produces batches.
type Job[T any] struct {
	Workers int
	// Next returns the tasks in order. Calls never overlap.
	Next func() (task T, ok bool)
	// Run does one task, and calls emit with each batch, which is valid only during that call. It stops at
	// emit's first error. Calls for one worker never overlap, and all have the same context.
	Run func(ctx context.Context, worker int, task T, emit func(*vector.Batch) error) error
}

// UpTo returns a Next that gives the numbers below n.
func UpTo(n int) func() (int, bool) {
	next := 0
	return func() (int, bool) {
		next++
		return next - 1, next <= n
	}
}

// Each calls use with each batch, on the goroutine that made it. The batch is valid only
// during the call. The first error stops all workers, and a panic is raised again in the
// caller. A single worker runs on the calling goroutine.
func (j Job[T]) Each(ctx context.Context, use func(worker int, task T, batch *vector.Batch) error) error {
	var mu sync.Mutex
	next := func() (T, bool) {
		mu.Lock()
		defer mu.Unlock()
		return j.Next()
	}
	work := func(ctx context.Context, worker int) error {
		var task T
		var lender batchdata.Lender
		emit := func(batch *vector.Batch) error {
			defer lender.End()
			return use(worker, task, lender.Lend(batch))
		}
		for ctx.Err() == nil {
			var ok bool
			if task, ok = next(); !ok {
				return nil
			}
			if err := j.Run(ctx, worker, task, emit); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
	if j.Workers <= 1 {
		return work(ctx, 0)
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var first outcome
	var workers sync.WaitGroup
	for worker := range j.Workers {
		start(ctx, &workers, worker, func(ctx context.Context) {
			guard(func() error { return work(ctx, worker) }, func(o outcome) {
				mu.Lock()
				defer mu.Unlock()
				if o.err != nil && (first.err == nil || o.panicked != nil) {
					first = o
					cancel()
				}
			})
		})
	}
	workers.Wait()
	return first.result()
}

// start runs a worker with a pprof label, so that profiles can tell it from the program's own goroutines.
func start(ctx context.Context, workers *sync.WaitGroup, worker int, body func(context.Context)) {
	workers.Go(func() { pprof.Do(ctx, pprof.Labels("parqvec.worker", strconv.Itoa(worker)), body) })
}

// An outcome is how some work ended.
type outcome struct {
	err      error
	panicked any
}

var errAbandoned = errors.New("a function ended its worker's goroutine")

// guard passes the outcome of work to done, even after a panic or runtime.Goexit. A panic comes
// from a user's callback, so it is kept to be raised again on the user's goroutine.
func guard(work func() error, done func(outcome)) {
	o := outcome{err: errAbandoned}
	defer func() {
		o.panicked = recover()
		done(o)
	}()
	o.err = work()
}

func (o outcome) result() error {
	if o.panicked != nil {
		panic(o.panicked)
	}
	return o.err
}
