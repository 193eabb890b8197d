package scanexec_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// numberedTable returns a Delta table of several files, some with deletes, and its live rows. Their ids ascend.
func numberedTable(rng *rand.Rand) (*testtable.Table, [][]any) {
	number, text := vector.Type{Kind: vector.KindInt64}, vector.Type{Kind: vector.KindString}
	table := testtable.New(schemaOf(field("id", number), field("k", number), field("tags", nested(vector.KindList, field("element", text))), field("part", number)), "part")
	table.Options = testfile.Options{
		RowGroupRows: 10 + rng.IntN(60),
		Default:      testfile.ColumnOptions{PageValues: 1 + rng.IntN(20), PageIndex: rng.IntN(2) == 0, Encoding: testfile.RLEDictionary, Statistics: true},
	}
	var live [][]any
	for part := range 1 + rng.IntN(7) {
		id := 1000 * int64(part)
		var rows [][]any
		var deleted []uint64
		share := drawOne(rng, 0, 0, 0.3, 1)
		for i := range 1 + rng.Int64N(150) {
			rows = append(rows, []any{id + i, i % 3, drawOne[any](rng, nil, []any{}, []any{strconv.FormatInt(id+i, 10), nil}), int64(part)})
			if rng.Float64() < share {
				deleted = append(deleted, uint64(i))
			} else {
				live = append(live, rows[i])
			}
		}
		file := table.Append(rows)
		table.Commit()
		if deleted != nil {
			table.Delete(file, testtable.ByUUID, deleted...)
			table.Commit()
		}
	}
	return table, live
}

func TestRowsByNumber(t *testing.T) {
	for seed := range testfile.Seeds(120) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 18))
			table, rows := numberedTable(rng)
			session := newSession(t, "parqvec.threads="+drawOne(rng, "1", "4"), "spark.sql.files.maxPartitionBytes="+drawOne(rng, "700", "1000000"),
				"spark.sql.parquet.columnarReaderBatchSize="+drawOne(rng, "7", "4096"))
			frame := load(t, session, table.Files, scanexec.LoadOptions{})
			switch seed % 4 {
			case 1:
				frame, rows = where(frame, "k <> 1"), slices.DeleteFunc(rows, func(row []any) bool { return row[1] == int64(1) })
			case 2:
				frame, rows = where(frame, "part <> 1"), slices.DeleteFunc(rows, func(row []any) bool { return row[3] == int64(1) })
			case 3: // a choice above a limit is not the scan's to apply
				frame, rows = must(frame.Limit(200)), rows[:min(200, len(rows))]
			}
			checkRowsByNumber(t, rng, frame, rows)
		})
	}
}

func checkRowsByNumber(t *testing.T, rng *rand.Rand, frame *scanexec.Frame, rows [][]any) {
	var numbers []int64
	var taken [][]any
	for range rng.IntN(1 + min(60, 2*len(rows))) {
		i := rng.IntN(len(rows))
		numbers, taken = append(numbers, int64(i)), append(taken, rows[i])
	}
	wantRows(t, must(frame.Take(numbers)), taken)
	wantRows(t, must(must(frame.Take(numbers)).Offset(2)), taken[min(2, len(taken)):])
	wantRows(t, where(must(frame.Take(numbers)), "k = 0"), slices.DeleteFunc(taken, func(row []any) bool { return row[1] != int64(0) }))
	early, err := collect(must(frame.Take(append(numbers, int64(len(rows))))).Batches(t.Context()))
	if wantError(t, err, "row "+strconv.Itoa(len(rows))+" is past the end"); len(early) > 0 {
		t.Errorf("got %d rows before the error", len(early))
	}

	n := rng.IntN(len(rows) + 5)
	size := min(n, len(rows))
	wantRows(t, must(frame.Tail(int64(n))), rows[len(rows)-size:])
	wantRows(t, must(frame.Offset(int64(n))), rows[size:])
	wantRows(t, must(must(frame.Offset(int64(n))).Limit(9)), rows[size:min(size+9, len(rows))])

	sample := must(frame.Sample(int64(n), 7))
	drawn := must(collect(sample.Batches(t.Context())))
	if len(drawn) != size {
		t.Errorf("a sample of %d has %d rows", size, len(drawn))
	}
	wantRows(t, sample, slices.DeleteFunc(slices.Clone(rows), func(row []any) bool {
		return !slices.ContainsFunc(drawn, func(other []any) bool { return row[0] == other[0] })
	}))
	wantRows(t, must(must(frame.Limit(1<<40)).Sample(int64(n), 7)), drawn)
}

func TestRowsByNumberLeaveOutIgnoredFiles(t *testing.T) {
	schema := schemaOf(field("id", vector.Type{Kind: vector.KindInt64}))
	for _, option := range []string{"ignoreCorruptFiles", "ignoreMissingFiles"} {
		files := fstest.MapFS{"t/a.parquet": parquet(schema, ids(0, 1, 2)...), "t/b.parquet": parquet(schema, ids(8, 9)...), "t/c.parquet": parquet(schema, ids(3, 4)...)}
		frame := load(t, newSession(t), files, scanexec.LoadOptions{Schema: schema, Options: options{option: "true"}})
		if option == "ignoreCorruptFiles" {
			clear(files["t/b.parquet"].Data[4:12]) // its first page header, so that the footer still counts its rows
		} else {
			must(frame.Count(t.Context())) // lists the files
			delete(files, "t/b.parquet")
		}
		wantRows(t, must(frame.Take([]int64{3, 0})), ids(3, 0))
		if diff := testfile.Diff(ids(2, 3, 4), must(collect(must(frame.Tail(3)).Batches(t.Context())))); diff != "" {
			t.Errorf("%s: %s", option, diff)
		}
	}
}

func TestRowsByNumberOfText(t *testing.T) {
	files := fstest.MapFS{"t/a.txt": {Data: []byte("a\nb\n")}, "t/b.txt": {Data: []byte("c\n")}}
	frame := load(t, newSession(t), files, scanexec.LoadOptions{Format: "text"})
	wantRows(t, must(frame.Take([]int64{2, 0, 2})), [][]any{{"c"}, {"a"}, {"c"}})
	wantRows(t, must(frame.Tail(2)), [][]any{{"b"}, {"c"}})
}

func TestRowsByNumberDecodeNoOtherRows(t *testing.T) {
	schema := schemaOf(field("id", vector.Type{Kind: vector.KindInt64}))
	files := fstest.MapFS{
		"t/a.parquet": parquet(schema, ids(0, 1, 2)...), "t/b.parquet": parquet(schema), "t/c.parquet": parquet(schema, ids(3, 4, 5)...),
		"t/d.parquet": parquet(schema, ids(6)...),
	}
	frame := load(t, newSession(t), files, scanexec.LoadOptions{})
	for _, c := range []struct {
		frame *scanexec.Frame
		want  [][]any
	}{{must(frame.Offset(5)), ids(5, 6)}, {must(frame.Tail(2)), ids(5, 6)}, {must(frame.Take([]int64{6, 4})), ids(6, 4)}} {
		plan := must(c.frame.PlanBatches(t.Context()))
		if diff := testfile.Diff(c.want, must(collect(plan.Batches(t.Context())))); diff != "" {
			t.Error(diff)
		}
		if metrics := metricsOf(plan.Children[0]); metrics["numOutputRows"] != 2 || metrics["pagesRead"] != 2 {
			t.Errorf("%v has the metrics %v, want 2 rows from 2 pages", plan, metrics)
		}
	}
	wantError(t, failure(must(frame.Tail(1)).Splits(t.Context())), "no splits")
	wantError(t, failure(frame.Take([]int64{-1})), "-1 is negative")
}
