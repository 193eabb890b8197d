package scanexec_test

import (
	"iter"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

type (
	object  = map[string]any
	options = map[string]string
)

var (
	int32Type  = vector.Type{Kind: vector.KindInt32}
	int64Type  = vector.Type{Kind: vector.KindInt64}
	stringType = vector.Type{Kind: vector.KindString}
	idSchema   = schemaOf(field("id", int64Type))
)

func field(name string, t vector.Type) vector.Field {
	return vector.Field{Name: name, Type: t, Nullable: true}
}

func nested(kind vector.Kind, fields ...vector.Field) vector.Type {
	return vector.Type{Kind: kind, Fields: fields}
}

func schemaOf(fields ...vector.Field) *vector.Schema { return &vector.Schema{Fields: fields} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parquet(schema *vector.Schema, rows ...[]any) *fstest.MapFile {
	return &fstest.MapFile{Data: testfile.Write(schema, rows, testfile.Options{RowGroupRows: 2, Default: testfile.ColumnOptions{Statistics: true}})}
}

func ids(values ...int64) (rows [][]any) {
	for _, value := range values {
		rows = append(rows, []any{value})
	}
	return rows
}

// shops is a table t with the columns id, home, items and the partition column k.
func shops() fstest.MapFS {
	schema := schemaOf(field("id", int64Type),
		field("home", nested(vector.KindStruct, field("city", stringType), field("zip", int32Type))),
		field("items", nested(vector.KindList, field("element", nested(vector.KindStruct, field("a", int32Type), field("b", stringType))))))
	row := func(id int64, city string) []any {
		return []any{id, object{"city": city, "zip": int32(id)}, []any{object{"a": int32(10 * id), "b": "b"}}}
	}
	return fstest.MapFS{
		"t/k=1/a.parquet": parquet(schema, row(1, "Bern"), row(2, "Oslo"), []any{int64(3), nil, nil}),
		"t/k=2/a.parquet": parquet(schema, row(4, "Bern")),
		"t/k=2/b.parquet": parquet(schema, row(5, "Oslo"), row(6, "Bern")),
	}
}

func newSession(t testing.TB, settings ...string) *scanexec.Session {
	t.Helper()
	s := scanexec.NewSession()
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		if err := s.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func load(t testing.TB, s *scanexec.Session, files fstest.MapFS, opts scanexec.LoadOptions) *scanexec.Frame {
	t.Helper()
	opts.FS = storage.FromFS(files)
	frame, err := s.Load(t.Context(), opts, "t")
	if err != nil {
		t.Fatal(err)
	}
	return frame
}

func where(frame *scanexec.Frame, text string) *scanexec.Frame {
	return must(frame.Where(must(filter.Parse(text))))
}

func collect(seq iter.Seq2[*vector.Batch, error]) (rows [][]any, err error) {
	for batch, err := range seq {
		if err != nil {
			return rows, err
		}
		for row := range batch.Rows() {
			rows = append(rows, row.Values())
		}
	}
	return rows, nil
}

func collectRows(schema *vector.Schema, seq iter.Seq2[rowconv.UnsafeRow, error]) ([][]any, error) {
	batcher := must(rowconv.NewBatcher(schema))
	for row, err := range seq {
		if err == nil {
			err = batcher.Append(row)
		}
		if err != nil {
			return nil, err
		}
	}
	return collect(func(yield func(*vector.Batch, error) bool) { yield(batcher.Batch(), nil) })
}

// wantRows runs the frame for batches, for rows and for its count.
func wantRows(t *testing.T, frame *scanexec.Frame, want [][]any) {
	t.Helper()
	if diff := testfile.Diff(want, must(collect(frame.Batches(t.Context())))); diff != "" {
		t.Errorf("batches: %s", diff)
	}
	if diff := testfile.Diff(want, must(collectRows(frame.Schema(), frame.UnsafeRows(t.Context())))); diff != "" {
		t.Errorf("rows: %s", diff)
	}
	if n := must(frame.Count(t.Context())); n != int64(len(want)) {
		t.Errorf("counted %d rows, want %d", n, len(want))
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one that says %q", err, part)
		}
	}
}

func failure[T any](_ T, err error) error { return err }

// shape lists a plan's operators from the root down.
func shape(plan *scanexec.Operator) string {
	var names []string
	for op := range plan.Walk() {
		names = append(names, op.Name)
	}
	return strings.Join(names, " ")
}

var columnIDs = regexp.MustCompile(`#\d+`)

func metricsOf(op *scanexec.Operator) map[string]int64 {
	values := map[string]int64{}
	for _, m := range op.Metrics() {
		values[m.Key] = m.Value
	}
	return values
}
