package structs_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

type (
	object = map[string]any
	list   = []any
)

var (
	int32Type  = vector.Type{Kind: vector.KindInt32}
	int64Type  = vector.Type{Kind: vector.KindInt64}
	stringType = vector.Type{Kind: vector.KindString}
	binaryType = vector.Type{Kind: vector.KindBinary}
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

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fileOf(fields []vector.Field, rows ...list) *reader.File {
	file := testfile.Write(&vector.Schema{Fields: fields}, rows, testfile.Options{})
	return must(reader.New(bytes.NewReader(file), int64(len(file))))
}

// columnOf returns a file with one column, x.
func columnOf(t vector.Type, values ...any) *reader.File {
	rows := make([]list, len(values))
	for i, value := range values {
		rows[i] = list{value}
	}
	return fileOf([]vector.Field{field("x", t)}, rows...)
}

func readAll[T any](t *testing.T, f *reader.File) (rows []T, _ error) {
	for row, err := range reader.Rows[T](t.Context(), f, reader.Options{}) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func wantRows[T any](t *testing.T, f *reader.File, want ...T) {
	t.Helper()
	if got, err := readAll[T](t, f); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v and the error %v, want %+v", got, err, want)
	}
}

// wantError expects numGood rows, and then an error that says all the parts.
func wantError[T any](t *testing.T, f *reader.File, numGood int, parts ...string) {
	t.Helper()
	rows, err := readAll[T](t, f)
	if len(rows) != numGood {
		t.Errorf("got %d rows before the error %v, want %d", len(rows), err, numGood)
	}
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one that says %q", err, part)
		}
	}
}

type (
	plain[T any]    struct{ X T }
	optional[T any] struct {
		X T `parquet:",optional"`
	}
)

// wantValues reads column x into a field without a tag.
func wantValues[T any](t *testing.T, f *reader.File, values ...T) {
	t.Helper()
	want := make([]plain[T], len(values))
	for i := range values {
		want[i].X = values[i]
	}
	wantRows(t, f, want...)
}
