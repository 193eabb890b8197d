package rowconv_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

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

func streamOf(t *testing.T, rows []rowconv.UnsafeRow) []byte {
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
