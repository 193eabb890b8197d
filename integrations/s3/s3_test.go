package s3_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fileOf holds the numbers from first up to end in a column n.
func fileOf(first, end int64) []byte {
	var rows [][]any
	for n := first; n < end; n++ {
		rows = append(rows, []any{n})
	}
	schema := &vector.Schema{Fields: []vector.Field{{Name: "n", Type: vector.Type{Kind: vector.KindInt64}}}}
	return testfile.Write(schema, rows, testfile.Options{RowGroupRows: 10_000, Default: testfile.ColumnOptions{Statistics: true}})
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
	return rows, nil
}

func wantRows(t *testing.T, frame *scanexec.Frame, want [][]any) {
	t.Helper()
	if diff := testfile.Diff(want, must(collect(frame.Batches(t.Context())))); diff != "" {
		t.Error(diff)
	}
}

func load(t *testing.T, options map[string]string, path string) (*scanexec.Frame, error) {
	files := must(s3.New(t.Context(), s3.Options{Attempts: 1}))
	return scanexec.NewSession().Load(t.Context(), scanexec.LoadOptions{FS: files, Options: options}, path)
}

// startShops serves s3://b/t, in which shop s has the numbers from 10s up to 10s+5, each in a file of its own.
func startShops(t *testing.T) (server *testserver.Server, rows [][]any) {
	server = testserver.Start(t)
	testserver.UseAsS3(t, server.URL)
	for shop := range int64(7) {
		for n := 10 * shop; n < 10*shop+5; n++ {
			server.Put(fmt.Sprintf("/b/t/shop=%d/city=a+b %%25é/%d?.parquet", shop, n), fileOf(n, n+1))
			rows = append(rows, []any{n, int32(shop), "a+b %é"})
		}
	}
	for _, marker := range []string{"/b/t", "/b/t/", "/b/t/_SUCCESS", "/b/t/shop=1", "/b/t/shop=2/", "/b/t/shop=3_$folder$"} {
		server.Put(marker, nil)
	}
	server.Put("/b/t2/other.parquet", fileOf(100, 101))
	return server, rows
}

func TestADatasetIsListedInPages(t *testing.T) {
	_, rows := startShops(t)
	for _, path := range []string{"s3://b/t", "s3://b/t/", "s3a://b/t"} {
		frame := must(load(t, nil, path))
		wantRows(t, must(frame.Where(filter.Ge("shop", 5))), rows[25:])
		wantRows(t, frame, rows)
		if len(frame.Skipped()) > 0 {
			t.Errorf("left out %v", frame.Skipped())
		}
	}
	wantRows(t, must(load(t, map[string]string{"basePath": "s3://b/t"}, "s3://b/t/shop={1,2}/*/*.parquet")), rows[5:15])
	wantRows(t, must(must(load(t, nil, "s3://b/*/other.parquet")).Select("_metadata.file_path")), [][]any{{"s3://b/t2/other.parquet"}})
	wantRows(t, must(load(t, map[string]string{"recursiveFileLookup": "true", "pathGlobFilter": "other*"}, "s3://b")), [][]any{{int64(100)}})
}

func TestASplitReadsOnlyTheVersionThatWasListed(t *testing.T) {
	server, _ := startShops(t)
	frame := must(load(t, map[string]string{"ignoreCorruptFiles": "true"}, "s3://b/t2"))
	var split scanexec.Split
	if err := json.Unmarshal(must(json.Marshal(must(frame.Splits(t.Context()))[0])), &split); err != nil {
		t.Fatal(err)
	}
	elsewhere := scanexec.SplitOptions{FS: must(s3.New(t.Context(), s3.Options{Attempts: 1}))}
	if diff := testfile.Diff([][]any{{int64(100)}}, must(collect(split.Batches(t.Context(), elsewhere)))); diff != "" {
		t.Error(diff)
	}
	server.Put("/b/t2/other.parquet", fileOf(101, 102))
	if rows, err := collect(split.Batches(t.Context(), elsewhere)); !errors.Is(err, reader.ErrChanged) || rows != nil {
		t.Errorf("a replaced object gave %v and %v", rows, err)
	}
	server.SetFault(func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		testserver.Refuse(w, r, http.StatusServiceUnavailable, "SlowDown")
	})
	if _, err := collect(split.Batches(t.Context(), elsewhere)); err == nil {
		t.Error("a failed request passed for a corrupt file")
	}
}

func TestBadDatasetsNameTheirCause(t *testing.T) {
	server, _ := startShops(t)
	server.Put("/b/holes//f.parquet", fileOf(0, 1))
	listing := func(answer string) testserver.Fault {
		return func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if r.URL.Query().Has("delimiter") {
				fmt.Fprint(w, answer)
			} else {
				serve(w, r)
			}
		}
	}
	for _, c := range []struct {
		path, text string
		kind       error
		fault      testserver.Fault
	}{
		{path: "s3://b/none", text: "s3://b/none", kind: fs.ErrNotExist},
		{path: "s3://b/holes", text: "has no name"},
		{path: "b/t", text: "like s3://bucket/key"},
		{path: "s3://key:hush@b/t", text: "credentials"},
		{path: "s3://b/t", text: "403 InvalidAccessKeyId", kind: fs.ErrPermission, fault: func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
			testserver.Refuse(w, r, http.StatusForbidden, "InvalidAccessKeyId")
		}},
		{path: "s3://b/t/*", text: "403 AccessDenied", kind: fs.ErrPermission, fault: func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
			testserver.Refuse(w, r, http.StatusForbidden, "AccessDenied")
		}},
		{path: "s3://b/t", text: "no new token", fault: listing("<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>")},
		{path: "s3://b/t", text: "was cut", fault: listing("<ListBucketResult><Contents><Key>t/a</Key></Contents><Contents><Ke")},
		{path: "s3://b/t", text: "was cut", fault: listing("<ListBucketResult><Contents><Key>t/a</Key></Contents>")},
	} {
		server.SetFault(c.fault)
		_, err := load(t, nil, c.path)
		if err == nil || !strings.Contains(err.Error(), c.text) || c.kind != nil && !errors.Is(err, c.kind) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gave %v, want %q", c.path, err, c.text)
		}
	}
}

func TestABucketIsFollowedToItsRegion(t *testing.T) {
	server, rows := startShops(t)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/") {
			serve(w, r)
			return
		}
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
		testserver.Refuse(w, r, http.StatusMovedPermanently, "PermanentRedirect")
	})
	wantRows(t, must(load(t, nil, "s3://b/t")), rows)
}

func TestTheOutputOfACredentialProcessIsNotShown(t *testing.T) {
	startShops(t)
	settings := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(settings, []byte("[default]\ncredential_process = echo hush\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONFIG_FILE", settings)
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	if _, err := load(t, nil, "s3://b/t"); err == nil || !strings.Contains(err.Error(), "credential_process") || strings.Contains(err.Error(), "hush") {
		t.Errorf("got %v", err)
	}
}
