// Package release holds the project to its promises. Its tests compare the API, the
// stored formats, the order of imports and the manual with what is on record.
package release

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what is new to the records in api/")

// Keep fails the test unless today's features are those on record at path. The flag
// -update adds features to the record, but takes none away: that would break users.
func Keep(t *testing.T, path string, today []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(c rune) bool { return c == '\n' || c == '\r' })
	for _, feature := range recorded {
		if !slices.Contains(today, feature) {
			t.Errorf("released, but gone or changed: %s", feature)
		}
	}
	for _, feature := range today {
		if !slices.Contains(recorded, feature) && !*update {
			t.Errorf("new, so record it with -update if it can be kept for good: %s", feature)
		}
	}
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(append(recorded, today...))))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
