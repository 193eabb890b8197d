package dataset

import (
	"context"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// UntypeAllNull returns a file's schema in which each all-null column has the null type, which merges with any other.
// Writers make up a type for such a column: pandas float64, and DuckDB int32. It may read pages, so call it only for a
// file whose own schema does not fit.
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
	group, _ := f.RowGroup(0) // a file without row groups gives no names
	names := map[string]bool{}
	for _, chunk := range group.Columns {
		if nulls := chunk.Statistics.NullCount; nulls >= 0 && nulls < chunk.NumValues {
			names[chunk.Path[0]] = true
		}
	}
	return names
}

// isAllNull scans the column, since some writers overstate null counts. It reports false for a column that cannot be read.
func isAllNull(ctx context.Context, f *reader.File, column string) bool {
	anyValue := reader.Options{Columns: []string{}, Filter: filter.IsNotNull(colpath.Path{column}.String()), Limit: new(int64(1)), Threads: 1}
	for range f.Batches(ctx, anyValue) {
		return false
	}
	return true
}
