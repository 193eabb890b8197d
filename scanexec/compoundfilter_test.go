package scanexec_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// One file stores the list as the dataset has it, one in a narrower type, and one not at all.
func TestCompoundTestsOverAFolderThatChanged(t *testing.T) {
	id := vector.Field{Name: "id", Type: int64Type}
	list := func(kind vector.Kind) vector.Field {
		return vector.Field{Name: "l", Nullable: true, Type: vector.Type{Kind: vector.KindList, Fields: []vector.Field{{Name: "element", Type: vector.Type{Kind: kind}}}}}
	}
	s := vector.Field{Name: "s", Type: vector.Type{Kind: vector.KindStruct, Fields: []vector.Field{{Name: "most", Type: int64Type}}}}
	files := fstest.MapFS{}
	add := func(k int, schema *vector.Schema, rows ...[]any) {
		files[fmt.Sprintf("t/k=%d/a.parquet", k)] = &fstest.MapFile{Data: testfile.Write(schema, rows, testfile.Options{})}
	}
	most := map[string]any{"most": int64(2)}
	add(1, schemaOf(id, list(vector.KindInt64), s), []any{int64(0), []any{int64(1), int64(5)}, most}, []any{int64(1), []any{}, most})
	add(2, schemaOf(id, list(vector.KindInt32), s), []any{int64(2), []any{int32(2)}, most}, []any{int64(3), []any{int32(5)}, most})
	add(3, schemaOf(id, s), []any{int64(4), most})
	frame := must(newSession(t).Load(t.Context(), scanexec.LoadOptions{FS: storage.FromFS(files)}, "t"))
	for text, want := range map[string][][]any{
		"array_contains(l, 5)":          ids(0, 3),
		"NOT array_contains(l, k)":      ids(1, 3),
		"size(l) IS NULL OR l[0] = 2":   ids(2, 4),
		"id = k":                        ids(1, 2),
		"k > s.most OR size(l) = 0":     ids(1, 4),
		"forall(l, x -> x <= s.most)":   ids(1, 2),
		"exists(l, k -> k = 5) AND k=2": ids(3),
	} {
		filtered := must(must(frame.Where(must(filter.Parse(text)))).Select("id"))
		if diff := testfile.Diff(want, rowsOfSplits(t, filtered, files)); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
	// The column most is s.most, which the variable s must not hide.
	renamed := must(must(frame.Select("id", "l", "s.most")).Where(must(filter.Parse("exists(l, s -> s = most)"))))
	if diff := testfile.Diff(ids(2), rowsOfSplits(t, must(renamed.Select("id")), files)); diff != "" {
		t.Error(diff)
	}
}
