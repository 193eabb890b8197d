package objectstore_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/integrations/azure"
	"github.com/parqvec/parqvec/integrations/gcs"
	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A store is the bucket test of some server, which must pass the checks of this file.
type store struct {
	// roots are the spellings of the bucket's path. The first is the one that URIs have.
	roots []string
	files interface {
		storage.FS
		OpenFile(context.Context, string, reader.OpenOptions) (*reader.File, error)
	}
	put func(key string, data []byte)
}

var (
	gcsRoots   = []string{"gs://test", "gcs://test"}
	azureRoots = []string{
		"abfss://test@account.dfs.core.windows.net", "abfs://test@account.dfs.core.windows.net",
		"wasbs://test@account.blob.core.windows.net", "az://test",
	}
)

func TestEachStoreOnAMock(t *testing.T) {
	server := testserver.Start(t)
	testserver.UseAsS3(t, server.URL)
	testserver.UseAsGCS(t, server.URL)
	testserver.UseAsAzure(t, server.URL)
	put := func(key string, data []byte) { server.Put("/test/"+key, data) }
	t.Run("S3", store{[]string{"s3://test", "s3a://test"}, must(s3.New(t.Context(), s3.Options{})), put}.check)
	t.Run("GCS", store{gcsRoots, must(gcs.New(t.Context(), gcs.Options{})), put}.check)
	t.Run("Azure", store{azureRoots, must(azure.New(t.Context(), azure.Options{})), put}.check)
}

func (s store) check(t *testing.T) {
	t.Run("files", s.checkFiles)
	t.Run("dataset", s.checkDataset)
	t.Run("changes", s.checkChanges)
	t.Run("Delta", s.checkDelta)
	t.Run("Iceberg", s.checkIceberg)
}

func (s store) checkFiles(t *testing.T) {
	// Around the sizes at which a file's first and last 1,000 bytes are the same, overlap and lie apart.
	for _, size := range []int{0, 1, 999, 1000, 1001, 1999, 2000, 2001} {
		data := fileOf(0, 1000)[:size]
		s.put("bytes", data)
		tail := make([]byte, 1000)
		n, got, err := must(s.files.Open(t.Context(), s.roots[0]+"/bytes", "")).ReadTail(t.Context(), tail)
		if err != nil || got != int64(size) || !bytes.Equal(tail[:n], data[max(0, size-len(tail)):]) {
			t.Errorf("a file of %d bytes gave %d of %d, and %v", size, n, got, err)
		}
	}
	const key = "odd/a+b %41é?#&=.parquet"
	s.put(key, fileOf(0, 50_000))
	f := must(s.files.OpenFile(t.Context(), s.roots[0]+"/"+key, reader.OpenOptions{}))
	wantRows(t, f.Batches(t.Context(), reader.Options{}), numbers(0, 50_000))

	_, openErr := s.files.OpenFile(t.Context(), s.roots[0]+"/od", reader.OpenOptions{})
	_, statErr := s.files.Stat(t.Context(), s.roots[0]+"/od")
	_, listErr := s.files.List(t.Context(), s.roots[0]+"/od")
	for _, err := range []error{openErr, statErr, listErr} {
		wantError(t, err, fs.ErrNotExist)
	}
}

// checkDataset leaves the 220 rows of sales for .ci/integration, which reads them with the tool.
func (s store) checkDataset(t *testing.T) {
	var rows [][]any
	for n := range int64(22) {
		shop := min(n, 5)
		s.put(fmt.Sprintf("sales/shop=%d/city=a+b %%25é/%02d.parquet", shop, n), fileOf(10*n, 10*n+10))
		for _, row := range numbers(10*n, 10*n+10) {
			rows = append(rows, append(row, int32(shop), "a+b %é"))
		}
	}
	for _, marker := range []string{"sales", "sales/_SUCCESS", "sales/shop=1", "sales/shop=2/", "sales/shop=3_$folder$"} {
		s.put(marker, nil)
	}
	for _, root := range s.roots {
		frame := s.load(t, root+"/sales")
		wantRows(t, frame.Batches(t.Context()), rows)
		wantRows(t, must(frame.Where(filter.Lt("shop", 2))).Batches(t.Context()), rows[:20])
		wantRows(t, must(s.load(t, root+"/sales/shop={1,2}/*/*.parquet").Select("n")).Batches(t.Context()), numbers(10, 30))
		if len(frame.Skipped()) > 0 {
			t.Errorf("left out %v", frame.Skipped())
		}
	}
	first := must(s.load(t, s.roots[0]+"/sales").Where(filter.Eq("n", 0)))
	want := s.roots[0] + "/sales/shop=0/city=a+b%20%2525é/00.parquet"
	if got := s.files.URI(must(first.Splits(t.Context()))[0].Pieces[0].Path); got != want {
		t.Errorf("the URI is %s, want %s", got, want)
	}
}

func (s store) checkChanges(t *testing.T) {
	s.put("changing/f.parquet", fileOf(0, 50_000))
	f := must(s.files.OpenFile(t.Context(), s.roots[0]+"/changing/f.parquet", reader.OpenOptions{}))
	var splits []scanexec.Split
	for _, path := range []string{"/changing", "/changing/f.parquet"} { // versions from a listing, and from Stat
		var split scanexec.Split
		must(0, json.Unmarshal(must(json.Marshal(must(s.load(t, s.roots[0]+path).Splits(t.Context()))[0])), &split))
		wantRows(t, split.Batches(t.Context(), scanexec.SplitOptions{FS: s.files}), numbers(0, 50_000))
		splits = append(splits, split)
	}
	s.put("changing/f.parquet", fileOf(1, 50_001))
	_, err := collect(f.Batches(t.Context(), reader.Options{}))
	wantError(t, err, reader.ErrChanged)
	for _, split := range splits {
		_, err := collect(split.Batches(t.Context(), scanexec.SplitOptions{FS: s.files}))
		wantError(t, err, reader.ErrChanged)
	}
}

// checkDelta reads a log with absolute paths, by every spelling of the table's own.
func (s store) checkDelta(t *testing.T) {
	table := testtable.New(schema)
	table.Append(numbers(0, 100))
	table.Commit()
	table.Checkpoint(testtable.Classic)
	last := table.Append(numbers(100, 200))
	table.Commit()
	table.Delete(last, testtable.ByUUID, 99)
	table.Commit()
	numAbsolute := 0
	for key, file := range table.Files {
		data := file.Data
		if strings.HasSuffix(key, ".json") {
			numAbsolute += bytes.Count(data, []byte(`"path":"`))
			data = bytes.ReplaceAll(data, []byte(`"path":"`), []byte(`"path":"`+s.roots[0]+"/delta/t/"))
		}
		s.put("delta/"+key, data)
	}
	if numAbsolute == 0 {
		t.Fatal("the log has no absolute path")
	}
	for _, root := range s.roots {
		wantRows(t, s.load(t, root+"/delta/t").Batches(t.Context()), numbers(0, 199))
	}
}

func (s store) checkIceberg(t *testing.T) {
	table := testtable.NewIceberg(schema)
	table.Location = s.roots[0] + "/iceberg/t"
	table.Append(numbers(0, 100))
	last := table.Append(numbers(100, 200))
	table.Commit()
	table.DeletePositions(map[*testtable.Entry][]uint64{last: {98, 99}})
	table.Commit()
	for key, file := range table.Files {
		s.put("iceberg/"+key, file.Data)
	}
	for _, root := range s.roots {
		wantRows(t, s.load(t, root+"/iceberg/t").Batches(t.Context()), numbers(0, 198))
	}
}

func (s store) load(t *testing.T, path string) *scanexec.Frame {
	t.Helper()
	frame, err := scanexec.NewSession().Load(t.Context(), scanexec.LoadOptions{FS: s.files}, path)
	if err != nil {
		t.Fatal(err)
	}
	return frame
}

var schema = &vector.Schema{Fields: []vector.Field{{Name: "n", ID: 1, Type: vector.Type{Kind: vector.KindInt64}}}}

func numbers(first, end int64) (rows [][]any) {
	for n := first; n < end; n++ {
		rows = append(rows, []any{n})
	}
	return rows
}

func fileOf(first, end int64) []byte {
	return testfile.Write(schema, numbers(first, end), testfile.Options{RowGroupRows: 10_000})
}

func collect(batches iter.Seq2[*vector.Batch, error]) (rows [][]any, err error) {
	for batch, err := range batches {
		if err != nil {
			return rows, err
		}
		for row := range batch.Rows() {
			rows = append(rows, row.Values())
		}
	}
	slices.SortFunc(rows, func(a, b []any) int { return cmp.Compare(a[0].(int64), b[0].(int64)) })
	return rows, nil
}

func wantRows(t *testing.T, batches iter.Seq2[*vector.Batch, error], want [][]any) {
	t.Helper()
	got, err := collect(batches)
	if diff := testfile.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}

func wantError(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want one of the kind %q", err, kind)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
