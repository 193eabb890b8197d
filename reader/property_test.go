package reader_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func eachSeed(t *testing.T, numSeeds int, body func(t *testing.T, rng *rand.Rand)) {
	for seed := range testfile.Seeds(uint64(numSeeds)) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) { body(t, rand.New(rand.NewPCG(seed, 0))) })
	}
}

func randomBatching(rng *rand.Rand) reader.Options {
	return reader.Options{BatchSize: []int{0, 1, 7, 64, 100, 333}[rng.IntN(6)], KeepDictionaries: rng.IntN(2) == 0}
}

// chooseRows adds random ranges, an offset and a limit to opts.
func chooseRows(rng *rand.Rand, opts *reader.Options, numRows int) {
	if step := 1 + rng.IntN(150); rng.IntN(3) > 0 {
		opts.RowRanges = []reader.RowRange{}
		for start := int64(rng.IntN(step)); start < int64(numRows); start += int64(rng.IntN(step)) {
			end := start + int64(rng.IntN(step+1))
			opts.RowRanges = append(opts.RowRanges, reader.RowRange{Start: start, End: end})
			start = end
		}
	}
	if rng.IntN(2) == 0 {
		opts.Offset = int64(rng.IntN(numRows/3 + 1))
	}
	if rng.IntN(2) == 0 {
		opts.Limit = new(int64(rng.IntN(numRows/2 + 1)))
	}
}

// chosen applies the options to the indexes of the rows that pass, one by one.
func chosen(opts reader.Options, numRows int, passes func(i int) bool) (indexes []int64) {
	for i := range int64(numRows) {
		holds := func(r reader.RowRange) bool { return r.Start <= i && i < r.End }
		if (opts.RowRanges == nil || slices.ContainsFunc(opts.RowRanges, holds)) && passes(int(i)) {
			indexes = append(indexes, i)
		}
	}
	indexes = indexes[min(int(opts.Offset), len(indexes)):]
	if opts.Limit != nil {
		indexes = indexes[:min(int(*opts.Limit), len(indexes))]
	}
	return indexes
}

// wantChosen checks a scan's rows, its row indexes and the invariants of its batches.
func wantChosen(t *testing.T, f *reader.File, opts reader.Options, rows [][]any, indexes []int64) {
	t.Helper()
	opts.RowIndexes = true
	var got, want [][]any
	var gotIndexes []int64
	for batch, err := range f.Batches(t.Context(), opts) {
		if err != nil {
			t.Fatal(err)
		}
		if batch.NumRows() == 0 || opts.BatchSize > 0 && batch.NumRows() > opts.BatchSize {
			t.Fatalf("a batch of %d rows, with BatchSize %d", batch.NumRows(), opts.BatchSize)
		}
		for i := range batch.NumColumns() {
			checkLayout(t, batch.Column(i), batch.NumRows())
		}
		got, gotIndexes = append(got, rowsOf(batch)...), append(gotIndexes, batch.RowIndexes()...)
	}
	if !slices.Equal(gotIndexes, indexes) {
		t.Fatalf("got rows %v, want %v", gotIndexes, indexes)
	}
	for _, i := range indexes {
		want = append(want, rows[i])
	}
	if diff := testfile.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}

// checkLayout checks what package vector promises beyond the values.
func checkLayout(t *testing.T, v vector.Vector, length int) {
	t.Helper()
	validity := v.Validity()
	if v.Len() != length || (validity == nil) != (v.NullCount() == 0) || validity != nil && validity.Count() != length-v.NullCount() {
		t.Fatalf("%s has %d slots, %d nulls and validity %x; want %d slots", v.Name(), v.Len(), v.NullCount(), validity, length)
	}
	isZero := func(int) bool { return true }
	if values, err := vector.Values[int64](v); err == nil {
		isZero = func(i int) bool { return values[i] == 0 }
	} else if values, err := v.Strings(); err == nil {
		isZero = func(i int) bool { return len(values.Bytes(i)) == 0 }
	} else if values, err := v.Bools(); err == nil {
		isZero = func(i int) bool { return !values.Get(i) }
	} else if offsets, elements, err := v.List(); err == nil {
		isZero = func(i int) bool { return offsets[0] == 0 && offsets[i] == offsets[i+1] }
		checkLayout(t, elements, int(offsets[length]))
	} else if offsets, keys, values, err := v.Map(); err == nil {
		checkLayout(t, keys, int(offsets[length]))
		checkLayout(t, values, int(offsets[length]))
	} else if first, err := v.Field(0); err == nil {
		isZero = first.IsNull
		checkLayout(t, first, length)
	}
	for i := range length {
		if v.IsNull(i) && !isZero(i) {
			t.Fatalf("the null slot %d of %s is not zero", i, v.Name())
		}
	}
}

func everyRow(int) bool { return true }

func TestRandomFilesReadBack(t *testing.T) {
	t.Parallel()
	eachSeed(t, 150, func(t *testing.T, rng *rand.Rand) {
		schema, rows, file := randomFile(rng)
		f := open(t, file)
		// The writer's options choose which timestamps are INT96, and so have nanoseconds.
		if got, want := strings.ReplaceAll(f.Schema().String(), "us+ns, UTC", "us, UTC"), schema.String(); got != want {
			t.Fatalf("got schema\n%s\nwant\n%s", got, want)
		}
		opts := randomBatching(rng)
		wantChosen(t, f, opts, rows, chosen(opts, len(rows), everyRow))
		for range 3 {
			opts = randomBatching(rng)
			chooseRows(rng, &opts, len(rows))
			wantChosen(t, f, opts, rows, chosen(opts, len(rows), everyRow))
		}
	})
}

func TestClonesOutliveTheScan(t *testing.T) {
	eachSeed(t, 40, func(t *testing.T, rng *rand.Rand) {
		_, rows, file := randomFile(rng)
		var clones []*vector.Batch
		var reused *vector.Batch
		var fromClones, fromReused [][]any
		for batch, err := range open(t, file).Batches(t.Context(), randomBatching(rng)) {
			if err != nil {
				t.Fatal(err)
			}
			clones = append(clones, batch.Clone())
			reused = batch.CloneInto(reused)
			fromReused = append(fromReused, rowsOf(reused)...)
		}
		// Another scan takes the first one's buffers from the pool.
		_, otherRows, other := randomFile(rng)
		wantRows(t, open(t, other), reader.Options{}, otherRows)
		for _, clone := range clones {
			fromClones = append(fromClones, rowsOf(clone)...)
		}
		if diff := testfile.Diff(rows, fromClones) + testfile.Diff(rows, fromReused); diff != "" {
			t.Fatal(diff)
		}
	})
}
