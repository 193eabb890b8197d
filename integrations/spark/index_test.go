package spark

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// The expected answers are Spark's, and cluster_test.py compares such layouts with Spark itself.
func TestTheFootersThatGiveTheSchema(t *testing.T) {
	for _, c := range []struct{ names, merge, want string }{ // a file's name is that of its one column
		{"b c", "false", "b: int64"},
		{"b c", "true", "b: int64\nc: int64"},
		{"b _metadata", "false", "_metadata: int64"},
		{"b _metadata _common_metadata", "false", "_common_metadata: int64"},
		{"b _metadata", "true", "b: int64\n_metadata: int64"},
	} {
		files := fstest.MapFS{"t/a": {}}
		for name := range strings.FieldsSeq(c.names) {
			files["t/"+name] = &fstest.MapFile{Data: testfile.Write(schemaOf(name, vector.KindInt64), nil, testfile.Options{})}
		}
		answer, err := describe(t, Worker{}, object{"paths": []string{onDisk(t, files)}, "options": object{"mergeschema": c.merge}})
		check(t, err)
		if got := answer.Schema.String(); got != c.want {
			t.Errorf("%s, merged %s: got %s, want %s", c.names, c.merge, got, c.want)
		}
	}
}

func TestAPathThatIsNotUTF8(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "\xff.parquet"), nil, 0o644); err != nil {
		t.Skip(err)
	}
	_, err := describe(t, Worker{}, object{"paths": []string{root}})
	wantError(t, err, "is not UTF-8")
}
