package scanexec_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
	"testing"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

type countedOpens struct {
	storage.FS
	n atomic.Int64
}

func (c *countedOpens) Open(ctx context.Context, path, version string) (reader.Source, error) {
	c.n.Add(1)
	return c.FS.Open(ctx, path, version)
}

func TestCachedFootersRuleFilesOutUnopened(t *testing.T) {
	t.Chdir(t.TempDir())
	narrow := &vector.Schema{Fields: []vector.Field{{Name: "ID", Type: vector.Type{Kind: vector.KindInt32}}}}
	for i := range int64(200) {
		file := parquet(idSchema, ids(2*i, 2*i+1)...)
		if i%2 == 1 {
			file = parquet(narrow, []any{int32(2 * i)}, []any{int32(2*i + 1)})
		}
		writeFile(t, fmt.Sprintf("t/k=%d/%03d", i/100, i), file.Data)
	}
	files := &countedOpens{FS: storage.Local()}
	frame := must(newSession(t).Load(t.Context(), scanexec.LoadOptions{FS: files}, "t"))
	for text, want := range map[string][][]any{
		"id = 7": ids(7), "id IN (0, 399)": ids(0, 399), "id < 0": nil, "id IS NULL": nil, "k = 1 AND id IN (3, 300)": ids(300),
	} {
		files.n.Store(0)
		wantRows(t, must(where(frame, text).Select("id")), want)
		if opened := files.n.Load(); opened > 3*int64(len(want)) { // wantRows scans three times
			t.Errorf("%s opened %d files", text, opened)
		}
	}
	wantRows(t, must(where(frame, "id = 1 OR k = 1 AND id = 201").Select("id")), ids(1, 201))

	if err := os.Remove("t/k=1/150"); err != nil {
		t.Fatal(err)
	}
	if n, err := where(frame, "id = 7").Count(t.Context()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("without a file that its footer rules out: %d rows, and the error %v", n, err)
	}
}
