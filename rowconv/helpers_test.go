package rowconv_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func convert(p *rowconv.Projection, batch *vector.Batch) (rows []rowconv.UnsafeRow, err error) {
	for row, err := range p.Rows(batch) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row.Clone())
	}
	return rows, nil
}

// convertFile returns a file's rows, and the values that they were made of.
func convertFile(t *testing.T, f *reader.File, opts reader.Options) (rows []rowconv.UnsafeRow, values [][]any) {
	t.Helper()
	p := must(rowconv.NewProjection(f.Schema()))
	for batch, err := range f.Batches(t.Context(), opts) {
		check(t, err)
		rows, values = append(rows, must(convert(p, batch))...), append(values, valuesOf(batch)...)
	}
	return rows, values
}

func valuesOf(batch *vector.Batch) (values [][]any) {
	for row := range batch.Rows() {
		values = append(values, row.Values())
	}
	return values
}

func batchOf(t *testing.T, schema *vector.Schema, rows []rowconv.UnsafeRow) *vector.Batch {
	t.Helper()
	b := must(rowconv.NewBatcher(schema))
	for _, row := range rows {
		check(t, b.Append(row))
	}
	return b.Batch()
}

func streamOf(t testing.TB, rows []rowconv.UnsafeRow) []byte {
	t.Helper()
	var stream bytes.Buffer
	w := rowconv.NewWriter(&stream)
	for _, row := range rows {
		check(t, w.Write(row))
	}
	check(t, w.Flush())
	return stream.Bytes()
}

func readAll(r *rowconv.Reader) (rows []rowconv.UnsafeRow, err error) {
	for {
		row, err := r.Next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		rows = append(rows, row.Clone())
	}
}

func typeOf(kind vector.Kind, children ...vector.Type) vector.Type {
	return vector.Type{Kind: kind, Fields: schemaOf(children...).Fields}
}

func decimal(precision int) vector.Type {
	return vector.Type{Kind: vector.KindDecimal, Precision: precision}
}

// schemaOf returns nullable columns named c0, c1 and so on.
func schemaOf(types ...vector.Type) *vector.Schema {
	schema := new(vector.Schema)
	for i, t := range types {
		schema.Fields = append(schema.Fields, vector.Field{Name: fmt.Sprint("c", i), Type: t, Nullable: true})
	}
	return schema
}

func build(t testing.TB, schema *vector.Schema, rows ...[]any) *vector.Batch {
	t.Helper()
	b := must(vector.NewBuilder(schema))
	for _, row := range rows {
		check(t, b.Append(row...))
	}
	return b.Batch()
}

func rowsOf(batch *vector.Batch) ([]rowconv.UnsafeRow, error) {
	return convert(must(rowconv.NewProjection(batch.Schema())), batch)
}

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one of kind %v with %q", err, kind, text)
	}
}

// randomTable draws rows that Spark's types can hold.
func randomTable(rng *rand.Rand, numRows int) (*vector.Schema, [][]any) {
	schema := testfile.RandomSchema(rng)
	rows := testfile.RandomRows(rng, schema, numRows)
	for _, row := range rows {
		withinMicros(row)
	}
	return schema, rows
}

// withinMicros reduces the timestamps that would overflow as microseconds. Dates stay whole days.
func withinMicros(value any) any {
	switch value := value.(type) {
	case time.Time:
		const limit = 100_000_000 * 86400
		return time.Unix(value.Unix()%limit, int64(value.Nanosecond())).UTC()
	case []any:
		for i := range value {
			value[i] = withinMicros(value[i])
		}
	case []vector.MapEntry:
		for i, entry := range value {
			value[i] = vector.MapEntry{Key: withinMicros(entry.Key), Value: withinMicros(entry.Value)}
		}
	case map[string]any:
		for name := range value {
			value[name] = withinMicros(value[name])
		}
	}
	return value
}
