package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

func field(name string, kind vector.Kind, parts ...vector.Field) vector.Field {
	return vector.Field{Name: name, Type: vector.Type{Kind: kind, Fields: parts}, Nullable: true}
}

func writeFile(t *testing.T, path string, schema *vector.Schema, rows [][]any, opts testfile.Options) {
	t.Helper()
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, testfile.Write(schema, rows, opts), 0o600)); err != nil {
		t.Fatal(err)
	}
}

type object = map[string]json.RawMessage

func objectsOf(t *testing.T, lines string) (objects []object) {
	t.Helper()
	if err := json.Unmarshal([]byte("["+strings.Join(linesOf(lines), ",")+"]"), &objects); err != nil {
		t.Fatalf("%v in %s", err, lines)
	}
	return objects
}

func statsOf(t *testing.T, args ...string) map[string]object {
	t.Helper()
	byColumn := map[string]object{}
	for _, line := range objectsOf(t, succeed(t, append([]string{"stats", "--format=jsonl"}, args...)...)) {
		byColumn[strings.Trim(string(line["column"]), `"`)] = line
	}
	return byColumn
}

func wantStats(t *testing.T, got object, want string) {
	t.Helper()
	for key, value := range objectsOf(t, want)[0] {
		if !sameRow(string(got[key]), string(value)) {
			t.Errorf("%s of %s: got %s, want %s", key, got["column"], got[key], value)
		}
	}
}

// knownDataset has 30,000 rows in three partitions: one plain, one with dictionaries, and one that gives them up.
func knownDataset(t *testing.T) string {
	wide := field("wide", vector.KindDecimal)
	wide.Type.Precision, wide.Type.Scale = 38, 2
	schema := &vector.Schema{Fields: []vector.Field{
		field("id", vector.KindInt32), field("huge", vector.KindUint64), field("low", vector.KindInt64), wide,
		field("x", vector.KindFloat64), field("far", vector.KindFloat64), field("s", vector.KindString), field("b", vector.KindBool),
		field("day", vector.KindDate), field("none", vector.KindInt8), field("tags", vector.KindList, field("element", vector.KindInt16)),
		field("at", vector.KindStruct, field("city", vector.KindString)),
	}}
	nines, err := vector.ParseDecimal("-" + strings.Repeat("9", 36) + ".99")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	for part, column := range []testfile.ColumnOptions{{}, {Encoding: testfile.RLEDictionary}, {Encoding: testfile.RLEDictionary, DictionaryLimit: 3}} {
		var rows [][]any
		for i := part * 10000; i < (part+1)*10000; i++ {
			rows = append(rows, []any{int32(i - 10000), uint64(math.MaxUint64), int64(math.MinInt64), nines,
				[]any{1e300, 3.0, -1e300, math.NaN(), nil, math.Copysign(0, -1)}[i%6], []any{math.MaxFloat64, math.MaxFloat64, math.Inf(-1)}[i%3],
				[]any{"b", nil, "", "é", "b"}[i%5], []any{true, false, nil, true, true}[i%5], time.Unix(int64(i%3)*86400, 0).UTC(), nil,
				[]any{nil, []any{}, []any{int16(-1), nil, int16(2)}}[i%3], []any{nil, map[string]any{"city": "Oslo"}}[i%2]})
		}
		column.PageValues = 700
		writeFile(t, fmt.Sprintf("%s/p=%d/f.parquet", folder, part), schema, rows, testfile.Options{Default: column, RowGroupRows: 4500})
	}
	return folder
}

func TestStats(t *testing.T) {
	folder := knownDataset(t)
	for _, threads := range []string{"--threads=1", "--threads=3"} {
		stats := statsOf(t, threads, "--batch-size=999", folder)
		for column, want := range map[string]string{
			"id":      `{"count":30000,"nulls":0,"min":-10000,"max":19999,"mean":4999.5,"sum":149985000,"distinct_exact":false}`,
			"huge":    `{"min":18446744073709551615,"sum":553402322211286548450000,"distinct":1,"histogram":[30000]}`,
			"low":     `{"max":-9223372036854775808,"sum":-276701161105643274240000}`,
			"wide":    `{"sum":-2` + strings.Repeat("9", 37) + `700.00,"mean":-1e36,"distinct":1}`,
			"x":       `{"nulls":5000,"nans":5000,"min":-1e300,"max":1e300,"sum":15000,"mean":0.75,"distinct":5}`,
			"far":     `{"min":"-Infinity","mean":"-Infinity","histogram":[20000]}`,
			"s":       `{"nulls":6000,"min":"","max":"é","mean":null,"distinct":3,"distinct_exact":true}`,
			"b":       `{"nulls":6000,"min":false,"max":true,"mean":0.75,"sum":18000,"histogram":[6000,18000]}`,
			"day":     `{"min":"1970-01-01","max":"1970-01-03","mean":"1970-01-02","histogram":[10000,10000,10000]}`,
			"none":    `{"count":0,"nulls":30000,"min":null,"max":null,"mean":null,"distinct":0}`,
			"tags":    `{"count":20000,"nulls":10000,"min":null,"distinct":null}`,
			"tags[]":  `{"count":20000,"nulls":10000,"min":-1,"max":2,"histogram":[10000,0,0,10000]}`,
			"at.city": `{"nulls":15000,"min":"Oslo","distinct":1}`,
			"p":       `{"min":0,"max":2,"mean":1,"distinct":3}`,
		} {
			wantStats(t, stats[column], want)
		}
		var distinct float64
		var histogram []float64
		if err := cmp.Or(json.Unmarshal(stats["id"]["distinct"], &distinct), json.Unmarshal(stats["id"]["histogram"], &histogram)); err != nil {
			t.Fatal(err)
		}
		if math.Abs(distinct/30000-1) > 0.02 || len(histogram) != 10 || slices.Min(histogram) < 2850 || slices.Max(histogram) > 3150 {
			t.Errorf("30000 evenly spread ids: %v distinct, histogram %v", distinct, histogram)
		}
	}
	wantStats(t, statsOf(t, "--where", "id BETWEEN 1 AND 4", folder)["id"], `{"count":4,"sum":10,"distinct":4}`)
	wantStats(t, statsOf(t, "--offset=10001", "--limit=5", folder)["s"], `{"count":4,"nulls":1,"distinct":3}`)
	wantStats(t, statsOf(t, "--where", "far > 0", folder)["far"], `{"mean":1.7976931348623157e308}`)
	wantStats(t, statsOf(t, "--limit=0", folder)["id"], `{"count":0,"min":null}`)
	wantAll(t, succeed(t, "stats", folder), "histogram", "30000 rows\nx has 5000 NaNs\n", "~")
}

func TestCountBy(t *testing.T) {
	folder := knownDataset(t)
	for by, want := range map[string]string{
		"s":          `{"s":"b","count":12000} {"s":"","count":6000} {"s":"é","count":6000} {"s":null,"count":6000}`,
		"x":          `{"x":-1e300,"count":5000} {"x":0,"count":5000} {"x":3,"count":5000} {"x":1e300,"count":5000} {"x":"NaN","count":5000} {"x":null,"count":5000}`,
		"tags":       `{"tags":[],"count":10000} {"tags":[-1,null,2],"count":10000} {"tags":null,"count":10000}`,
		"at.city":    `{"at.city":"Oslo","count":15000} {"at.city":null,"count":15000}`,
		"b,none,S,b": `{"b":true,"none":null,"s":"b","count":12000} {"b":false,"none":null,"s":null,"count":6000} {"b":true,"none":null,"s":"é","count":6000} {"b":null,"none":null,"s":"","count":6000}`,
		"p":          `{"p":0,"count":10000} {"p":1,"count":10000} {"p":2,"count":10000}`,
	} {
		for _, threads := range []string{"--threads=1", "--threads=3"} {
			compareRows(t, succeed(t, "count", "--by", by, "--format=jsonl", threads, folder), strings.ReplaceAll(want, " ", "\n"))
		}
	}
	for want, args := range map[string][]string{
		"id,count\n-10000,1\n-9999,1\n": {"--by=id", "--top=2", "--format=csv"},
		"[]\n":                          {"--by=s", "--where=id > 99999", "--format=json"},
		"{\"count\":30000}\n":           {"--format=jsonl"},
		"s  count  share\nb  12000  40.0%  ████████████\n": {"--by=s", "--top=1"},
	} {
		if got := succeed(t, slices.Concat([]string{"count"}, args, []string{folder})...); got != want {
			t.Errorf("%q: got %q, want %q", args, got, want)
		}
	}
	// So many pairs outgrow the table that is indexed by them.
	groups := linesOf(succeed(t, "count", "--by=id,p,_metadata.row_index", "--format=csv", "--threads=3", folder))
	for i, got := range groups[1:] {
		if want := fmt.Sprintf("%d,%d,%d,1", i-10000, i/10000, i%10000); got != want || len(groups) != 30001 {
			t.Fatalf("group %d of %d: got %s, want %s", i, len(groups)-1, got, want)
		}
	}
	wantAll(t, fail(t, "count", "--by=nowhere", folder).stderr, "nowhere")
}

var negativeZero = regexp.MustCompile(`-0(\.0)?([,\]}]|$)`)

// wantAggregatesOfRows checks count --by and stats against the rows that cat prints, which other tests check.
func wantAggregatesOfRows(t *testing.T, args ...string) {
	t.Helper()
	keyOf := func(row object, names []string) (key string) {
		for _, name := range names {
			key += negativeZero.ReplaceAllString(string(row[name]), "0$1$2") + "|"
		}
		return key
	}
	rows, stats := objectsOf(t, succeed(t, append([]string{"cat"}, args...)...)), statsOf(t, args...)
	if len(rows) == 0 {
		return
	}
	names := slices.Sorted(maps.Keys(rows[0]))
	for i, name := range names {
		for _, by := range [][]string{{name}, names[i:min(i+3, len(names))]} {
			want, got := map[string]int{}, map[string]string{}
			for _, row := range rows {
				want[keyOf(row, by)]++
			}
			groups := objectsOf(t, succeed(t, append([]string{"count", "--format=jsonl", "--by", strings.Join(by, ",")}, args...)...))
			for _, group := range groups {
				got[keyOf(group, by)] = string(group["count"])
			}
			if len(groups) != len(want) || !maps.EqualFunc(want, got, func(n int, text string) bool { return fmt.Sprint(n) == text }) {
				t.Fatalf("%q by %q: got %.300v, want %.300v", args, by, fmt.Sprint(got), fmt.Sprint(want))
			}
		}
		nulls, distinct := 0, map[string]bool{}
		var numbers []*big.Rat
		for _, row := range rows {
			if string(row[name]) == "null" {
				nulls++
				continue
			}
			distinct[keyOf(row, []string{name})] = true
			if x, ok := new(big.Rat).SetString(string(row[name])); ok {
				numbers = append(numbers, x)
			}
		}
		if strings.Contains(string(stats[name]["type"]), "variant") { // its JSON null is not a null
			continue
		}
		wantStats(t, stats[name], fmt.Sprintf(`{"nulls":%d,"count":%d}`, nulls, len(rows)-nulls))
		if string(stats[name]["distinct_exact"]) == "true" {
			wantStats(t, stats[name], fmt.Sprintf(`{"distinct":%d}`, len(distinct)))
		}
		if len(numbers) == 0 || len(numbers) < len(rows)-nulls {
			continue
		}
		want := map[string]*big.Rat{"min": slices.MinFunc(numbers, (*big.Rat).Cmp), "max": slices.MaxFunc(numbers, (*big.Rat).Cmp)}
		if kind := string(stats[name]["type"]); strings.Contains(kind, "int") || strings.Contains(kind, "decimal") {
			want["sum"] = new(big.Rat)
			for _, x := range numbers {
				want["sum"].Add(want["sum"], x)
			}
		}
		for key, x := range want {
			if got, ok := new(big.Rat).SetString(string(stats[name][key])); !ok || got.Cmp(x) != 0 {
				t.Errorf("%q: %s of %s is %s, want %v", args, key, name, stats[name][key], x)
			}
		}
	}
}

func TestAggregatesOfRandomDatasets(t *testing.T) {
	for seed := range testfile.Seeds(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng, folder := rand.New(rand.NewPCG(seed, 18)), t.TempDir()
			schema := testfile.RandomSchema(rng)
			opts := testfile.RandomOptions(rng, schema)
			for i := range 3 {
				writeFile(t, fmt.Sprintf("%s/%d.parquet", folder, i), schema, testfile.RandomRows(rng, schema, 120), opts)
			}
			wantAggregatesOfRows(t, "--batch-size=50", "--threads=3", []string{folder, folder + "/0.parquet"}[seed%2])
			if one, several := succeed(t, "stats", "--json", "--threads=1", folder), succeed(t, "stats", "--json", "--threads=3", "--batch-size=7", folder); one != several {
				t.Errorf("on one thread:\n%s\non several:\n%s", one, several)
			}
		})
	}
}

func TestAggregatesOfTables(t *testing.T) {
	for _, path := range []string{"delta/events", "sales", "pyarrow_int96_rle_dictionary.parquet"} {
		wantAggregatesOfRows(t, testdata+"/"+path)
	}
	wantAggregatesOfRows(t, slices.Max(glob(t, testdata, "iceberg/events/metadata/*.metadata.json")))
}

// Chosen rows come from several files at once, each with its own dictionaries.
func TestAggregatesOfChosenRows(t *testing.T) {
	folder := knownDataset(t)
	for _, path := range []string{folder, folder + "/p=1/f.parquet"} {
		for _, choice := range [][]string{{"--take=9999,3,3,4600,1"}, {"--sample=200", "--seed=1"}, {"--tail=50"}} {
			wantAggregatesOfRows(t, append(choice, path)...)
		}
	}
}
