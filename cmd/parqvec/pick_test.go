package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

func fileOfIDs(from, to int64) []byte {
	var rows [][]any
	for id := from; id < to; id++ {
		rows = append(rows, []any{id})
	}
	schema := &vector.Schema{Fields: []vector.Field{{Name: "id", Type: vector.Type{Kind: vector.KindInt64}}}}
	return testfile.Write(schema, rows, testfile.Options{RowGroupRows: 16})
}

func TestRowsByNumber(t *testing.T) {
	file, dataset := tempFile(t, fileOfIDs(0, 100)), t.TempDir()
	for i := range int64(4) {
		if err := os.WriteFile(filepath.Join(dataset, strconv.FormatInt(i, 10)+".parquet"), fileOfIDs(25*i, 25*i+25), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ids := func(args ...string) string {
		return strings.Join(strings.Fields(succeed(t, append([]string{"cat", "--format=csv"}, args...)...))[1:], " ")
	}
	for _, path := range []string{file, dataset} {
		for want, args := range map[string][]string{
			"99 5 5 30": {"--take", "99,5, 5", "--take=30"},
			"":          {"--take="},
			"98 99":     {"--tail=2"},
			"47 48 49":  {"--tail=3", "--where=id < 50"},
			"0 1 2":     {"--sample=9", "--where=id < 3"},
			"60 61":     {"--offset=60", "--limit=2"},
		} {
			if got := ids(append(args, path)...); got != want {
				t.Errorf("%q of %s: got %q, want %q", args, path, got, want)
			}
		}
		if got := succeed(t, "count", "--sample=30", path); got != "30\n" {
			t.Errorf("counted %q rows in a sample of 30", got)
		}
		wantAll(t, succeed(t, "show", "--tail=30", path), "| 70|", "| 99|")
		wantAll(t, fail(t, "cat", "--take=3,100", path).stderr, "row 100 is past the end")
	}
	sample := ids("--sample=10", "--seed=1", "--where=id > 9", file)
	if sample != ids("--sample=10", "--seed=1", "--where=id > 9", dataset) || sample == ids("--sample=10", "--seed=2", "--where=id > 9", file) {
		t.Errorf("the sample %s does not follow from its seed alone", sample)
	}
}

func TestAmbiguousRowsByNumber(t *testing.T) {
	for _, flags := range []string{
		"--take=1 --where=true", "--take=1 --offset=0", "--sample=1 --limit=1", "--tail=1 --sample=1", "--seed=1",
		"--take=1,,2", "--take=-1", "--sample=-1", "--sample=1 --seed=x",
	} {
		if r := parqvec(append([]string{"cat", orders}, strings.Fields(flags)...)...); r.status != 2 || r.stdout != "" {
			t.Errorf("%s: got %+v, want status 2", flags, r)
		}
	}
}
