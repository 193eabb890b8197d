// Package release checks compatibility with earlier releases. Its tests compare the API, the stored
// formats and the manual with recorded copies.
package release

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the records in api/")

// Keep fails the test unless the features in today match those recorded at path. The flag -update rewrites
// the record, so that a review sees each change as a line of its diff.
func Keep(t *testing.T, path string, today []string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(slices.Sorted(slices.Values(today)), "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '\r' })
	for _, feature := range recorded {
		if !slices.Contains(today, feature) {
			t.Errorf("gone or changed, so give the upgrade step in CHANGELOG.md and run with -update: %s", feature)
		}
	}
	for _, feature := range today {
		if !slices.Contains(recorded, feature) {
			t.Errorf("new, so record it with -update if users need it: %s", feature)
		}
	}
}
