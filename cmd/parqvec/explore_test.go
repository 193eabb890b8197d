package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

// inColumns runs a command as if its output were a terminal of that width.
func inColumns(t *testing.T, width int, args ...string) string {
	t.Helper()
	var stdout strings.Builder
	root := rootCommand(&output{w: &stdout, isTerminal: true, width: width}, &stdout)
	root.SetArgs(args)
	if err := root.Execute(); err != nil {
		t.Fatal(err)
	}
	return stdout.String()
}

func TestOutputFitsTheTerminal(t *testing.T) {
	for _, path := range []string{orders, testdata + "/pyarrow_types.parquet", testdata + "/duckdb_nested.parquet", testdata + "/sales"} {
		for _, command := range [][]string{{"show"}, {"show", "--vertical"}, {"stats"}, {"count", "--by=*"}} {
			for _, width := range []int{10, 40, 80} {
				for _, line := range linesOf(inColumns(t, width, append(command, path)...)) {
					if sparktext.Width(line) > max(width, len("only showing top 20 rows")) && !strings.Contains(line, "NaN") {
						t.Fatalf("%q of %s in %d columns: %s", command, path, width, line)
					}
				}
			}
		}
	}
}

func TestShowLayouts(t *testing.T) {
	schema := &vector.Schema{Fields: []vector.Field{field("n", vector.KindInt64), field("text", vector.KindString), field("m", vector.KindInt64)}}
	path := tempFile(t, testfile.Write(schema, [][]any{{int64(1234567890123456), "abcdefghijklmnopqrstuvwxyz", int64(1234567)}}, testfile.Options{}))
	wantAll(t, succeed(t, "show", path), "|1234567890123456|abcdefghijklmnopq...|1234567|\n")
	wantAll(t, inColumns(t, 41, "show", path), "|1234567890123456|abcdefghijk...|1234567|\n")
	wantAll(t, inColumns(t, 36, "show", path), "|1234567890123456|abcdefghijklmn...|\n", "1 more column: m\n")
	wantAll(t, inColumns(t, 80, "show", "--vertical", path), " text | abcdefghijklmnopqrstuvwxyz\n")
	want := "-RECORD 0--------------------\n n    | 1234567890123456     \n text | abcdefghijklmnopq... \n m    | 1234567              \n"
	if got := succeed(t, "show", "--vertical", path); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	wantAll(t, succeed(t, "show", "--vertical", "--limit=0", path), "(0 rows)\n")
}

func TestHabits(t *testing.T) {
	schema := &vector.Schema{Fields: []vector.Field{field("a", vector.KindInt32), field("b.c", vector.KindString)}}
	path := tempFile(t, testfile.Write(schema, [][]any{{int32(1), "x\ny"}, {int32(2), nil}, {int32(3), nil}}, testfile.Options{}))
	for want, args := range map[string][]string{
		"{\"a\":1}\n{\"a\":2}\n":        {"-n", "2", "--columns=a"},
		"[\n{\"a\":1},\n{\"a\":2}\n]\n": {"-n2", "--columns=a", "--format=json"},
		"[]\n":                          {"-n0", "--format=json"},
		`{"a":1,"b.c":"x\ny","_metadata":{"file_name":"file.parquet"}}` + "\n": {"-n1", "--columns=*,_metadata.file_name"},
		`{"b.c":"x\ny","a":1}` + "\n":                                          {"-n1", "--columns=`b.c`,*"},
	} {
		if got := succeed(t, append([]string{"cat", path}, args...)...); got != want {
			t.Errorf("%q: got %q, want %q", args, got, want)
		}
	}
}

func TestSummaryOfDataset(t *testing.T) {
	folder := t.TempDir()
	for i, kind := range []vector.Kind{vector.KindInt32, vector.KindBool, vector.KindInt32, vector.KindInt32} {
		value := map[vector.Kind]any{vector.KindInt32: int32(1), vector.KindBool: true}[kind]
		schema := &vector.Schema{Fields: []vector.Field{field("a", kind)}}
		writeFile(t, fmt.Sprintf("%s/day=%d/%d.parquet", folder, 9+i/2, i), schema, [][]any{{value}, {value}, {nil}}, testfile.Options{RowGroupRows: 2})
	}
	summary := succeed(t, "meta", "--summary", folder)
	wantAll(t, summary, "files           4\n", "rows            12, in 8 row groups\n", "partitions      2\n", "day has 2 values: 9, 10\n",
		"in 3 files\n", "another schema, in 1 file\n  - a: int32\n  + a: bool\n", "1.parquet\n")
	if whole := succeed(t, "meta", folder); !strings.HasPrefix(whole, summary+"\n==> ") {
		t.Errorf("the summary does not come first:\n%s", whole)
	}
}
