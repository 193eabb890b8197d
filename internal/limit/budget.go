package limit

import "sync/atomic"

// A Budget counts memory against ScanBytes. Goroutines may share it. A nil one refuses nothing.
type Budget struct {
	size       int64
	numThreads int
	used       atomic.Int64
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
	if used := b.used.Add(size - c.held); used > b.size {
		b.used.Add(c.held - size)
		return ScanBytes.refuse(used, b.size)
	}
	c.budget, c.held = b, size
	return nil
}

// Drop follows the release of the buffer.
func (c *Claim) Drop() {
	if c.held > 0 {
		c.budget.used.Add(-c.held)
		*c = Claim{}
	}
}
