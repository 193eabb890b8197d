package eval_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// randomBatches returns random rows, whose last column is a small number, and the batches that a scan makes of them.
func randomBatches(tb testing.TB, rng *rand.Rand) (rows [][]any, batches []*vector.Batch) {
	schema := testfile.RandomSchema(rng)
	rows = testfile.RandomRows(rng, schema, 1+rng.IntN(300))
	schema.Fields = append(schema.Fields, vector.Field{Name: "n", Type: vector.Type{Kind: vector.KindInt32}})
	for i := range rows {
		rows[i] = append(rows[i], rng.Int32N(40))
	}
	data := testfile.Write(schema, rows, testfile.RandomOptions(rng, schema))
	f := must(reader.New(bytes.NewReader(data), int64(len(data))))
	for batch, err := range f.Batches(tb.Context(), reader.Options{BatchSize: 1 + rng.IntN(200), KeepDictionaries: true, RowIndexes: true}) {
		batches = append(batches, must(batch, err).Clone())
	}
	return rows, batches
}

// check compares a batch with the rows at some indexes.
func check(t *testing.T, got *vector.Batch, rows [][]any, indexes []int64) {
	t.Helper()
	var wantRows, gotRows [][]any
	for _, i := range indexes {
		wantRows = append(wantRows, rows[i])
	}
	for row := range got.Clone().Rows() {
		gotRows = append(gotRows, row.Values())
	}
	if diff := testfile.Diff(wantRows, gotRows); diff != "" || !slices.Equal(got.RowIndexes(), indexes) {
		t.Fatalf("%s\nindexes %v, want %v\n%v", diff, got.RowIndexes(), indexes, got.Schema())
	}
}

func TestFilterKeepsTheRowsThatPass(t *testing.T) {
	for seed := range testfile.Seeds(200) {
		rng := rand.New(rand.NewPCG(seed, 1))
		rows, batches := randomBatches(t, rng)
		limit := rng.Int32N(45)
		f := must(eval.NewFilter(filter.Or(filter.Lt("n", limit), filter.IsNull("c0")), batches[0].Schema()))
		for _, batch := range batches {
			passing := slices.DeleteFunc(slices.Clone(batch.RowIndexes()), func(i int64) bool {
				return rows[i][len(rows[i])-1].(int32) >= limit && rows[i][0] != nil
			})
			got := must(f.Apply(batch))
			check(t, got, rows, passing)
			if (got == batch) != (len(passing) == batch.NumRows()) {
				t.Fatalf("seed %d: the result must be the input just when every row stays", seed)
			}
			if seed < 30 && testing.AllocsPerRun(2, func() { must(f.Apply(batch)) }) > 0 {
				t.Fatalf("seed %d: a warm filter allocates", seed)
			}
		}
	}
}

func TestOneSlicerServesEverySchema(t *testing.T) {
	var s eval.Slicer
	for seed := range testfile.Seeds(200) {
		rng := rand.New(rand.NewPCG(seed, 2))
		rows, batches := randomBatches(t, rng)
		for _, batch := range batches {
			from := rng.IntN(batch.NumRows() + 1)
			to := from + rng.IntN(batch.NumRows()-from+1)
			got := must(s.Slice(batch, from, to))
			check(t, got, rows, batch.RowIndexes()[from:to])
			for i := range batch.NumColumns() {
				if got.Column(i).IsDictionary() != batch.Column(i).IsDictionary() {
					t.Fatalf("seed %d: column %d lost its dictionary", seed, i)
				}
			}
			if must(s.Slice(batch, 0, batch.NumRows())) != batch {
				t.Fatalf("seed %d: the whole batch was copied", seed)
			}
		}
	}
}

func TestBatchWithoutColumns(t *testing.T) {
	b := must(vector.NewBuilder(&vector.Schema{}))
	if err := errors.Join(b.Append(), b.Append(), b.Append()); err != nil {
		t.Fatal(err)
	}
	if got := must(new(eval.Slicer).Slice(b.Batch(), 1, 3)); got.NumRows() != 2 || got.RowIndexes() != nil {
		t.Errorf("the slice has %d rows and the indexes %v", got.NumRows(), got.RowIndexes())
	}
	if got := must(must(eval.NewFilter(filter.Or(), &vector.Schema{})).Apply(b.Batch())); got.NumRows() != 0 {
		t.Errorf("%d rows pass FALSE", got.NumRows())
	}
}

func TestMistakesAreErrors(t *testing.T) {
	_, batches := randomBatches(t, rand.New(rand.NewPCG(1, 3)))
	batch := batches[0]
	for _, r := range [][2]int{{-1, 0}, {1, 0}, {0, batch.NumRows() + 1}} {
		if _, err := new(eval.Slicer).Slice(batch, r[0], r[1]); err == nil {
			t.Errorf("the rows %v were cut", r)
		}
	}
	if _, err := eval.NewFilter(filter.Eq("absent", 1), batch.Schema()); err == nil || !strings.Contains(err.Error(), "absent") {
		t.Errorf("an unknown column: %v", err)
	}
	if _, err := must(eval.NewFilter(filter.And(), &vector.Schema{})).Apply(batch); err == nil {
		t.Error("a batch of another schema was filtered")
	}
	failure := errors.New("no answer")
	f := must(eval.NewFilter(filter.Func("n", func(vector.Vector, vector.Bitmap) error { return failure }), batch.Schema()))
	if _, err := f.Apply(batch); !errors.Is(err, failure) {
		t.Errorf("a failing function: %v", err)
	}
}
