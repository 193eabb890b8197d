package scanexec_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

func TestIcebergLimits(t *testing.T) {
	schema := schemaOf(vector.Field{Name: "id", ID: 1, Type: int64Type}, vector.Field{Name: "s", ID: 2, Type: stringType})
	upserts := func(numCommits, numKeys int) fstest.MapFS {
		table := testtable.NewIceberg(schema)
		table.Merge = true
		keys := make([][]any, numKeys)
		for i := range keys {
			keys[i] = []any{int64(i), ""}
		}
		for range numCommits {
			f := table.Append(keys[:1])
			table.Sequence++
			table.DeleteEqual(f.Partition, []int32{1}, keys)
		}
		table.Commit()
		return table.Files
	}
	wantTableError(t, upserts(1, 1), options{"maxLogBytes": "1000"}, reader.ErrLimit, "LogBytes")
	wantTableError(t, upserts(1, 1), options{"maxColumns": "1"}, reader.ErrLimit, "Columns")
	wantTableError(t, upserts(1, 5000), options{"maxLogBytes": "100k"}, reader.ErrLimit, "equality deletes", "LogBytes")
	// The 200 entries fit, and their 5,050 pairs of a data file and a delete file do not.
	wantTableError(t, upserts(100, 1), options{"maxLogBytes": "300k"}, reader.ErrLimit, "LogBytes")

	var bomb bytes.Buffer
	w := gzip.NewWriter(&bomb)
	must(w.Write(bytes.Repeat([]byte(" "), 8<<20)))
	must(0, w.Close())
	wantTableError(t, fstest.MapFS{"t/metadata/v1.gz.metadata.json": {Data: bomb.Bytes()}}, nil, reader.ErrLimit, "200 times its size")
}

func TestLimitOnALineOfText(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 256 MiB")
	}
	frame := load(t, newSession(t), fstest.MapFS{"t/a": {Data: make([]byte, 256<<20+1)}}, scanexec.LoadOptions{Format: "text"})
	if _, err := frame.Count(t.Context()); !errors.Is(err, reader.ErrLimit) {
		t.Errorf("got %v", err)
	}
}
