package reader_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func where(tb testing.TB, text string, params ...any) reader.Options {
	tb.Helper()
	p, err := filter.Parse(text, params...)
	if err != nil {
		tb.Fatal(err)
	}
	return reader.Options{Filter: p}
}

func TestFiltersAgreeWithAPlainEvaluator(t *testing.T) {
	t.Parallel()
	var pruned reader.Stats
	eachSeed(t, 200, func(t *testing.T, rng *rand.Rand) {
		schema, rows, file := randomFile(rng)
		if len(rows) == 0 {
			return
		}
		f, maker := open(t, file), conditionMaker{rng, rows, targetsOf(schema)}
		for range 8 {
			c, opts := maker.condition(rng.IntN(4)), randomBatching(rng)
			if rng.IntN(2) == 0 {
				chooseRows(rng, &opts, len(rows))
			}
			// Half of the predicates go through their text, unless they hold a function.
			opts.Filter = c.predicate
			if rng.IntN(2) == 0 && !strings.Contains(c.predicate.String(), "<func>") {
				opts.Filter = where(t, c.predicate.String()).Filter
			}
			t.Log(opts.Filter)
			indexes := chosen(opts, len(rows), func(i int) bool { return c.eval(rows[i]) == yes })
			output := rows
			if rng.IntN(2) == 0 {
				opts.Columns, output = someColumns(rng, schema, rows)
			}
			wantChosen(t, f, opts, output, indexes)
			_, stats, _ := scanRows(f, opts)
			pruned.RowGroupsSkippedByStatistics += stats.RowGroupsSkippedByStatistics
			pruned.RowGroupsSkippedByBloomFilters += stats.RowGroupsSkippedByBloomFilters
			pruned.RowGroupsSkippedByDictionaries += stats.RowGroupsSkippedByDictionaries
			pruned.PagesSkippedByPageIndex += stats.PagesSkippedByPageIndex
			for _, opts.DisablePruning = range []reader.Pruning{reader.PruneAll, reader.Pruning(rng.IntN(16))} {
				wantChosen(t, f, opts, output, indexes)
			}
		}
	})
	if !testing.Short() && min(pruned.RowGroupsSkippedByStatistics, pruned.RowGroupsSkippedByBloomFilters, pruned.RowGroupsSkippedByDictionaries, pruned.PagesSkippedByPageIndex) == 0 {
		t.Errorf("a step of pruning was never exercised: %+v", pruned)
	}
}

func someColumns(rng *rand.Rand, schema *vector.Schema, rows [][]any) ([]string, [][]any) {
	names, picked := []string{}, rng.Perm(len(schema.Fields))[:rng.IntN(len(schema.Fields))]
	for _, i := range picked {
		names = append(names, schema.Fields[i].Name)
	}
	return names, makeRows(len(rows), func(r int) (row []any) {
		for _, i := range picked {
			row = append(row, rows[r][i])
		}
		return row
	})
}

// Pages and batches here are large, so that sparse and dense masks span many words.
func TestEverySelectivityOnLargePages(t *testing.T) {
	eachSeed(t, 12, func(t *testing.T, rng *rand.Rand) {
		schema := testfile.RandomSchema(rng)
		rows := testfile.RandomRows(rng, schema, 6000)
		schema.Fields = append(schema.Fields, field("die", int32Type))
		for i := range rows {
			rows[i] = append(rows[i], rng.Int32N(1000))
		}
		options := testfile.RandomOptions(rng, schema)
		for name, column := range options.Columns {
			column.PageValues, column.Codec = 500+rng.IntN(9000), testfile.Uncompressed
			options.Columns[name] = column
		}
		options.RowGroupRows = 0
		f := open(t, testfile.Write(schema, rows, options))
		for _, below := range []int32{2, 30, 500, 995} {
			opts := where(t, "die < ?", below)
			wantChosen(t, f, opts, rows, chosen(opts, len(rows), func(i int) bool { return rows[i][len(rows[i])-1].(int32) < below }))
		}
	})
}

func matchingIndexes(t *testing.T, f *reader.File, opts reader.Options) (indexes []int64) {
	t.Helper()
	opts.RowIndexes = true
	for batch, err := range f.Batches(t.Context(), opts) {
		if err != nil {
			t.Fatal(err)
		}
		indexes = append(indexes, batch.RowIndexes()...)
	}
	return indexes
}

func meaningFile(t *testing.T) *reader.File {
	decimal := func(text string) any { d, _ := vector.ParseDecimal(text); return d }
	day := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	schema := schemaOf(
		field("n", int64Type), field("f", vector.Type{Kind: vector.KindFloat32}), field("s", stringType),
		field("d", vector.Type{Kind: vector.KindDecimal, Precision: 30, Scale: 2}), field("date", vector.Type{Kind: vector.KindDate}),
		field("t", vector.Type{Kind: vector.KindTime, Unit: time.Millisecond}), field("u", vector.Type{Kind: vector.KindUUID}),
		field("ok", vector.Type{Kind: vector.KindBool}), field("l", listOf(structOf(field("x", int32Type)))),
	)
	return open(t, testfile.Write(schema, [][]any{
		{int64(1 << 60), float32(0.1), `a\b`, decimal("0.10"), day, time.Hour, [16]byte{0: 0xab}, true, nil},
		{int64(math.MaxInt64), float32(math.NaN()), "é_", decimal("1" + strings.Repeat("0", 23) + ".00"), day.AddDate(0, 0, 1), 2 * time.Hour, [16]byte{}, false, []any{}},
		make([]any, 9),
	}, testfile.Options{Default: testfile.ColumnOptions{Statistics: true, BloomFilter: true}}))
}

func TestMeaningOfLiterals(t *testing.T) {
	f := meaningFile(t)
	for _, c := range []struct {
		text  string
		param any
		want  []int64
	}{
		{"n = ?", float64(1 << 60), []int64{0}},
		{"n < ?", math.NaN(), []int64{0, 1}},
		{"n < 9223372036854775807.5", nil, []int64{0, 1}},
		{"f = 0.1", nil, []int64{0}},
		{"f = DOUBLE '0.1'", nil, nil},
		{"f = ?", float32(0.1), []int64{0}},
		{"f > 1e999", nil, []int64{1}},
		{"d = ?", 0.1, []int64{0}},
		{"d = ?", float32(0.1), []int64{0}},
		{"d = ?", 1e23, []int64{1}},
		{"date = '2024-01-31'", nil, []int64{0}},
		{"date > TIMESTAMP'2024-01-31 00:00:00.000000001'", nil, []int64{1}},
		{"date = TIMESTAMP '2024-02-01T01:00+01:00'", nil, []int64{1}},
		{"t >= '01:00:00.0001'", nil, []int64{1}},
		{"u = 'AB000000-0000-0000-0000-000000000000'", nil, []int64{0}},
		{`s = 'a\b' AND s LIKE 'a\b' AND s LIKE 'a\\b'`, nil, []int64{0}},
		{`s LIKE '_\_'`, nil, []int64{1}},
		{"s = X'c3a95f'", nil, []int64{1}},
		{"ok", nil, []int64{0}},
		{"not OK", nil, []int64{1}},
		{"l IS NOT NULL", nil, []int64{1}},
		{"NOT (n <=> 1152921504606846976)", nil, []int64{1, 2}},
		{"TRUE OR NULL", nil, []int64{0, 1, 2}},
		{"NOT NULL", nil, nil},
	} {
		params := slices.Repeat([]any{c.param}, strings.Count(c.text, "?"))
		if got := matchingIndexes(t, f, where(t, c.text, params...)); !slices.Equal(got, c.want) {
			t.Errorf("%s %v: got rows %v, want %v", c.text, params, got, c.want)
		}
	}
}

func TestBadFiltersFailBeforeAnyRead(t *testing.T) {
	f := meaningFile(t)
	for text, want := range map[string]string{
		"nope = 1":            `column "nope" does not exist`,
		"n = '1'":             "column n is int64: it cannot be compared with a string",
		"s IN ('a', 1)":       "cannot be compared with a number",
		"date > 5":            "cannot be compared with a number",
		"n":                   "cannot be compared with a boolean",
		"t = DATE'2024-1-1'":  "cannot be compared with a date",
		"l = 1":               "cannot be compared",
		"date = '2023-02-29'": "is not a date",
		"date = '31/01/2024'": "is not a date",
		"u = 'abc'":           "is not a UUID",
		"n LIKE '1%'":         "LIKE needs a string",
		"s LIKE 1":            "must be a string",
		"l.x = 1":             "passes through the list l",
		"FALSE AND n = 'x'":   "cannot be compared",
	} {
		_, err := f.Scan(t.Context(), where(t, text))
		wantMessage(t, err, want)
	}
	_, err := f.Scan(t.Context(), reader.Options{Filter: filter.Eq("n", struct{}{})})
	wantMessage(t, err, "cannot be a value")
}

func TestLongLists(t *testing.T) {
	f := open(t, countingFile(3000, testfile.Options{Default: testfile.ColumnOptions{Statistics: true, BloomFilter: true}}))
	var list []int
	var ranges []*filter.Predicate
	for i := -50_000; i < 50_000; i++ {
		list = append(list, 7*i)
	}
	for i := -10; i < 10; i++ {
		ranges = append(ranges, filter.Between("n", i*1_000_000-500_000, i*1_000_000+9))
	}
	for name, c := range map[string]struct {
		predicate *filter.Predicate
		passes    func(i int) bool
	}{
		"in":          {filter.In("n", list...), func(i int) bool { return i%7 == 0 }},
		"not in":      {filter.Not(filter.In("n", list...)), func(i int) bool { return i%7 != 0 }},
		"wide ranges": {filter.Or(ranges...), func(i int) bool { return i <= 9 }},
	} {
		opts := where(t, c.predicate.String())
		if got := matchingIndexes(t, f, opts); !slices.Equal(got, chosen(opts, 3000, c.passes)) {
			t.Errorf("%s: got rows %v", name, got)
		}
	}
}

func TestFunctionSeesOnlySelectedRowsOrTheDictionary(t *testing.T) {
	rows := makeRows(10_000, func(i int) []any { return []any{int64(i % 100), fmt.Sprint(i % 7), fmt.Sprint(i)} })
	f := open(t, testfile.Write(schemaOf(field("n", int64Type), field("few", stringType), field("many", stringType)), rows,
		testfile.Options{Columns: map[string]testfile.ColumnOptions{"few": {Encoding: testfile.RLEDictionary, EncodingStats: true}}}))
	for column, want := range map[string]int{"few": 7, "many": 100} {
		seen := 0
		none := filter.Func(column, func(values vector.Vector, _ vector.Bitmap) error { seen += values.Len(); return nil })
		if stats := wantRows(t, f, reader.Options{Filter: filter.And(none, filter.Eq("n", 5))}, nil); seen != want || stats.RowGroupsRead != 1 {
			t.Errorf("the function saw %d values of %s, want %d; %+v", seen, column, want, stats)
		}
	}
	errMine := errors.New("mine")
	failing := filter.Func("n", func(vector.Vector, vector.Bitmap) error { return errMine })
	if _, _, err := scanRows(f, reader.Options{Filter: failing}); !errors.Is(err, errMine) {
		t.Errorf("got %v", err)
	}
}

func TestMatchingRowsFillBatches(t *testing.T) {
	rows := makeRows(100_000, func(i int) []any { return []any{int32(i % 50)} })
	var sizes []int
	for batch, err := range open(t, testfile.Write(schemaOf(field("n", int32Type)), rows, testfile.Options{})).Batches(t.Context(), where(t, "n = 3")) {
		if err != nil {
			t.Fatal(err)
		}
		sizes = append(sizes, batch.NumRows())
	}
	if !slices.Equal(sizes, []int{2000}) {
		t.Errorf("got batches of %v rows", sizes)
	}
}
