package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// falseClaims are what writers did get wrong in testdata, by a pattern for the files' names.
var falseClaims = map[string]string{
	`^duckdb_nested\.`:                               `\.(x|y|name)": the data has \d+ nulls`,  // more than all entries without a value
	`^polars_small_pages\.`:                          `"nothing".*: the data has \d+ nulls`,    // each page states those of its row group
	`^polars_(brotli|gzip|lz4|nested|snappy|zstd)\.`: `the column index says that it has none`, // a page with a NaN is marked as null
}

func TestVerifyOtherWritersFiles(t *testing.T) {
	for _, path := range glob(t, testdata, "*.parquet") {
		want, status := `: ok$`, exitOK
		for names, fault := range falseClaims {
			if regexp.MustCompile(names).MatchString(filepath.Base(path)) {
				want, status = fault, exitError
			}
		}
		r := parqvec("verify", path)
		for _, line := range linesOf(r.stdout) {
			if !strings.HasPrefix(line, path) || !regexp.MustCompile(want).MatchString(line) {
				t.Errorf("%q does not match %q", line, want)
			}
		}
		if r.status != status || r.stdout == "" {
			t.Errorf("%s: got %+v, want status %d", path, r, status)
		}
	}
}

func TestVerifyKeepsToTheLimits(t *testing.T) {
	for _, name := range []string{"FooterBytes", "PageBytes", "ScanBytes"} {
		wantAll(t, fail(t, "verify", "--max", name+"=10", orders).stdout, "past the limit "+name+"=10")
	}
}

func TestVerifyGoesThroughADirectory(t *testing.T) {
	folder, sound := t.TempDir(), readText(t, orders)
	for name, text := range map[string]string{"a.parquet": sound[:100], "b.parquet": "Q" + sound[1:], "c.parquet": sound} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r := fail(t, "verify", folder)
	wantAll(t, r.stdout, "a.parquet: the file is truncated", `b.parquet: the file starts with "QAR1"`, "c.parquet: ok\n")
	if len(linesOf(r.stdout)) != 3 || r.stderr != "parqvec: 2 faults in 2 of 3 files\n" {
		t.Errorf("got %+v", r)
	}
}
