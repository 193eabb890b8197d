package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// numbers returns a file whose column n holds 1 to 4, in two row groups.
func numbers(opts testfile.Options) []byte {
	opts.RowGroupRows = 2
	schema := []testfile.Node{testfile.Leaf(testfile.Required, "n", vector.Type{Kind: vector.KindInt32})}
	return testfile.WriteColumns(schema, []testfile.Column{{Values: []int32{1, 2, 3, 4}}}, opts)
}

func TestColumns(t *testing.T) {
	for list, want := range map[string]string{
		"price, ID":         `{"price":42.50,"id":1}`,
		"address.city,`id`": `{"address":{"city":"Lyon"},"id":1}`,
		"":                  `{}`,
	} {
		if got := succeed(t, "cat", "--columns", list, "--limit=1", "--threads=4", orders); got != want+"\n" {
			t.Errorf("--columns %q: got %s, want %s", list, got, want)
		}
		if got := succeed(t, "count", "--columns", list, orders); got != "12\n" {
			t.Errorf("count --columns %q: got %s", list, got)
		}
	}
}

func TestUnknownColumn(t *testing.T) {
	for _, command := range []string{"cat", "count", "bench"} {
		wantAll(t, fail(t, command, "--columns=id,colour", orders).stderr, `"colour"`, orders)
		wantAll(t, fail(t, command, "--columns=colour", "--limit=0", orders).stderr, `"colour"`)
	}
}

func TestOffsetAndLimitCountAcrossFiles(t *testing.T) {
	paths := slices.Repeat([]string{orders}, 4)
	rows := slices.Repeat(linesOf(readText(t, filepath.Join(testdata, "orders.expected.jsonl.gz"))), 4)
	rng := rand.New(rand.NewPCG(1, 1))
	// Positions are biased to both ends, where the boundary cases are.
	position := func() int { return []int{rng.IntN(16), max(0, len(rows)+2-rng.IntN(16))}[rng.IntN(2)] }
	for range 100 {
		offset := position()
		args, want := append([]string{fmt.Sprint("--offset=", offset)}, paths...), rows[min(offset, len(rows)):]
		if limit := position() - offset; limit >= 0 {
			args, want = append(args, fmt.Sprint("--limit=", limit)), want[:min(limit, len(want))]
		}
		compareRows(t, succeed(t, slices.Insert(args, 0, "cat")...), strings.Join(want, "\n"))
	}
	for _, c := range []struct{ offset, limit, want int }{{0, 0, 0}, {11, 2, 2}, {13, 1 << 30, len(rows) - 13}, {len(rows), 1, 0}} {
		args := append([]string{"count", fmt.Sprint("--offset=", c.offset), fmt.Sprint("--limit=", c.limit)}, paths...)
		if got := succeed(t, args...); got != fmt.Sprintln(c.want) {
			t.Errorf("%+v: counted %s", c, got)
		}
	}
}

func TestMax(t *testing.T) {
	for _, args := range [][]string{{"cat"}, {"cat", orders}, {"show"}, {"count"}, {"schema"}, {"meta"}, {"meta", "--raw"}} {
		wantAll(t, fail(t, append(args, "--max=footerbytes=100", orders)...).stderr, orders, "past the limit FooterBytes=100")
		succeed(t, append(args, "--max=FooterBytes=1MiB", "--max", "ScanBytes = 1g", orders)...)
	}
}

func TestWrongPathAfterTheLimit(t *testing.T) {
	wantAll(t, fail(t, "cat", "--limit=1", orders, "missing.parquet").stderr, "missing.parquet")
}

func TestWrongChecksumInTheSecondRowGroup(t *testing.T) {
	path := tempFile(t, numbers(testfile.Options{BendPage: func(page *testfile.Page) {
		if page.RowGroup == 1 {
			page.Header[4] = int32(12345)
		}
	}}))
	const firstGroup, secondGroup = "{\"n\":1}\n{\"n\":2}\n", "{\"n\":3}\n{\"n\":4}\n"

	r := fail(t, "cat", path)
	compareRows(t, r.stdout, firstGroup)
	wantAll(t, r.stderr, path, "checksum")
	wantAll(t, fail(t, "bench", path).stderr, "checksum")
	compareRows(t, succeed(t, "cat", "--no-checksums", path), firstGroup+secondGroup)
	if got := succeed(t, "count", "--columns=n", path); got != "4\n" {
		t.Errorf("counted %s", got)
	}
}

func TestCountOfAHugeRowGroup(t *testing.T) {
	path := tempFile(t, numbers(testfile.Options{BendFooter: func(footer testfile.Struct) {
		footer.At(4, 0)[3], footer.At(4, 0, 1, 0, 3)[5] = int64(1<<50), int64(1<<50)
	}}))
	if got := succeed(t, "count", path); got != fmt.Sprintln(int64(1<<50+2)) {
		t.Errorf("counted %s", got)
	}
}

func TestBench(t *testing.T) {
	var got map[string]any
	line := succeed(t, "bench", "--json", "--threads=1", "--seconds=0.01", "--output=batches", "--offset=1", orders, orders)
	if err := json.Unmarshal([]byte(line), &got); err != nil || len(linesOf(line)) != 1 {
		t.Fatalf("%q is not a line of JSON: %v", line, err)
	}
	if got["rows"] != 23.0 || got["kernels"] != cpu.Kernels() {
		t.Errorf("wrong rows or kernels in %s", line)
	}
	// A clock may be too coarse to see so short a scan.
	for key, least := range map[string]float64{"cpu_ms": 0, "wall_ms": 0, "allocs": 1, "alloc_bytes": 1, "runs": 1} {
		if value, ok := got[key].(float64); !ok || value < least {
			t.Errorf("%s is %v", key, got[key])
		}
	}
	wantAll(t, succeed(t, "bench", "--seconds=0", orders), "rows         12\n", "runs         1\n")
}

func TestProfiles(t *testing.T) {
	cpuPath, memPath := filepath.Join(t.TempDir(), "cpu.gz"), filepath.Join(t.TempDir(), "mem.gz")
	succeed(t, "count", "--cpuprofile", cpuPath, "--memprofile", memPath, orders)
	wantAll(t, readText(t, cpuPath), "cpu", "nanoseconds")
	wantAll(t, readText(t, memPath), "alloc_space")

	nowhere := filepath.Join(t.TempDir(), "missing", "profile")
	for _, flag := range []string{"--cpuprofile", "--memprofile"} {
		if r := fail(t, "cat", flag, nowhere, orders); r.stdout != "" || !strings.Contains(r.stderr, nowhere) {
			t.Errorf("%s: got %+v, want an error before any row", flag, r)
		}
	}
}

func TestWhere(t *testing.T) {
	if got := succeed(t, "cat", "--columns=id", "--where", "price > 100", "--where", "quantity < 5", "--offset=1", orders); got != "{\"id\":12}\n" {
		t.Errorf("got %s", got)
	}
	if got := succeed(t, "count", "--where", "customer LIKE 'Tea%'", "--offset=3", orders, orders); got != "1\n" {
		t.Errorf("got %s", got)
	}
	wantAll(t, fail(t, "count", "--where", "price >", orders).stderr, "position 8")
}

func TestDatasetCommands(t *testing.T) {
	root := t.TempDir()
	file := &fstest.MapFile{Data: numbers(testfile.Options{})}
	if err := os.CopyFS(root, fstest.MapFS{"k=a/x": file, "k=b/x": file, "stray.txt": {Data: []byte("notes")}}); err != nil {
		t.Fatal(err)
	}
	for args, want := range map[string]string{
		"cat --where k='b' --columns k,n --offset 3":   `{"k":"b","n":4}` + "\n",
		"cat --format unsaferow --columns n --limit 1": "\x00\x00\x00\x10" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x01\x00\x00\x00\x00\x00\x00\x00",
		"count --where n>1":                            "6\n",
		"show -n 1":                                    "+---+---+\n|  n|  k|\n+---+---+\n|  1|  a|\n+---+---+\nonly showing top 1 row\n",
		"explain":                                      "*(1) ColumnarToRow\n+- FileScan parquet [n#0,k#1] Batched: true,",
		"explain --batched=false":                      "FileScan parquet [n#0,k#1] Batched: false,",
		"explain --analyze --where n=2":                "*(1) ColumnarToRow\n      number of input batches: 2\n      number of output rows: 2\n",
		"bench --json --seconds 0 --output unsaferow":  `{"rows":8,`,
	} {
		var stdout, stderr strings.Builder
		if status := run(append(strings.Fields(args), root), &stdout, &stderr); status != exitOK || !strings.HasPrefix(stdout.String(), want) {
			t.Errorf("%s: got status %d and %q", args, status, &stdout)
		}
		if warnings := linesOf(stderr.String()); len(warnings) != 1 || !strings.Contains(warnings[0], "stray") {
			t.Errorf("%s: got the warnings %q", args, warnings)
		}
	}
}

func TestMetaOfADataset(t *testing.T) {
	root := filepath.ToSlash(t.TempDir())
	file := &fstest.MapFile{Data: numbers(testfile.Options{})}
	if err := os.CopyFS(root, fstest.MapFS{"k=a/x": file, "k=b/x": file, "_SUCCESS": {}}); err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{{"meta", root}, {"meta", "--raw", root + "/k=*/x"}} {
		wantAll(t, succeed(t, args...), "==> "+root+"/k=a/x <==", "==> "+root+"/k=b/x <==")
	}
}

func TestFlagsForDatasets(t *testing.T) {
	root := t.TempDir()
	file := &fstest.MapFile{Data: numbers(testfile.Options{})}
	if err := os.CopyFS(root, fstest.MapFS{".hoodie/hoodie.properties": {}, "k=01/x": file}); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"cat", "count", "meta", "verify"} {
		wantAll(t, fail(t, command, root).stderr, "is a Hudi table", "ignoreTableLog=true")
		succeed(t, command, "--option", "ignoreTableLog=true", root)
	}
	for want, args := range map[string][]string{
		`{"n":1,"k":"01"}`: {"--option=ignoreTableLog=true", root},
		`{"k":1,"n":1.00}`: {"--option=IGNORETABLELOG=true", "--schema", "k: int8, n DECIMAL(30,2)", root},
		`{"n":1,"x":null}`: {"--schema", "n bigint, x string", "--option", "spark.sql.files.ignoreMissingFiles=true", root + "/k=01/x"},
	} {
		if got := succeed(t, append([]string{"cat", "--limit=1"}, args...)...); got != want+"\n" {
			t.Errorf("%q: got %s", args, got)
		}
	}
	wantAll(t, fail(t, "cat", "--option", "typo=1", orders).stderr, `unknown option "typo"`)
	wantAll(t, succeed(t, "explain", "--analyze", "--batch-size=5", orders), "number of input batches: 3")
}
