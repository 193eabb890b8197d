// Package batchdata converts between a vector.Batch and its column storage, so that this module can build
// batches while the public API stays read-only.
package batchdata

import (
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

func handle(batch *vector.Batch) *column.Handle[vector.Schema] {
	return (*column.Handle[vector.Schema])(batch)
}

// Of returns the storage of batch. It panics if the batch has expired.
func Of(batch *vector.Batch) *column.Batch {
	if handle(batch).IsExpired() {
		panic(vector.ErrExpired)
	}
	return handle(batch).Data()
}

// View returns a batch that is a live view of data: it reflects later changes to it.
func View(schema *vector.Schema, data *column.Batch) *vector.Batch {
	return (*vector.Batch)(column.NewHandle(schema, data))
}
