package vector

import (
	"errors"

	"github.com/parqvec/parqvec/internal/columnar/column"
)

// ErrExpired is for a [Batch], or a [Row] or [Vector] of one, that is used after its scan has moved
// on or ended. Accessors that have an error return it, and the others panic with it.
var ErrExpired = errors.New("the batch was only lent, and its scan has moved on or ended: keep a copy from Batch.Clone")

func (b *Batch) handle() *column.Handle[Schema] { return (*column.Handle[Schema])(b) }

// storage returns the batch's data, unless its loan has ended.
func (b *Batch) storage() *column.Batch {
	if b.handle().IsExpired() {
		panic(ErrExpired)
	}
	return b.handle().Data()
}

// isStale reports whether the batch has been reused or ended since it was at that generation. b may be nil.
func (b *Batch) isStale(generation uint64) bool {
	return b != nil && b.handle().Generation() != generation
}

// at returns b. It panics if b is no longer at that generation.
func (b *Batch) at(generation uint64) *Batch {
	if b.isStale(generation) {
		panic(ErrExpired)
	}
	return b
}

func (v Vector) isExpired() bool { return v.batch.isStale(v.generation) }

// storage returns the vector's data, unless the loan of its batch has ended.
func (v Vector) storage() *column.Data {
	if v.isExpired() {
		panic(ErrExpired)
	}
	return v.data
}
