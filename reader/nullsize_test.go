package reader_test

import (
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A writer that infers types gives the null type to a column of lists that are all null.
func TestSizeOfTheNullType(t *testing.T) {
	null := vector.Type{Kind: vector.KindInt32, Content: vector.ContentNull}
	schema := schemaOf(field("id", vector.Type{Kind: vector.KindInt64}), field("tags", null), field("lists", listOf(null)))
	rows := makeRows(300, func(i int) []any { return []any{int64(i), nil, []any{nil}} })
	all := makeRows(300, func(i int) []any { return []any{int64(i)} })
	f := open(t, testfile.Write(schema, rows, testfile.Options{RowGroupRows: 100}))
	for text, want := range map[string][][]any{
		"size(tags) = 0": nil, "NOT size(tags) = 0": nil, "size(tags) > 0 OR id = 200": all[200:201],
		"size(tags) IS NULL": all, "exists(lists, l -> size(l) IS NULL)": all,
	} {
		where, err := filter.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		wantRows(t, f, reader.Options{Columns: []string{"id"}, Filter: where}, want)
	}
}
