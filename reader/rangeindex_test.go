package reader_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
)

func withRangeIndex(opts testfile.Options, name string, start, stop, step int64) testfile.Options {
	const form = `{"index_columns": [{"kind": "range", "name": %s, "start": %d, "stop": %d, "step": %d}], "columns": []}`
	opts.Metadata = map[string]string{"pandas": fmt.Sprintf(form, name, start, stop, step)}
	return opts
}

func TestRangeIndexIsAColumn(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, rng *rand.Rand) {
		schema := testfile.RandomSchema(rng)
		stored := testfile.RandomRows(rng, schema, rng.IntN(700))
		start, step := rng.Int64N(2000)-1000, []int64{1, 3, -1, -7}[rng.IntN(4)]
		written := withRangeIndex(testfile.RandomOptions(rng, schema), `"id"`, start, start+step*int64(len(stored)), step)
		f := open(t, testfile.Write(schema, stored, written))
		if got := f.Schema().Fields; f.NumStoredColumns() != len(schema.Fields) || len(got) != len(schema.Fields)+1 {
			t.Fatalf("%d stored columns in\n%v", f.NumStoredColumns(), f.Schema())
		}
		id := func(i int) int64 { return start + step*int64(i) }
		rows := makeRows(len(stored), func(i int) []any { return append(slices.Clone(stored[i]), id(i)) })
		pivot := id(rng.IntN(len(rows) + 1))
		for text, passes := range map[string]func(i int) bool{
			"id IS NOT NULL":                        everyRow,
			fmt.Sprint("id >= ", pivot):             func(i int) bool { return id(i) >= pivot },
			fmt.Sprint("id = ", pivot):              func(i int) bool { return id(i) == pivot },
			fmt.Sprint("c0 IS NULL OR id <", pivot): func(i int) bool { return rows[i][0] == nil || id(i) < pivot },
		} {
			opts := randomBatching(rng)
			chooseRows(rng, &opts, len(rows))
			wantChosen(t, f, opts, rows, chosen(opts, len(rows), everyRow))
			opts.Filter = where(t, text).Filter
			wantChosen(t, f, opts, rows, chosen(opts, len(rows), passes))
			opts.Columns = []string{"id"}
			wantChosen(t, f, opts, makeRows(len(rows), func(i int) []any { return []any{id(i)} }), chosen(opts, len(rows), passes))
		}
		for fault := range f.Verify(t.Context()) {
			t.Error(fault)
		}
	})
}

func TestRangeIndexPrunesRowGroups(t *testing.T) {
	f := open(t, countingFile(100, withRangeIndex(testfile.Options{RowGroupRows: 10}, `"id"`, 500, 300, -2)))
	stats := wantRows(t, f, where(t, "id = 410"), [][]any{{int64(45), int64(410)}})
	if stats.RowGroupsSkippedByStatistics != 9 {
		t.Errorf("skipped %d row groups, want 9", stats.RowGroupsSkippedByStatistics)
	}
}

func TestRangeIndexInStructsOnThreads(t *testing.T) {
	const numRows = 20_000
	f := open(t, countingFile(numRows, withRangeIndex(inflated(testfile.Options{RowGroupRows: 3000}, 1000), `"order_id"`, 7, 7+3*numRows, 3)))
	next := int64(0)
	for row, err := range reader.Rows[struct{ N, OrderID int64 }](t.Context(), f, reader.Options{Threads: 3}) {
		if err != nil || row.N != next || row.OrderID != 7+3*next {
			t.Fatalf("row %d is %+v, %v", next, row, err)
		}
		next++
	}
	if next != numRows {
		t.Errorf("got %d rows, want %d", next, numRows)
	}
}

func TestRangeIndexAcrossAllOfInt64(t *testing.T) {
	f := open(t, countingFile(3, withRangeIndex(testfile.Options{}, `"id"`, math.MinInt64, math.MaxInt64, math.MaxInt64)))
	wantRows(t, f, reader.Options{Columns: []string{"id"}}, numbers(math.MinInt64, -1, math.MaxInt64-1))
}

func TestRangeIndexThatIsLeftOut(t *testing.T) {
	for name, opts := range map[string]testfile.Options{
		"unnamed":        withRangeIndex(testfile.Options{}, "null", 5, 7, 1),
		"of other rows":  withRangeIndex(testfile.Options{}, `"id"`, 5, 8, 1),
		"a stored name":  withRangeIndex(testfile.Options{}, `"n"`, 5, 7, 1),
		"no JSON at all": withRangeIndex(testfile.Options{}, `"id`, 5, 7, 1),
	} {
		t.Run(name, func(t *testing.T) { wantRows(t, open(t, countingFile(2, opts)), reader.Options{}, numbers(0, 1)) })
	}
}
