package parallel

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
)

// For calls do with each number below n, on at most that many workers, including the
// calling goroutine. It starts no call after a failure. It returns the error of the
// lowest number, so that the message does not depend on scheduling.
func For(ctx context.Context, workers, n int, do func(ctx context.Context, i int) error) error {
	failures := make([]error, n)
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			failures[i] = ctx.Err()
			if failures[i] == nil {
				failures[i] = do(ctx, i)
			}
			if failures[i] != nil {
				next.Store(int64(n))
			}
		}
	}
	var others sync.WaitGroup
	for range min(workers, n) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	return cmp.Or(append(failures, ctx.Err())...)
}
