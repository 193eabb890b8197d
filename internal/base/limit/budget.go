package limit

import (
	"math"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// A Budget counts memory against ScanBytes. Goroutines may share it. A nil one refuses nothing.
type Budget struct {
	size       int64
	numThreads int
	used       atomic.Int64
	whole      *Budget // that a batch's budget is a part of
}

// NewBudget returns the budget of a scan on up to that many threads.
func (l *Limits) NewBudget(numThreads int) *Budget {
	if l.ScanBytes == 0 {
		return &Budget{size: l.Of(ScanBytes)}
	}
	return &Budget{size: l.ScanBytes, numThreads: numThreads}
}

// ForThread returns the budget of a further thread. A limit that the user has set is
// shared. The default is not, so that a file which one thread can read, any number can.
func (b *Budget) ForThread() *Budget {
	if b.numThreads == 0 {
		return &Budget{size: b.size}
	}
	return b
}

// ErrBatchFull is the refusal of a batch's budget. The scan answers it with a shorter batch.
var ErrBatchFull = errs.Limit("the batch is past its bytes")

// ForBatch returns a part of b for the batches of one thread. It has no size of its own until Resize.
func (b *Budget) ForBatch() *Budget { return &Budget{size: math.MaxInt64, whole: b} }

// Resize sets the size of a batch's budget.
func (b *Budget) Resize(size int64) { b.size = size }

// Used returns the bytes that are claimed.
func (b *Budget) Used() int64 { return b.used.Load() }

func (b *Budget) take(n int64) (err error) {
	switch used := b.used.Add(n); {
	case used > b.size && b.whole != nil:
		err = ErrBatchFull
	case used > b.size:
		err = ScanBytes.refuse(used, b.size)
	case b.whole != nil:
		err = b.whole.take(n)
	}
	if err != nil {
		b.used.Add(-n)
	}
	return err
}

// Allow returns the bytes that a thread may spend where usual is best, and less will do.
func (b *Budget) Allow(usual int64) int64 {
	if b == nil || b.numThreads == 0 {
		return usual
	}
	// An eighth, as reads, the batch and its copies each take a share, and pages need the rest.
	return max(1, min(usual, b.size/8/int64(b.numThreads)))
}

// A Claim is the part of a budget that one buffer holds. Like the buffer it
// stays at its peak, so a warm scan only compares two numbers.
type Claim struct {
	budget *Budget
	held   int64
}

// Raise must come before the buffer grows to size bytes.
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

// Drop follows the release of the buffer.
func (c *Claim) Drop() {
	for b := c.budget; b != nil; b = b.whole {
		b.used.Add(-c.held)
	}
	*c = Claim{}
}
