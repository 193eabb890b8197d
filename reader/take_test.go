package reader_test

import (
	"bytes"
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// numberedFile returns a file of random columns, and then "id" with each row's number and "k" with that modulo 3.
func numberedFile(t testing.TB, rng *rand.Rand, numRows int) (*reader.File, [][]any) {
	schema := testfile.RandomSchema(rng)
	rows := testfile.RandomRows(rng, schema, numRows)
	for i := range rows {
		rows[i] = append(rows[i], int64(i), int64(i%3))
	}
	number := vector.Type{Kind: vector.KindInt64}
	schema.Fields = append(schema.Fields, vector.Field{Name: "id", Type: number}, vector.Field{Name: "k", Type: number})
	data := testfile.Write(schema, rows, testfile.RandomOptions(rng, schema))
	f, err := reader.New(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return f, rows
}

// takenRows returns the rows of a sequence, and their row indexes.
func takenRows(t *testing.T, seq iter.Seq2[*vector.Batch, error]) (rows [][]any, positions []int64) {
	t.Helper()
	for batch, err := range seq {
		if err != nil {
			t.Fatal(err)
		}
		for row := range batch.Rows() {
			rows = append(rows, row.Values())
		}
		positions = append(positions, batch.RowIndexes()...)
	}
	return rows, positions
}

func TestRowsByNumber(t *testing.T) {
	for seed := range testfile.Seeds(80) {
		rng := rand.New(rand.NewPCG(seed, 18))
		f, rows := numberedFile(t, rng, 1+rng.IntN(500))
		opts := reader.Options{Threads: 1 + rng.IntN(3), BatchSize: rng.IntN(40), KeepDictionaries: seed%2 == 0, RowIndexes: true}
		check := func(what string, seq iter.Seq2[*vector.Batch, error], numbers []int64) {
			var want [][]any
			for _, n := range numbers {
				want = append(want, rows[n])
			}
			got, positions := takenRows(t, seq)
			if diff := testfile.Diff(want, got); diff != "" || !slices.Equal(positions, numbers) {
				t.Fatalf("seed %d, %s: got the rows %v, want %v: %s", seed, what, positions, numbers, diff)
			}
		}
		numbers := make([]int64, rng.IntN(120))
		for i := range numbers {
			numbers[i] = rng.Int64N(f.NumRows())
		}
		check("take", f.Take(t.Context(), numbers, opts), numbers)
		numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
		check("ascending take", f.Take(t.Context(), numbers, opts), numbers)

		var passing []int64
		for i := range f.NumRows() {
			if seed%3 == 0 || i%3 != 1 {
				passing = append(passing, i)
			}
		}
		if seed%3 != 0 {
			opts.Filter, _ = filter.Parse("k <> 1")
		}
		n := rng.IntN(len(rows) + 5)
		size := min(n, len(passing))
		check("tail", f.Tail(t.Context(), int64(n), opts), passing[len(passing)-size:])
		_, drawn := takenRows(t, f.Sample(t.Context(), int64(n), seed, opts))
		check("sample", f.Sample(t.Context(), int64(n), seed, opts), drawn)
		if ordered := slices.DeleteFunc(passing, func(i int64) bool { return !slices.Contains(drawn, i) }); len(drawn) != size || !slices.Equal(ordered, drawn) {
			t.Fatalf("seed %d: a sample of %d has the rows %v", seed, size, drawn)
		}
	}
}

func TestSamplesAreUniform(t *testing.T) {
	f, _ := numberedFile(t, rand.New(rand.NewPCG(1, 1)), 5)
	counts := map[string]int{}
	for seed := range uint64(3000) {
		_, drawn := takenRows(t, f.Sample(t.Context(), 2, seed, reader.Options{Columns: []string{}, RowIndexes: true}))
		counts[fmt.Sprint(drawn)]++
	}
	for pair, n := range counts { // each of 10 pairs is expected 300 times, with a deviation of 16
		if len(counts) != 10 || n < 235 || n > 365 {
			t.Errorf("%s is one of %d pairs, and was drawn %d times", pair, len(counts), n)
		}
	}
}

func TestRefusalsOfRowsByNumber(t *testing.T) {
	f, _ := numberedFile(t, rand.New(rand.NewPCG(1, 1)), 5)
	ctx, none := t.Context(), reader.Options{}
	where, _ := filter.Parse("k = 1")
	for want, seq := range map[string]iter.Seq2[*vector.Batch, error]{
		"row 5 is past the end: there are 5 rows": f.Take(ctx, []int64{0, 5}, none),
		"row number -1":        f.Take(ctx, []int64{-1}, none),
		"cannot have a filter": f.Take(ctx, nil, reader.Options{Filter: where}),
		"missing":              f.Take(ctx, nil, reader.Options{Columns: []string{"missing"}}),
		"Offset and Limit":     f.Sample(ctx, 1, 0, reader.Options{Offset: 1}),
		"size -1":              f.Sample(ctx, -1, 0, none),
		"length -1":            f.Tail(ctx, -1, none),
	} {
		var first error
		for _, first = range seq {
			break
		}
		if first == nil || !strings.Contains(first.Error(), want) {
			t.Errorf("got the error %v, want one that says %q", first, want)
		}
	}
}

// BenchmarkTake compares a scan with taking 100 scattered rows. PARQVEC_TAKE_FILE names a file to use in place of its own.
func BenchmarkTake(b *testing.B) {
	rng, values := rand.New(rand.NewPCG(1, 1)), make([]int64, 6_000_000)
	for i := range values {
		values[i] = rng.Int64N(1 << 20)
	}
	data := testfile.WriteColumns([]testfile.Node{testfile.Leaf(testfile.Required, "n", vector.Type{Kind: vector.KindInt64})},
		[]testfile.Column{{Values: values}}, testfile.Options{Default: testfile.ColumnOptions{Codec: testfile.Snappy, PageIndex: true}, RowGroupRows: 1 << 20})
	own := b.TempDir() + "/take.parquet"
	if err := os.WriteFile(own, data, 0o600); err != nil {
		b.Fatal(err)
	}
	f, err := reader.Open(cmp.Or(os.Getenv("PARQVEC_TAKE_FILE"), own))
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	numbers, opts := make([]int64, 100), reader.Options{Threads: 1}
	for i := range numbers {
		numbers[i] = rng.Int64N(f.NumRows())
	}
	run := func(name string, seq iter.Seq2[*vector.Batch, error]) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for _, err := range seq {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
	run("scan", f.Batches(b.Context(), opts))
	run("take", f.Take(b.Context(), numbers, opts))
}
