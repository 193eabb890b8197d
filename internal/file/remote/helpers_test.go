package remote_test

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	web "github.com/parqvec/parqvec/integrations/http"
	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

const objectPath = "/bucket/f.parquet"

// numbers returns a file of the numbers from first on, in 8 bytes each, and their sum.
func numbers(first, count int64, numGroups int) (file []byte, sum int64) {
	rows := make([][]any, count)
	for i := range rows {
		rows[i] = []any{first + int64(i)}
	}
	schema := &vector.Schema{Fields: []vector.Field{{Name: "n", Type: vector.Type{Kind: vector.KindInt64}}}}
	return testfile.Write(schema, rows, testfile.Options{RowGroupRows: len(rows) / numGroups}), count*first + count*(count-1)/2
}

func sumOf(ctx context.Context, f *reader.File) (sum int64, err error) {
	for batch, err := range f.Batches(ctx, reader.Options{}) {
		if err != nil {
			return 0, err
		}
		values, err := vector.Values[int64](batch.Column(0))
		if err != nil {
			return 0, err
		}
		for _, value := range values {
			sum += value
		}
	}
	return sum, nil
}

type opener func(context.Context) (*reader.File, error)

func (open opener) sum(ctx context.Context) (int64, error) {
	f, err := open(ctx)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return sumOf(ctx, f)
}

var ways = []string{"http", "s3"}

// openers reach the object at objectPath in each way. All their secrets have "hush" in them.
func openers(tb testing.TB, endpoint string, attempts int, stall time.Duration) map[string]opener {
	testserver.UseAsS3(tb, endpoint)
	buckets, err := s3.New(tb.Context(), s3.Options{Attempts: attempts, StallTimeout: stall})
	if err != nil {
		tb.Fatal(err)
	}
	url := strings.Replace(endpoint, "//", "//user:hush@", 1) + objectPath + "?Signature=hush"
	return map[string]opener{
		"http": func(ctx context.Context) (*reader.File, error) {
			return web.OpenFile(ctx, url, web.Options{Attempts: attempts, StallTimeout: stall}, reader.OpenOptions{})
		},
		"s3": func(ctx context.Context) (*reader.File, error) {
			return buckets.OpenFile(ctx, "s3:/"+objectPath, reader.OpenOptions{})
		},
	}
}

// bent lets bend change the header and the body of each answer.
func bent(bend func(header http.Header, body []byte) []byte) testserver.Fault {
	return func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		answer := httptest.NewRecorder()
		serve(answer, r)
		body := bend(answer.Header(), answer.Body.Bytes())
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = w.Write(body)
	}
}

// ignoring hides fields of each request from the server, and of its answer from the client.
func ignoring(fields ...string) testserver.Fault {
	strip := func(header http.Header, body []byte) []byte {
		for _, name := range fields {
			header.Del(name)
		}
		return body
	}
	return func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		strip(r.Header, nil)
		bent(strip)(w, r, serve)
	}
}

func withHeader(name, value string) testserver.Fault {
	return bent(func(header http.Header, body []byte) []byte {
		header.Set(name, value)
		return body
	})
}

func refusing(status int, code string) testserver.Fault {
	return func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
		testserver.Refuse(w, r, status, code)
	}
}

var cutting = bent(func(_ http.Header, body []byte) []byte { return body[:len(body)/2] })

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) || !strings.Contains(err.Error(), objectPath) {
		t.Fatalf("got %v, want an error of the kind %v that names the file and says %q", err, kind, text)
	}
	if strings.Contains(err.Error(), "hush") || strings.Contains(err.Error(), "Signature=") || errors.Is(err, reader.ErrCorrupt) {
		t.Errorf("the error shows a secret, or blames the file: %v", err)
	}
}
