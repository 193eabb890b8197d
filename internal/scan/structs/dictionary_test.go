package structs_test

import (
	"bytes"
	"iter"
	"reflect"
	"testing"

	"github.com/parqvec/parqvec/internal/scan/structs"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// keepingSource keeps dictionaries, as a user's source of a frame may.
type keepingSource struct {
	structs.Source
	t    *testing.T
	file *reader.File
}

func (s keepingSource) Schema() (*vector.Schema, error) { return s.file.Schema(), nil }

func (s keepingSource) Batches(columns []string) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		for batch, err := range s.file.Batches(s.t.Context(), reader.Options{Columns: columns, KeepDictionaries: true, BatchSize: 2}) {
			if !must(batch, err).Column(0).IsDictionary() {
				s.t.Error("the dictionary is not kept")
			}
			yield(batch, nil)
		}
	}
}

func TestKeptDictionaries(t *testing.T) {
	type row struct {
		A *string
		B []int
	}
	schema := &vector.Schema{Fields: []vector.Field{field("a", stringType), field("b", listOf(int64Type))}}
	rows := []list{{"x", list{int64(5), int64(6)}}, {nil, nil}, {"y", list{int64(6)}}}
	file := testfile.Write(schema, rows, testfile.Options{Default: testfile.ColumnOptions{Encoding: testfile.RLEDictionary}})
	var got []row
	for r, err := range structs.Rows[row](keepingSource{t: t, file: must(reader.New(bytes.NewReader(file), int64(len(file))))}) {
		got = append(got, must(r, err))
	}
	if want := []row{{new("x"), []int{5, 6}}, {}, {new("y"), []int{6}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
