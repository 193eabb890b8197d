package scanexec_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// rowsOfSplits runs the frame's splits after a round trip through JSON.
func rowsOfSplits(t *testing.T, frame *scanexec.Frame, files fstest.MapFS) (rows [][]any) {
	t.Helper()
	var splits []scanexec.Split
	if err := json.Unmarshal(must(json.Marshal(must(frame.Splits(t.Context())))), &splits); err != nil {
		t.Fatal(err)
	}
	for _, split := range splits {
		rows = append(rows, must(collect(split.Batches(t.Context(), scanexec.SplitOptions{FS: storage.FromFS(files)})))...)
	}
	return rows
}

func TestAnySplitSizeGivesEveryRowOnce(t *testing.T) {
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		schema, files, largest := testfile.RandomSchema(rng), fstest.MapFS{}, 0
		var want [][]any
		for i := range 1 + rng.IntN(4) {
			rows := testfile.RandomRows(rng, schema, rng.IntN(200))
			data := testfile.Write(schema, rows, testfile.RandomOptions(rng, schema))
			files[fmt.Sprint("t/", i)], want, largest = &fstest.MapFile{Data: data}, append(want, rows...), max(largest, len(data))
		}
		s := newSession(t, fmt.Sprint("spark.sql.files.maxPartitionBytes=", 1+largest/40+rng.IntN(largest)>>rng.IntN(5)),
			fmt.Sprint("spark.sql.files.openCostInBytes=", rng.IntN(2000)), fmt.Sprint("spark.sql.files.minPartitionNum=", rng.IntN(5)))
		frame := load(t, s, files, scanexec.LoadOptions{})
		if diff := testfile.Diff(want, must(collect(frame.Batches(t.Context())))) + testfile.Diff(want, rowsOfSplits(t, frame, files)); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestPacking(t *testing.T) {
	files := fstest.MapFS{"t/a": {Data: make([]byte, 321052)}, "t/b": {Data: make([]byte, 24461)}, "t/c": {Data: make([]byte, 486)}}
	s := newSession(t, "spark.sql.files.maxPartitionBytes=50000", "spark.sql.files.openCostInBytes=1000", "spark.sql.files.minPartitionNum=1")
	var got []string
	for _, split := range must(load(t, s, files, scanexec.LoadOptions{Schema: idSchema}).Splits(t.Context())) {
		var pieces []string
		for _, p := range split.Pieces {
			pieces = append(pieces, fmt.Sprint(p.Path, ":", p.Start, "-", p.End))
		}
		got = append(got, strings.Join(pieces, " "))
	}
	if len(got) != 7 || got[5] != "t/a:250000-300000" || got[6] != "t/a:300000-321052 t/b:0-24461 t/c:0-486" {
		t.Errorf("got %q", got)
	}
}

func TestSerialisedSplitsKeepTheQuery(t *testing.T) {
	files := shops()
	all := load(t, newSession(t, "spark.sql.files.minPartitionNum=1"), files, scanexec.LoadOptions{})
	for _, c := range []struct {
		frame *scanexec.Frame
		want  [][]any
	}{
		{must(where(all, "k = 2 AND home.city = 'Bern'").Columns("k", "home.zip")), [][]any{{int32(2), object{"zip": int32(4)}}, {int32(2), object{"zip": int32(6)}}}},
		{must(all.Select()), slices.Repeat([][]any{{}}, 6)},
		{must(must(all.Select("id")).Limit(4)), ids(1, 2, 3, 4)},
		{must(all.Limit(0)), nil},
	} {
		if diff := testfile.Diff(c.want, rowsOfSplits(t, c.frame, files)); diff != "" {
			t.Error(diff)
		}
	}
	withFunc := must(all.Where(filter.Func("id", func(vector.Vector, vector.Bitmap) error { return nil })))
	wantError(t, failure(json.Marshal(must(withFunc.Splits(t.Context())))), "cannot be serialised")
	wantError(t, failure(must(all.Offset(1)).Splits(t.Context())), "has no splits")
}

func TestStoredSplitOfVersionOne(t *testing.T) {
	files := shops()
	stored := fmt.Sprintf(`{"version":1,
		"pieces":[{"path":"t/k=2/b.parquet","start":0,"end":%d,"fileSize":%[1]d,"modTime":"2024-01-31T00:00:00Z","partitionValues":["2"]}],
		"schema":[{"name":"id","kind":"int64","nullable":true},{"name":"k","kind":"int32","nullable":true}],"partitionColumns":["k"],
		"filter":{"op":">","column":"id","values":[{"number":"5"}]},"columns":null,"limit":null,
		"datetimeRebaseMode":"CORRECTED","int96RebaseMode":"CORRECTED"}`, len(files["t/k=2/b.parquet"].Data))
	var split scanexec.Split
	if err := json.Unmarshal([]byte(stored), &split); err != nil {
		t.Fatal(err)
	}
	got := must(collect(split.Batches(t.Context(), scanexec.SplitOptions{FS: storage.FromFS(files)})))
	if diff := testfile.Diff([][]any{{int64(6), int32(2)}}, got); diff != "" {
		t.Error(diff)
	}
	for _, c := range [][3]string{
		{`"version":1`, `"version":3`, "version 3"}, {`"int64"`, `"int65"`, "not a valid type"},
		{`["2"]`, `[]`, "0 partition values"}, {`"column":"id"`, `"column":"x"`, `"x" does not exist`},
		{`"start":0`, `"start":-1`, "no piece of a file"}, {`"start":0`, `"start":999999`, "no piece of a file"},
		{`"int64"`, `"fixed_binary","size":2147483647`, "past the limit"}, {`"limit":null`, `"rowRanges":[]`, `unknown field "rowRanges"`},
	} {
		wantError(t, json.Unmarshal([]byte(strings.Replace(stored, c[0], c[1], 1)), &split), c[2])
	}
}

func TestAMissingFieldDoesNotTakeItsSiblingOfAnotherCase(t *testing.T) {
	both := []vector.Field{field("a", int64Type), field("A", int64Type)}
	with := func(fields []vector.Field, id string) *vector.Schema {
		return schemaOf(append(slices.Clip(fields), field("s", nested(vector.KindStruct, fields...)), field(id, int64Type))...)
	}
	files := fstest.MapFS{
		"t/1": parquet(with(both, "id"), []any{int64(1), int64(2), object{"a": int64(3), "A": int64(4)}, int64(5)}),
		"t/2": parquet(with(both[:1], "ID"), []any{int64(6), object{"a": int64(7)}, int64(8)}),
	}
	frame := load(t, newSession(t), files, scanexec.LoadOptions{})
	wantRows(t, must(frame.Select("A", "s.A", "id")), [][]any{{int64(2), int64(4), int64(5)}, {nil, nil, int64(8)}})

	var got [][]any
	for _, split := range must(must(frame.Select("A")).Splits(t.Context())) {
		var sent scanexec.Split
		if err := json.Unmarshal(must(json.Marshal(split)), &sent); err != nil {
			t.Fatal(err)
		}
		got = append(got, must(collect(sent.Batches(t.Context(), scanexec.SplitOptions{FS: storage.FromFS(files)})))...)
	}
	if diff := testfile.Diff([][]any{{int64(2)}, {nil}}, got); diff != "" {
		t.Error(diff)
	}
}
