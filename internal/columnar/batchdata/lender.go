package batchdata

import (
	"iter"

	"github.com/parqvec/parqvec/vector"
)

// A Lender gives users batches that expire, so that using one after its buffers are reused
// fails instead of showing other values. Its zero value is ready. It serves one goroutine at a
// time, and must not be copied.
type Lender struct {
	// A new Batch for each loan would be an allocation, so a few are reused in rotation. A stale *Batch is
	// detected until its slot is reused, and after the last loan. Stale rows and vectors are always
	// detected, by their generation.
	batches [8]vector.Batch
	current int
}

// Lend ends the current loan, and returns a view of batch that is good until the next call.
func (l *Lender) Lend(batch *vector.Batch) *vector.Batch {
	l.End()
	l.current = (l.current + 1) % len(l.batches)
	handle(&l.batches[l.current]).Lend(batch.Schema(), Of(batch))
	return &l.batches[l.current]
}

// End ends the current loan, if there is one.
func (l *Lender) End() { handle(&l.batches[l.current]).EndLoan() }

// Lent lends each batch of a sequence for one iteration of the loop.
func Lent(batches iter.Seq2[*vector.Batch, error]) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		var lender Lender
		defer lender.End()
		batches(func(batch *vector.Batch, err error) bool {
			if err == nil {
				batch = lender.Lend(batch)
			}
			more := yield(batch, err)
			lender.End()
			return more
		})
	}
}
