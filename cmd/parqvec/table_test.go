package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// eventsCopy returns a copy of a table that deltalake wrote, whose version N was committed at N o'clock on 2024-06-01.
func eventsCopy(t *testing.T) string {
	root := filepath.Join(t.TempDir(), "events")
	if err := os.CopyFS(root, os.DirFS(testdata+"/delta/events")); err != nil {
		t.Fatal(err)
	}
	for version := range 4 {
		at := time.Date(2024, 6, 1, version, 0, 0, 0, time.UTC)
		if err := os.Chtimes(fmt.Sprintf("%s/_delta_log/%020d.json", root, version), at, at); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestTimeTravelFlags(t *testing.T) {
	root := eventsCopy(t)
	for flag, ids := range map[string][]int{
		"--threads=2":                       {1, 4, 5, 6, 7, 8, 9, 10, 11, 12},
		"--version=0":                       {1, 2, 3, 4, 5, 6},
		"--version=2":                       {1, 4, 5, 6, 7, 8, 9, 10},
		"--option=versionAsOf=0":            {1, 2, 3, 4, 5, 6},
		"--as-of=2024-06-01":                {1, 2, 3, 4, 5, 6},
		"--as-of=2024-06-01 01:59:59":       {1, 2, 3, 4, 5, 6, 7, 8, 9, 10},
		"--as-of=2024-06-01T04:00:00+02:00": {1, 4, 5, 6, 7, 8, 9, 10},
		"--as-of=2030-01-01":                {1, 4, 5, 6, 7, 8, 9, 10, 11, 12},
	} {
		var want []string
		for _, id := range ids {
			want = append(want, fmt.Sprintf(`{"id":%d}`, id))
		}
		got := strings.Fields(succeed(t, "cat", "--columns=id", flag, root))
		slices.Sort(got)
		slices.Sort(want)
		if count := succeed(t, "count", flag, root); !slices.Equal(got, want) || count != fmt.Sprintln(len(ids)) {
			t.Errorf("%s: got %s and the count %s, want %s", flag, got, count, want)
		}
	}
	if now, then := succeed(t, "schema", root), succeed(t, "schema", "--version=2", root); !strings.Contains(now, "country") || strings.Contains(then, "country") {
		t.Errorf("version 3 adds the column country, but the schemas are\n%s%s", then, now)
	}
}

func TestWrongTimeTravel(t *testing.T) {
	root := eventsCopy(t)
	for want, args := range map[string][]string{
		"its latest is 3":      {"cat", "--version=4", root},
		"no version as old as": {"count", "--as-of=2024-05-31 23:59:59", root},
		"only one of":          {"cat", "--version=1", "--as-of=2030-01-01", root},
		"LogBytes=100":         {"count", "--max=LogBytes=100", root},
		"takes none":           {"cat", "--schema=id BIGINT", root},
		"one table":            {"history", root, root},
	} {
		wantAll(t, fail(t, args...).stderr, want)
	}
	for _, command := range append(slices.Clip(commands), []string{"verify"}) {
		wantAll(t, fail(t, slices.Concat(command, []string{"--version=0", testdata + "/sales"})...).stderr, "has no history")
	}
	for _, args := range [][]string{{"history", testdata + "/sales"}, {"history", orders}, {"cat", "--version=0", orders}} {
		wantAll(t, fail(t, args...).stderr, "has no history")
	}
	for _, args := range [][]string{{"cat", "--version=-1"}, {"cat", "--as-of=yesterday"}, {"history", "--version=1"}} {
		if r := parqvec(append(args, root)...); r.status != 2 {
			t.Errorf("%q: got %+v, want status 2", args, r)
		}
	}
}

func TestHistoryOfATable(t *testing.T) {
	root := eventsCopy(t)
	want := `{"id":0,"time":"2024-06-01T00:00:00Z","operation":"WRITE","current":false}
{"id":1,"time":"2024-06-01T01:00:00Z","operation":"WRITE","current":false}
{"id":2,"time":"2024-06-01T02:00:00Z","operation":"DELETE","current":false}
{"id":3,"time":"2024-06-01T03:00:00Z","operation":"WRITE","current":true}
`
	if got := succeed(t, "history", "--format=jsonl", root); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	wantAll(t, succeed(t, "history", root), "|operation|current|", "|2  |2024-06-01 02:00:00|DELETE   |false  |")
}

// The table has six data files. Version 0 adds two, and the delete of version 2 replaces one of them.
func TestMetaAndVerifyTakeATablesLiveFiles(t *testing.T) {
	root := eventsCopy(t)
	for flag, want := range map[string]int{"--version=3": 5, "--version=0": 2, "--option=ignoreTableLog=true": 6} {
		numMeta, numSound := strings.Count(succeed(t, "meta", flag, root), "==> "), strings.Count(succeed(t, "verify", flag, root), ": ok\n")
		if numMeta != want || numSound != want {
			t.Errorf("%s: meta has %d files and verify %d, want %d", flag, numMeta, numSound, want)
		}
	}
}

func TestExplainNamesATablesVersion(t *testing.T) {
	root := eventsCopy(t)
	wantAll(t, succeed(t, "explain", root), "DeltaIndex[version=3]")
	wantAll(t, succeed(t, "explain", "--as-of=2024-06-01 01:30:00", root), "DeltaIndex[version=1]")
	wantAll(t, succeed(t, "explain", "--analyze", "--where=id > 10", root), "number of files read: 1\n")
}
