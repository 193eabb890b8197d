package scanexec_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/conformance"
	"github.com/parqvec/parqvec/scanexec"
)

var (
	sparkOutput = regexp.MustCompile(`(?s)^# schema\n(.*?\n)\n(?:# (SELECT [^\n]*)\n.*?(FileScan [^\n]*).*?returns\n(\d+)\n\n)?# show[^\n]*\n(.*)$`)
	location    = regexp.MustCompile(`Location: .*?, PartitionFilters`)
)

// TestAgainstSpark compares with what Spark printed for the conformance files.
func TestAgainstSpark(t *testing.T) {
	goldens := must(filepath.Glob(filepath.Join(conformance.Folder(t, "datasets"), "*.spark.txt")))
	if len(goldens) == 0 {
		t.Fatal("no output of Spark")
	}
	for _, golden := range goldens {
		t.Run(filepath.Base(golden), func(t *testing.T) {
			m := sparkOutput.FindStringSubmatch(string(must(os.ReadFile(golden))))
			schema, query, scan, count, table := m[1], m[2], m[3], m[4], m[5]
			name, opts := strings.TrimSuffix(golden, ".spark.txt"), scanexec.LoadOptions{}
			if _, err := os.Stat(name + ".flags"); err == nil {
				opts.Options = options{"mergeSchema": "true"}
			}
			s := scanexec.NewSession()
			frame := must(s.CreateTable(t.Context(), "t", opts, strings.TrimSuffix(name, ".unmerged")))
			var shown strings.Builder
			if err := frame.Show(t.Context(), &shown, 20, 20); err != nil || frame.SchemaTree() != schema || strings.TrimSpace(shown.String()) != strings.TrimSpace(table) {
				t.Errorf("got %v,\n%s%s", err, frame.SchemaTree(), &shown)
			}
			if query == "" {
				return
			}
			frame = must(s.SQL(query))
			if got := must(frame.Count(t.Context())); got != must(strconv.ParseInt(count, 10, 64)) {
				t.Errorf("%s gives %d rows, want %s", query, got, count)
			}
			plain := func(text string) string { return location.ReplaceAllString(columnIDs.ReplaceAllString(text, "#"), "") }
			if got := plain(strings.Replace(must(frame.Explain(t.Context())), "default.t", "", 1)); !strings.Contains(got, plain(scan)) {
				t.Errorf("got\n%s\nwant\n%s", got, plain(scan))
			}
		})
	}
}
