// Package batchdata goes between a batch and its storage, so that this module
// can compose batches while the public API offers no way in.
package batchdata

import (
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// Of returns the storage that batch shows.
func Of(batch *vector.Batch) *column.Batch { return column.Behind(batch) }

// View returns a batch that shows data, whatever that holds at the time.
func View(schema *vector.Schema, data *column.Batch) *vector.Batch {
	return column.View(schema, data).(*vector.Batch)
}
