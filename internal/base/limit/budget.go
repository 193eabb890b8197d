package limit

import (
	"math"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// A Budget counts memory against ScanBytes. Goroutines may share it. A nil Budget is unlimited.
type Budget struct {
	size       int64
	numThreads int
	used       atomic.Int64
	parent     *Budget // for a batch's budget, the scan's budget that it draws on
}

// NewBudget returns the budget of a scan on up to that many threads.
func (l *Limits) NewBudget(numThreads int) *Budget {
	if l.ScanBytes == 0 {
		return &Budget{size: l.Of(ScanBytes)}
	}
	return &Budget{size: l.ScanBytes, numThreads: numThreads}
}

// ForThread returns the budget of one more thread. Threads share a limit that the user has set. With the
// default limit each gets its own, so that adding threads never makes a readable file fail.
func (b *Budget) ForThread() *Budget {
	if b.numThreads == 0 {
		return &Budget{size: b.size}
	}
	return b
}

// ErrBatchFull means that a batch has used up its budget. The scan then retries with a shorter batch.
var ErrBatchFull = errs.Limit("the batch is past its bytes")

// ForBatch returns a child budget for the batches of one thread. Only b limits it until Resize is called.
func (b *Budget) ForBatch() *Budget { return &Budget{size: math.MaxInt64, parent: b} }

// Resize sets the size of a batch's budget.
func (b *Budget) Resize(size int64) { b.size = size }

// Used returns the bytes that are claimed.
func (b *Budget) Used() int64 { return b.used.Load() }

func (b *Budget) take(n int64) (err error) {
	switch used := b.used.Add(n); {
	case used > b.size && b.parent != nil:
		err = ErrBatchFull
	case used > b.size:
		err = ScanBytes.refuse(used, b.size)
	case b.parent != nil:
		err = b.parent.take(n)
	}
	if err != nil {
		b.used.Add(-n)
	}
	return err
}

// Allow returns the size for a buffer that a thread can do with less of: usual, unless the user's limit is tight.
func (b *Budget) Allow(usual int64) int64 {
	if b == nil || b.numThreads == 0 {
		return usual
	}
	// An eighth each for the reads, the batch and its copies leaves the rest for pages.
	return max(1, min(usual, b.size/8/int64(b.numThreads)))
}

// A Claim is the part of a budget that one buffer has reserved. Like the buffer's
// capacity it never shrinks, so a warm scan only compares two numbers.
type Claim struct {
	budget *Budget
	held   int64
}

// Raise reserves size bytes in all. Call it before the buffer grows.
func (c *Claim) Raise(b *Budget, size int64) error {
	if size <= c.held {
		return nil
	}
	return c.raise(b, size)
}

func (c *Claim) raise(b *Budget, size int64) error {
	if b == nil {
		return nil
	}
	if err := b.take(size - c.held); err != nil {
		return err
	}
	c.budget, c.held = b, size
	return nil
}

// Drop returns the reserved bytes to the budget. Call it after releasing the buffer.
func (c *Claim) Drop() {
	for b := c.budget; b != nil; b = b.parent {
		b.used.Add(-c.held)
	}
	*c = Claim{}
}
