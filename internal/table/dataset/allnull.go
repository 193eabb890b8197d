package dataset

import (
	"context"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// UntypeAllNull returns a file's schema with the null type, which joins any other, for each column that holds no value.
// Writers make up a type for such a column: pandas float64, and DuckDB int32.
// It may read pages, so it is for files whose own schema does not fit.
func UntypeAllNull(ctx context.Context, f *reader.File) *vector.Schema {
	fields, hasValues := slices.Clone(f.Schema().Fields), columnsWithValues(f)
	for i := range fields {
		if !hasValues[fields[i].Name] && isAllNull(ctx, f, fields[i].Name) {
			fields[i].Type, fields[i].Nullable = vector.Type{Kind: vector.KindInt32, Content: vector.ContentNull}, true
		}
	}
	return &vector.Schema{Fields: fields}
}

// columnsWithValues names the columns that the statistics of the first row group show to have a value.
func columnsWithValues(f *reader.File) map[string]bool {
	group, _ := f.RowGroup(0) // without one, nothing is known
	names := map[string]bool{}
	for _, chunk := range group.Columns {
		if nulls := chunk.Statistics.NullCount; nulls >= 0 && nulls < chunk.NumValues {
			names[chunk.Path[0]] = true
		}
	}
	return names
}

// isAllNull scans, as some writers overstate null counts. It reports false for a column that cannot be read.
func isAllNull(ctx context.Context, f *reader.File, column string) bool {
	anyValue := reader.Options{Columns: []string{}, Filter: filter.IsNotNull(colpath.Path{column}.String()), Limit: new(int64(1)), Threads: 1}
	for range f.Batches(ctx, anyValue) {
		return false
	}
	return true
}
