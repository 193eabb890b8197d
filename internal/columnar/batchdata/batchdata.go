// Package batchdata goes between a batch and its storage, so that this module
// can compose batches while the public API offers no way in.
package batchdata

import (
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

func handle(batch *vector.Batch) *column.Handle[vector.Schema] {
	return (*column.Handle[vector.Schema])(batch)
}

// Of returns the storage that batch shows. It panics if the batch has expired.
func Of(batch *vector.Batch) *column.Batch {
	if handle(batch).IsExpired() {
		panic(vector.ErrExpired)
	}
	return handle(batch).Data()
}

// View returns a batch that shows data, whatever that holds at the time.
func View(schema *vector.Schema, data *column.Batch) *vector.Batch {
	return (*vector.Batch)(column.NewHandle(schema, data))
}
