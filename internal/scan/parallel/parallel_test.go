package parallel_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/vector"
)

// Each test runs in a synctest bubble, which fails on a deadlock and on a leaked goroutine.

var schema = &vector.Schema{Fields: []vector.Field{{Name: "n", Type: vector.Type{Kind: vector.KindInt64}}}}

// counting returns a job whose batches count up from 0, with sizes[i] of them in task i.
// A worker calls before with each number, and reuses its one batch.
func counting(workers int, sizes []int, before func(n int64) error) parallel.Job[int] {
	run := func(_ context.Context, _, task int, emit func(*vector.Batch) error) error {
		builder, err := vector.NewBuilder(schema)
		for n := sum(sizes[:task]); n < sum(sizes[:task+1]) && err == nil; n++ {
			builder.Reset()
			if err = errors.Join(before(n), builder.Append(n)); err == nil {
				err = emit(builder.Batch())
			}
		}
		return err
	}
	return parallel.Job[int]{Workers: workers, Next: parallel.UpTo(len(sizes)), Run: run}
}

func sum(sizes []int) (total int64) {
	for _, size := range sizes {
		total += int64(size)
	}
	return total
}

func numberIn(batch *vector.Batch) int64 { return batch.Column(0).Value(0).(int64) }

func TestQueueKeepsOrderUpToItsEnd(t *testing.T) {
	errTask := errors.New("the task failed")
	synctest.Test(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			sizes := make([]int, rng.IntN(30))
			for i := range sizes {
				sizes[i] = rng.IntN(5)
			}
			total, pace := sum(sizes), rng.Int64N(97)
			failAt, closeAt := rng.Int64N(2*total+1), rng.Int64N(2*total+1)
			queue := counting(1+rng.IntN(5), sizes, func(n int64) error {
				time.Sleep(time.Duration(n * pace % 11))
				if n == failAt {
					return errTask
				}
				return nil
			}).InOrder(t.Context(), 1<<rng.IntN(12))

			for n := range min(closeAt, failAt, total) {
				batch, err := queue.Next()
				time.Sleep(time.Duration(rng.IntN(5)))
				if err != nil || numberIn(batch) != n {
					t.Fatalf("tasks of %v: batch %d is wrong, or the error %v", sizes, n, err)
				}
			}
			want := io.EOF
			if failAt < total {
				want = errTask
			}
			if closeAt >= min(failAt, total) {
				if _, err := queue.Next(); !errors.Is(err, want) {
					t.Fatalf("tasks of %v: got %v, want %v", sizes, err, want)
				}
			}
			queue.Close()
		}
	})
}

func TestQueueStopsAtItsBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers, budget, leastBatchSize = 3, 80, 8
		var made atomic.Int64
		queue := counting(workers, slices.Repeat([]int{1000}, 10), func(int64) error { made.Add(1); return nil }).InOrder(t.Context(), budget)
		defer queue.Close()
		synctest.Wait()
		// Each worker may have one batch over the budget and one in hand, and the first task has two more.
		if most := int64(budget/leastBatchSize + 2*workers + 2); made.Load() > most {
			t.Errorf("%d batches were made ahead, want at most %d", made.Load(), most)
		}
	})
}

func TestEachLendsEveryBatchOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		found := make([][]int64, 3)
		err := counting(len(found), []int{2, 0, 3, 1}, func(int64) error { time.Sleep(time.Second); return nil }).
			Each(t.Context(), func(worker, _ int, batch *vector.Batch) error {
				found[worker] = append(found[worker], numberIn(batch))
				return nil
			})
		if got := slices.Sorted(slices.Values(slices.Concat(found...))); err != nil || !slices.Equal(got, []int64{0, 1, 2, 3, 4, 5}) {
			t.Errorf("got %v and %v", got, err)
		}
	})
}

func TestAWorkerThatNeverReturnsIsNoticed(t *testing.T) {
	for name, run := range map[string]func(context.Context, parallel.Job[int]) error{
		"Each": func(ctx context.Context, job parallel.Job[int]) error {
			return job.Each(ctx, func(int, int, *vector.Batch) error { return nil })
		},
		"InOrder": func(ctx context.Context, job parallel.Job[int]) error {
			queue := job.InOrder(ctx, parallel.DefaultReadAhead)
			defer queue.Close()
			_, err := queue.Next()
			return err
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			err := run(t.Context(), counting(2, []int{1, 1, 1}, func(int64) error { runtime.Goexit(); return nil }))
			if err == nil || errors.Is(err, io.EOF) {
				t.Errorf("%s: got %v after its workers exited", name, err)
			}
			defer func() {
				if got := recover(); got != "mine" {
					t.Errorf("%s: got the panic %v", name, got)
				}
			}()
			t.Error(name, run(t.Context(), counting(2, []int{1, 1, 1}, func(int64) error { panic("mine") })))
		})
	}
}
