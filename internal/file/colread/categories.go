package colread

import (
	"bytes"
	"slices"

	"github.com/parqvec/parqvec/internal/columnar/column"
)

// noteCategories copies the dictionary of a categorical column, since its order is the order of the
// categories. Batches share the copy and may outlive the chunk, so it is never changed.
func (v *values) noteCategories() error {
	d, last := &v.dictionary, v.out.Categories
	if !v.isCategorical {
		return nil
	}
	if err := v.claims.dictionaryEntries.Raise(v.claims.scanBudget, int64(len(d.Bytes))+2*int64(len(d.Values))); err != nil {
		return err
	}
	if last == nil || last.Len != d.Len || !bytes.Equal(last.Bytes, d.Bytes) {
		v.out.Categories = &column.Data{Layout: d.Layout, Width: d.Width, Len: d.Len, Values: slices.Clone(d.Values), Bytes: slices.Clone(d.Bytes)}
	}
	return nil
}
