package reader_test

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

var (
	int32Type  = vector.Type{Kind: vector.KindInt32}
	int64Type  = vector.Type{Kind: vector.KindInt64}
	stringType = vector.Type{Kind: vector.KindString}
)

func field(name string, t vector.Type) vector.Field {
	return vector.Field{Name: name, Type: t, Nullable: true}
}

func listOf(element vector.Type) vector.Type {
	return vector.Type{Kind: vector.KindList, Fields: []vector.Field{field("element", element)}}
}

func mapOf(key, value vector.Type) vector.Type {
	return vector.Type{Kind: vector.KindMap, Fields: []vector.Field{{Name: "key", Type: key}, field("value", value)}}
}

func structOf(fields ...vector.Field) vector.Type {
	return vector.Type{Kind: vector.KindStruct, Fields: fields}
}

func schemaOf(fields ...vector.Field) *vector.Schema { return &vector.Schema{Fields: fields} }

func makeRows(n int, row func(i int) []any) [][]any {
	rows := make([][]any, n)
	for i := range rows {
		rows[i] = row(i)
	}
	return rows
}

// countingFile holds the numbers from 0 up to numRows in a column n.
func countingFile(numRows int, opts testfile.Options) []byte {
	rows := makeRows(numRows, func(i int) []any { return []any{int64(i)} })
	return testfile.Write(schemaOf(field("n", int64Type)), rows, opts)
}

func randomFile(rng *rand.Rand) (*vector.Schema, [][]any, []byte) {
	schema := testfile.RandomSchema(rng)
	rows := testfile.RandomRows(rng, schema, rng.IntN(700))
	return schema, rows, testfile.Write(schema, rows, testfile.RandomOptions(rng, schema))
}

func open(tb testing.TB, file []byte) *reader.File {
	tb.Helper()
	f, err := reader.New(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		tb.Fatal(err)
	}
	return f
}

func rowsOf(batch *vector.Batch) (rows [][]any) {
	for row := range batch.Rows() {
		rows = append(rows, row.Values())
	}
	return rows
}

func scanRows(f *reader.File, opts reader.Options) (rows [][]any, stats reader.Stats, err error) {
	s, err := f.Scan(context.Background(), opts)
	if err != nil {
		return nil, stats, err
	}
	defer s.Close()
	for {
		batch, err := s.Next()
		if err == io.EOF { //nolint:errorlint // only the bare value is the end
			s.Close() // waits for prefetches, so that the counters are final
			return rows, s.Stats(), nil
		}
		if err != nil {
			return rows, s.Stats(), err
		}
		rows = append(rows, rowsOf(batch)...)
	}
}

func readAll(file []byte, opts reader.Options) ([][]any, error) {
	f, err := reader.New(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	rows, _, err := scanRows(f, opts)
	return rows, err
}

func wantRows(t *testing.T, f *reader.File, opts reader.Options, want [][]any) reader.Stats {
	t.Helper()
	got, stats, err := scanRows(f, opts)
	if err != nil {
		t.Fatal(err)
	}
	if diff := testfile.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	return stats
}

func wantMessage(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

// A spySource serves a file from memory, records the reads and can spoil them.
type spySource struct {
	file  []byte
	spoil func(n int) (int, error)

	mu     sync.Mutex
	reads  [][2]int64 // offset and length, of ReadAt
	tails  int
	closed bool
}

func (s *spySource) ReadTail(_ context.Context, p []byte) (int, int64, error) {
	s.tails++
	return copy(p, s.file[max(0, len(s.file)-len(p)):]), int64(len(s.file)), nil
}

func (s *spySource) ReadAt(_ context.Context, p []byte, offset int64) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reads = append(s.reads, [2]int64{offset, int64(len(p))})
	n, err := bytes.NewReader(s.file).ReadAt(p, offset)
	if s.spoil != nil {
		return s.spoil(n)
	}
	return n, err
}

func (s *spySource) Close() error {
	s.closed = true
	return nil
}

func openSpy(t *testing.T, file []byte) (*reader.File, *spySource) {
	t.Helper()
	source := &spySource{file: file}
	f, err := reader.OpenSource(t.Context(), source, reader.OpenOptions{Name: "spy.parquet"})
	if err != nil {
		t.Fatal(err)
	}
	return f, source
}
