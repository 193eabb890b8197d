package scanexec_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// numbered puts a file with the one id 1, 2 and so on in each directory below t.
func numbered(dirs ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for i, dir := range dirs {
		files["t/"+dir+"/x.parquet"] = parquet(idSchema, ids(int64(i+1))...)
	}
	return files
}

// viaSplits runs a frame as a cluster would.
func viaSplits(t *testing.T, frame *scanexec.Frame, files fstest.MapFS) (rows [][]any, err error) {
	for _, split := range must(frame.Splits(t.Context())) {
		var copied scanexec.Split
		if err := json.Unmarshal(must(json.Marshal(split)), &copied); err != nil {
			t.Fatal(err)
		}
		some, err := collect(copied.Batches(t.Context(), scanexec.SplitOptions{FS: storage.FromFS(files)}))
		if rows = append(rows, some...); err != nil {
			return rows, err
		}
	}
	return rows, nil
}

// wantIDs checks a filter wherever one is evaluated: on directories, in files, in splits and above a limit.
func wantIDs(t *testing.T, files fstest.MapFS, condition string, want ...int64) {
	t.Helper()
	table := load(t, scanexec.NewSession(), files, scanexec.LoadOptions{})
	for _, frame := range []*scanexec.Frame{where(table, condition), where(table, "("+condition+") OR id < 0"), where(must(table.Limit(99)), condition)} {
		if diff := testfile.Diff(ids(want...), must(collect(must(frame.Select("id")).Batches(t.Context())))); diff != "" {
			t.Errorf("%s: %s", condition, diff)
		}
	}
	if diff := testfile.Diff(ids(want...), must(viaSplits(t, must(where(table, "("+condition+") OR id < 0").Select("id")), files))); diff != "" {
		t.Errorf("%s, in splits: %s", condition, diff)
	}
}

func TestPartitionsCompareWithNumbersAndStrings(t *testing.T) {
	zips := numbered("zip=01234", "zip=10001", "zip=1234", "zip=__HIVE_DEFAULT_PARTITION__", "zip=none")
	for condition, want := range map[string][]int64{
		"zip = '01234'": {1}, "zip = 1234": {1, 3}, "zip != 1234": {2, 5}, "NOT zip <=> 1234": {2, 4, 5},
		"zip > 9999": {2}, "NOT zip > 9999": {1, 3}, "zip BETWEEN 1234.5 AND 1e9": {2}, "zip > '1'": {2, 3, 5},
		"zip IN (10001, 'none')": {2, 5}, "zip NOT IN (10001, NULL)": nil,
	} {
		wantIDs(t, zips, condition, want...)
	}
	months := numbered("month=01/ok=True", "month=09/ok=False", "month=12/ok=True", "month=__HIVE_DEFAULT_PARTITION__/ok=True")
	for condition, want := range map[string][]int64{
		"month = '09'": {2}, "month >= 9": {2, 3}, "month < '10'": {1, 2}, "month IN ('1', 12, 'x')": {1, 3}, "month != 'x'": {1, 2, 3},
		"ok = 'false'": {2}, "ok": {1, 3, 4},
	} {
		wantIDs(t, months, condition, want...)
	}
	table := load(t, scanexec.NewSession(), months, scanexec.LoadOptions{})
	wantError(t, failure(table.Where(filter.Eq("id", "1"))), "cannot be compared")
	wantError(t, failure(table.Where(filter.Gt("month", "x"))), "cannot be compared")
}

func TestFilesThatStoreTheirKeys(t *testing.T) {
	stored := schemaOf(field("code", stringType), field("id", int64Type))
	files := fstest.MapFS{
		"t/before":    parquet(stored, []any{"10", int64(1)}, []any{"30", int64(2)}),
		"t/code=10/a": parquet(stored, []any{"10", int64(3)}),
		"t/code=20/a": parquet(idSchema, ids(4)...),
		"t/older":     parquet(idSchema, ids(5)...),
	}
	s := scanexec.NewSession()
	wantRows(t, load(t, s, files, scanexec.LoadOptions{}), [][]any{{"10", int64(1)}, {"30", int64(2)}, {"10", int64(3)}, {"20", int64(4)}, {nil, int64(5)}})
	wantIDs(t, files, "code = 10", 1, 3)
	wantIDs(t, files, "code IS NULL", 5)

	files = fstest.MapFS{"t/code=10/a": parquet(stored, []any{"10", int64(1)}, []any{"10", int64(2)}, []any{"11", int64(3)})}
	ignoring := scanexec.LoadOptions{Options: options{"ignoreCorruptFiles": "true"}}
	wantError(t, failure(collect(load(t, s, files, ignoring).Batches(t.Context()))), "t/code=10/a", `"11"`, "recursiveFileLookup")
	wantRows(t, must(load(t, s, files, scanexec.LoadOptions{Options: options{"recursiveFileLookup": "true"}}).Select("code")), [][]any{{"10"}, {"10"}, {"11"}})
	wantRows(t, must(load(t, s, files, scanexec.LoadOptions{Schema: stored}).Select("code")), [][]any{{"10"}, {"10"}, {"10"}})
}

// Each file has some of the columns, in any order and at any width. The rows are known by construction.
func TestFoldersThatGrewOverTime(t *testing.T) {
	for seed := range uint64(30) {
		rng := rand.New(rand.NewPCG(seed, 13))
		files, names := fstest.MapFS{}, []string{"a", "b", "c"}
		var want [][]any
		for i := range 12 {
			var fields []vector.Field
			var row []any
			values := []any{nil, nil, nil, nil}
			for _, c := range rng.Perm(len(names)) {
				n := rng.IntN(100)
				stored := []any{int8(n), uint16(n), int32(n), uint32(n), int64(n)}
				kinds := []vector.Kind{vector.KindInt8, vector.KindUint16, vector.KindInt32, vector.KindUint32, vector.KindInt64}
				choice := rng.IntN(len(kinds) + 2)
				if i == 7 {
					choice = len(kinds) - 1 // so that the union is known
				}
				if choice < len(kinds) {
					fields = append(fields, field(names[c], nested(vector.KindStruct, field("n", vector.Type{Kind: kinds[choice]}))))
					row, values[c] = append(row, object{"n": stored[choice]}), int64(n)
				}
			}
			dir := fmt.Sprintf("t/%02d%s", i, strings.Repeat("/deeper", rng.IntN(3)))
			if i == 7 || rng.IntN(2) == 0 {
				dir, values[3] = fmt.Sprintf("%s/k=%d", dir, i), int32(i)
			}
			row = append(row, int64(i))
			files[dir+"/x.parquet"] = parquet(schemaOf(append(fields, field("id", int64Type))...), row, row, row)
			want = append(want, values, values, values)
		}
		wantRows(t, must(load(t, scanexec.NewSession(), files, scanexec.LoadOptions{}).Select("a.n", "b.n", "c.n", "k")), want)
	}
}

func TestAFileOutsideTheSampleMustFit(t *testing.T) {
	const numFiles = 1999 // so that the sample is every other one
	files, plain := fstest.MapFS{}, parquet(schemaOf(field("id", int32Type), field("s", stringType)), []any{int32(1), "s"})
	for i := range numFiles {
		files[fmt.Sprintf("t/%04d", i)] = plain
	}
	s, all := scanexec.NewSession(), scanexec.LoadOptions{Options: options{"mergeSchema": "true"}}
	ignoring := scanexec.LoadOptions{Options: options{"ignoreCorruptFiles": "true"}}

	files["t/0001"] = parquet(schemaOf(field("id", int32Type), field("late", stringType)), []any{int32(1), "x"})
	sampled := load(t, s, files, ignoring)
	wantError(t, failure(collect(sampled.Batches(t.Context()))), "t/0001", "column late", "mergeSchema")
	wantError(t, failure(viaSplits(t, sampled, files)), "t/0001", "column late")
	wantError(t, failure(sampled.Select("late")), `"late" does not exist`, "mergeSchema")
	wantError(t, failure(sampled.Where(filter.Eq("late", "x"))), `"late" does not exist`, "mergeSchema")
	if rows := must(collect(must(sampled.Select("id")).Batches(t.Context()))); len(rows) != numFiles {
		t.Errorf("a query that loses nothing gave %d rows", len(rows))
	}
	wantRows(t, where(load(t, s, files, all), "late = 'x'"), [][]any{{int32(1), nil, "x"}})

	files["t/0001"] = parquet(idSchema, ids(1<<40)...)
	wantError(t, failure(where(load(t, s, files, ignoring), "id > 1").Count(t.Context())), "t/0001", "column id", "mergeSchema")
	wantRows(t, where(load(t, s, files, all), "id > 1"), [][]any{{int64(1 << 40), nil}})
}

func TestAnEmptyFileIsDamaged(t *testing.T) {
	for _, name := range []string{"t/b.parquet", "t/b"} {
		files := fstest.MapFS{"t/a.parquet": parquet(idSchema, ids(1)...), name: {}, "t/k_$folder$": {}, "t/notes.txt": {}}
		s := scanexec.NewSession()
		wantError(t, failure(s.Load(t.Context(), scanexec.LoadOptions{FS: storage.FromFS(files)}, "t")), name+":", "it is empty")
		wantError(t, failure(load(t, s, files, scanexec.LoadOptions{Schema: idSchema}).Count(t.Context())), name+":", "it is empty")
		wantRows(t, load(t, s, files, scanexec.LoadOptions{Options: options{"ignoreCorruptFiles": "true"}}), ids(1))
		delete(files, name)
		wantRows(t, load(t, s, files, scanexec.LoadOptions{}), ids(1))
	}
}

func TestAColumnWithoutValuesJoinsAnyType(t *testing.T) {
	float64Type := vector.Type{Kind: vector.KindFloat64}
	table := schemaOf(field("id", int64Type), field("name", stringType))
	nulls := [][]any{{int64(1), nil}, {int64(2), nil}, {int64(3), nil}}
	madeUp := schemaOf(field("id", int64Type), field("name", int32Type))
	files := fstest.MapFS{
		"t/a": parquet(schemaOf(field("id", float64Type), field("name", float64Type))), // an empty frame of pandas
		"t/b": parquet(madeUp, nulls...),                                               // DuckDB's NULL AS name
		"t/c": {Data: testfile.Write(madeUp, nulls, testfile.Options{})},               // without statistics
		"t/d": parquet(table, []any{int64(4), "x"}),
	}
	for _, opts := range []scanexec.LoadOptions{{}, {Schema: table}} {
		frame := load(t, scanexec.NewSession(), files, opts)
		wantRows(t, frame, slices.Concat(nulls, nulls, [][]any{{int64(4), "x"}}))
		wantRows(t, where(frame, "name IS NULL AND id = 2"), [][]any{nulls[1], nulls[1]})
	}
	files["t/b"] = parquet(madeUp, append(nulls, []any{int64(9), int32(9)})...) // in its second row group
	wantError(t, failure(scanexec.NewSession().Load(t.Context(), scanexec.LoadOptions{FS: storage.FromFS(files)}, "t")), "int32 in t/b", "string in t/d")
}

func TestWholeFloatsReadAsIntegers(t *testing.T) {
	floats := schemaOf(field("id", vector.Type{Kind: vector.KindFloat64}))
	files := fstest.MapFS{"t/a": parquet(idSchema, ids(1<<53+1)...), "t/b": parquet(floats, []any{-1.0}, []any{nil}, []any{-0x1p63})}
	asIntegers := scanexec.LoadOptions{Schema: idSchema}
	wantRows(t, load(t, scanexec.NewSession(), files, asIntegers), [][]any{{int64(1<<53 + 1)}, {int64(-1)}, {nil}, {int64(math.MinInt64)}})
	for _, value := range []float64{0.5, 0x1p63, math.NaN(), math.Inf(-1)} {
		files["t/b"] = parquet(floats, []any{value})
		wantError(t, failure(collect(load(t, scanexec.NewSession(), files, asIntegers).Batches(t.Context()))), "t/b", "does not fit int64")
	}
}

func TestATableIsListedForEachQuery(t *testing.T) {
	files, s := numbered("k=1"), scanexec.NewSession()
	files["lines/a"] = &fstest.MapFile{Data: []byte("one\n")}
	opts := scanexec.LoadOptions{FS: storage.FromFS(files)}
	frame := must(must(s.Load(t.Context(), opts, "t")).Select("id"))
	must(s.CreateTable(t.Context(), "t", opts, "t"))
	must(s.CreateTable(t.Context(), "globbed", opts, "t/*/*.parquet"))
	opts.Format = "text"
	must(s.CreateTable(t.Context(), "lines", opts, "lines"))
	earlier := must(s.SQL("SELECT id FROM t"))
	wantRows(t, earlier, ids(1))

	files["t/k=1/y.parquet"], files["t/k=2/x.parquet"] = parquet(idSchema, ids(2)...), parquet(idSchema, ids(3)...)
	files["lines/new/b"] = &fstest.MapFile{Data: []byte("two\n")}
	wantRows(t, frame, ids(1))
	wantRows(t, earlier, ids(1))
	wantRows(t, must(s.SQL("SELECT id FROM t")), ids(1, 2, 3))
	wantRows(t, must(s.SQL("SELECT id FROM globbed WHERE k = 2")), ids(3))
	wantRows(t, must(s.Table("lines")), [][]any{{"one"}, {"two"}})
	delete(files, "t/k=1/x.parquet")
	wantRows(t, must(s.SQL("SELECT id FROM t")), ids(2, 3))

	for path, want := range map[string]string{"t/k=007/x": `"007"`, "t/k=3/j=1/x": `the key "j"`, "t/k=3/x": "column added"} {
		files[path] = parquet(schemaOf(field("added", int64Type)), ids(9)...)
		wantError(t, failure(collect(must(s.Table("t")).Batches(t.Context()))), path, want, "create the table again")
		delete(files, path)
	}
}

func TestAnEmptyTableHasTheSchemaOfItsSummary(t *testing.T) {
	frame := load(t, scanexec.NewSession(), fstest.MapFS{"t/_common_metadata": parquet(idSchema)}, scanexec.LoadOptions{})
	wantRows(t, frame, nil)
	if frame.Schema().String() != "id: int64" {
		t.Errorf("got %v", frame.Schema())
	}
}

func TestChainsOfEqualities(t *testing.T) {
	files := fstest.MapFS{"t/a": parquet(idSchema, append(ids(1, 2, 3), []any{nil})...), "t/b": parquet(idSchema, ids(4, 5)...)}
	wantIDs(t, files, "id = 1 OR id > 4 OR (id = 3 OR id = NULL)", 1, 3, 5)
	wantIDs(t, files, "id != 1 AND id < 5 AND id != 3", 2, 4)
	wantIDs(t, files, "NOT (id = 1 OR id = 2)", 3, 4, 5)
	wantIDs(t, files, "id != 1 AND id != NULL")
}

func BenchmarkLongFilter(b *testing.B) {
	files, one := fstest.MapFS{}, parquet(idSchema, ids(1)...)
	for i := range 1000 {
		files[fmt.Sprint("t/", i)] = one
	}
	table := load(b, scanexec.NewSession(), files, scanexec.LoadOptions{})
	var values []int
	var equalities, ranges []*filter.Predicate
	for n := range 3000 {
		values, equalities = append(values, 3*n+1), append(equalities, filter.Eq("id", 3*n+1))
		ranges = append(ranges, filter.Between("id", 3*n, 3*n+1))
	}
	for name, where := range map[string]*filter.Predicate{"in": filter.In("id", values...), "or": filter.Or(equalities...), "ranges": filter.Or(ranges...)} {
		b.Run("form="+name, func(b *testing.B) {
			for b.Loop() {
				if n := must(must(table.Where(where)).Count(b.Context())); n != 1000 {
					b.Fatalf("%d rows", n)
				}
			}
		})
	}
}

func TestASplitWithoutVersionsNoticesAnotherSize(t *testing.T) {
	files := numbered("a")
	split := must(load(t, scanexec.NewSession(), files, scanexec.LoadOptions{Options: options{"ignoreCorruptFiles": "true"}}).Splits(t.Context()))[0]
	split.Pieces[0].FileVersion, files["t/a/x.parquet"] = "", parquet(idSchema, ids(1, 2, 3)...)
	if _, err := collect(split.Batches(t.Context(), scanexec.SplitOptions{FS: storage.FromFS(files)})); !errors.Is(err, reader.ErrChanged) {
		t.Errorf("got %v", err)
	}
}
