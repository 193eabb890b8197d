package vector

import (
	"errors"

	"github.com/parqvec/parqvec/internal/columnar/column"
)

// ErrExpired is for a [Batch], or a [Row] or [Vector] of one, that is used after its scan has moved
// on or ended. Accessors that have an error return it, and the others panic with it.
var ErrExpired = errors.New("the batch was only lent, and its scan has moved on or ended: keep a copy from Batch.Clone")

func init() {
	column.Lend = func(dst, src any) {
		to, from := dst.(*Batch), src.(*Batch)
		to.schema, to.data, to.isLent = from.schema, from.storage(), true
	}
	column.EndLoan = func(batch any) {
		b := batch.(*Batch)
		b.data = nil
		b.turn++
	}
}

// storage returns the batch's data, unless its loan has ended.
func (b *Batch) storage() *column.Batch {
	if b.data == nil && b.isLent {
		panic(ErrExpired)
	}
	return b.data
}

// hasMovedOn reports whether a loan has ended since the batch was at that turn. b may be nil.
func (b *Batch) hasMovedOn(turn uint64) bool { return b != nil && b.turn != turn }

// at returns b, unless it has moved on from that turn.
func (b *Batch) at(turn uint64) *Batch {
	if b.hasMovedOn(turn) {
		panic(ErrExpired)
	}
	return b
}

func (v Vector) isExpired() bool { return v.batch.hasMovedOn(v.turn) }

// storage returns the vector's data, unless the loan of its batch has ended.
func (v Vector) storage() *column.Data {
	if v.isExpired() {
		panic(ErrExpired)
	}
	return v.data
}
