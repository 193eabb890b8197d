package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/conformance"
)

func TestTestdata(t *testing.T) {
	if numCases, numFiles := runCases(t, testdata), len(glob(t, testdata, "*.parquet")); numCases != numFiles {
		t.Errorf("%d cases for %d files", numCases, numFiles)
	}
}

// TestConformance reads other projects' files.
func TestConformance(t *testing.T) {
	for _, name := range []string{"official", "wild", "quirks", "filters", "datasets", "variant", "encrypted"} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(conformance.Folder(t, name)) // flags name files of keys
			runCases(t, ".")
		})
	}
}

func glob(t *testing.T, folder, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no %s in %s: %v", pattern, folder, err)
	}
	return paths
}

// runCases runs cat on NAME.parquet or NAME/ for each NAME[.QUERY].expected.* in the
// folder, with the arguments in NAME[.QUERY].flags if there is such a file.
// The expected file holds rows, or a pattern for an error.
func runCases(t *testing.T, folder string) (numCases int) {
	for _, expected := range glob(t, folder, "*.expected.*") {
		stem, form, _ := strings.Cut(expected, ".expected.")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			name := strings.TrimSuffix(stem, filepath.Ext(stem))
			inputs := []string{stem + ".parquet", stem, name + ".parquet", name, stem + ".parquet.encrypted", name + ".parquet.encrypted"}
			path := inputs[slices.IndexFunc(inputs, func(path string) bool { _, err := os.Stat(path); return err == nil })]
			args := slices.Concat([]string{"cat", "--format", "jsonl"}, flagsOf(t, stem), []string{path})
			if form != "error" {
				// A dataset may warn of what it passes over.
				var stdout, stderr strings.Builder
				if status := run(args, &stdout, &stderr); status != exitOK || stderr.Len() > 0 && strings.HasSuffix(path, ".parquet") {
					t.Fatalf("status %d: %s", status, &stderr)
				}
				compareRows(t, stdout.String(), readText(t, expected))
				return
			}
			// The file's name may hold the pattern.
			cause := strings.ReplaceAll(fail(t, args...).stderr, path, "")
			if pattern := strings.TrimSpace(readText(t, expected)); !regexp.MustCompile("(?i)" + pattern).MatchString(cause) {
				t.Errorf("%q does not match %q", cause, pattern)
			}
		})
		numCases++
	}
	return numCases
}

func flagsOf(t *testing.T, stem string) []string {
	if _, err := os.Stat(stem + ".flags"); err != nil {
		return nil
	}
	return linesOf(readText(t, stem+".flags"))
}

func linesOf(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// readText returns the content of a file, which it unpacks if its name ends in .gz.
func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if filepath.Ext(path) == ".gz" {
		unpacked, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		if data, err = io.ReadAll(unpacked); err != nil {
			t.Fatal(err)
		}
	}
	return string(data)
}

func compareRows(t *testing.T, gotText, wantText string) {
	t.Helper()
	got, want := linesOf(gotText), linesOf(wantText)
	for i := range min(len(got), len(want)) {
		if !sameRow(got[i], want[i]) {
			t.Fatalf("row %d:\n got %.1000s\nwant %.1000s", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

// sameRow compares numbers by value, but minds the sign of zero and the order of keys.
func sameRow(a, b string) bool {
	return a == b || json.Valid([]byte(a)) && slices.Equal(tokens(a), tokens(b))
}

func tokens(text string) (all []json.Token) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return append(all, err)
		}
		if number, ok := token.(json.Number); ok {
			digits, negative := strings.CutPrefix(string(number), "-")
			magnitude, _ := new(big.Rat).SetString(digits)
			token = exactNumber{negative, magnitude.String()}
		}
		all = append(all, token)
	}
}

type exactNumber struct {
	negative  bool
	magnitude string
}

func TestSameRow(t *testing.T) {
	if !sameRow(`{"a":[1e+16,-0,"\u00e9"]}`, `{"a": [10000000000000000.0, -0.0, "é"]}`) {
		t.Error("equal rows differ")
	}
	for _, pair := range [][2]string{
		{`[0]`, `[-0]`}, {`[1]`, `["1"]`}, {`[9007199254740993]`, `[9007199254740992]`},
		{`{"a":1,"b":2}`, `{"b":2,"a":1}`}, {`[1]`, `[1,2]`}, {`[1] x`, `[1]`},
	} {
		if sameRow(pair[0], pair[1]) {
			t.Errorf("%s equals %s", pair[0], pair[1])
		}
	}
}
