package spark

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// The expected answers are Spark's, and cluster_test.py compares such layouts with Spark itself.
func TestSparksRulesForFolders(t *testing.T) {
	type options = map[string]string
	for _, c := range []struct {
		tree, path string // a file's name is that of its one column
		options    options
		want       string
	}{
		{tree: "a b sub/a", want: "a: int64 [[0] [<nil>]]"},
		{tree: "a b", options: options{"mergeSchema": "true"}, want: "a: int64, b: int64 [[0 <nil>] [<nil> 1]]"},
		{tree: "a empty", options: options{"mergeSchema": "true"}, want: "a: int64 [[0]]"},
		{tree: "a _common_metadata", want: "_common_metadata: int64 [[<nil>]]"},
		{tree: "a k=1/a", options: options{"recursiveFileLookup": "true"}, want: "a: int64 [[0] [1]]"},
		{tree: "a k=007/a k=+5/x/a", want: "a: int64, k: int32 [[2 5] [1 7]]"},
		{tree: "j=1/x/k=1.10/a j=1/x/k=1d/a", want: "a: int64, k: float64 [[0 1.1] [1 1]]"},
		{tree: "k=1e3/a k=2/a", want: "a: int64, k: decimal(10,0) [[0 1000] [1 2]]"},
		{tree: "k=true/a", want: "a: int64, k: string [[0 true]]"},
		{tree: "k=1/k", want: "k: int32 [[1]]"},
		{tree: "k=1/a k=2/a", path: "/t/k=*", want: "a: int64 [[0] [1]]"},
		{tree: "k=1/a k=2/a", path: "/t/k=2", options: options{"basePath": "/t"}, want: "a: int64, k: int32 [[1 2]]"},
		{tree: "a x/a x/y/a", path: "/t/**/a", want: "a: int64 [[1]]"},
		{tree: "a=1/f b=2/f", want: "conflicting partition columns"},
		{tree: "a=1/f x/f", want: "conflicting directory structures"},
		{tree: "k=/f", want: "needs a value"},
	} {
		files := fstest.MapFS{}
		for i, name := range strings.Fields(c.tree) {
			column := schemaOf(name[strings.LastIndex(name, "/")+1:], vector.KindInt64)
			files["t/"+name] = &fstest.MapFile{Data: testfile.Write(column, [][]any{{int64(i)}}, testfile.Options{})}
		}
		if files["t/empty"] != nil {
			files["t/empty"].Data = nil
		}
		session := scanexec.NewSession()
		check(t, session.Register("parquet", new(Worker).format(inference{})))
		frame, err := session.Load(t.Context(), scanexec.LoadOptions{FS: storage.FromFS(files), Options: c.options}, cmp.Or(c.path, "/t"))
		if err != nil {
			wantError(t, err, c.want)
			continue
		}
		var rows [][]any
		for batch, err := range frame.Batches(t.Context()) {
			check(t, err)
			rows = append(rows, batch.Row(0).Values())
		}
		if got := fmt.Sprint(strings.ReplaceAll(frame.Schema().String(), "\n", ", "), " ", rows); got != c.want {
			t.Errorf("%s: got %s, want %s", c.tree, got, c.want)
		}
	}
}
