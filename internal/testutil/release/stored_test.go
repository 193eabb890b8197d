package release_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// The files of testdata/ were written by a release. They are never written again: a new format adds files.

func appendRows(rows [][]any, batch *vector.Batch) [][]any {
	for row := range batch.Rows() {
		rows = append(rows, row.Values())
	}
	return rows
}

// NAME.v1.unsaferow has the first 20 rows of the Parquet file of that name, whose values other tests compare with its writer's.
func TestStoredUnsafeRows(t *testing.T) {
	paths := must(filepath.Glob("testdata/*.v1.unsaferow"))
	if len(paths) == 0 {
		t.Fatal("no stored stream")
	}
	for _, path := range paths {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		f := must(reader.Open(root + "/testdata/" + name + ".parquet"))
		defer f.Close()
		var want [][]any
		for batch, err := range f.Batches(t.Context(), reader.Options{Limit: new(int64(20))}) {
			want = appendRows(want, must(batch, err))
		}
		rows, batcher := must(rowconv.NewReader(bytes.NewReader(must(os.ReadFile(path))), f.Schema())), must(rowconv.NewBatcher(f.Schema()))
		for row, err := rows.Next(); !errors.Is(err, io.EOF); row, err = rows.Next() {
			if err := errors.Join(err, batcher.Append(row)); err != nil {
				t.Fatal(path, err)
			}
		}
		if diff := testfile.Diff(want, appendRows(nil, batcher.Batch())); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}

// The split has orders.parquet twice, as shop=a and as a null shop, with the query
// SELECT id, address.city, shop WHERE price > 500 AND day < '2024-02-01' OR customer LIKE 'Tea%' AND quantity IS NULL LIMIT 3.
func TestStoredSplit(t *testing.T) {
	var split scanexec.Split
	if err := json.Unmarshal(must(os.ReadFile("testdata/orders.v1.split.json")), &split); err != nil {
		t.Fatal(err)
	}
	var got [][]any
	for batch, err := range split.Batches(t.Context(), scanexec.SplitOptions{FS: storage.FromFS(os.DirFS(root))}) {
		got = appendRows(got, must(batch, err))
	}
	type object = map[string]any
	want := [][]any{{int64(4), object{"city": "Utrecht"}, "a"}, {int64(5), object{"city": "Kyoto"}, "a"}, {int64(4), object{"city": "Utrecht"}, nil}}
	if diff := testfile.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// The split has every key, kind, op and literal of its version, and none may be lost on the way.
func TestEveryPartOfAStoredSplit(t *testing.T) {
	stored := must(os.ReadFile("testdata/everything.v1.split.json"))
	var split scanexec.Split
	var want, got any
	if err := errors.Join(json.Unmarshal(stored, &split), json.Unmarshal(stored, &want)); err != nil {
		t.Fatal(err)
	}
	want.(map[string]any)["version"] = 2.0 // which only adds keys
	if err := json.Unmarshal(must(json.Marshal(split)), &got); err != nil || !cmp.Equal(want, got) {
		t.Error(err, cmp.Diff(want, got))
	}
}
