package batchdata

import (
	"iter"

	"github.com/parqvec/parqvec/vector"
)

// A Lender hands batches to users, so that one which is kept too long fails and never shows
// other values. Its zero value is ready. It serves one goroutine at a time, and must not be copied.
type Lender struct {
	// A new Batch for each loan would be an allocation. With a few in turn, a kept pointer
	// fails during the next loans, and for good after the last. Rows and vectors always do.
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
