package rowconv_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/conformance"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
)

// TestSparkFiles compares with the rows and hashes that Spark made of the same files.
func TestSparkFiles(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(conformance.Folder(t, "unsaferow"), "*.parquet")))
	if len(paths) == 0 {
		t.Fatal("no Parquet files")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(path, ".parquet")
		t.Run(filepath.Base(name), func(t *testing.T) {
			f := must(reader.Open(path))
			defer f.Close()
			want := must(os.ReadFile(name + ".unsaferow"))
			for _, opts := range []reader.Options{{}, {KeepDictionaries: true, BatchSize: 77}} {
				rows, values := convertFile(t, f, opts)
				if !bytes.Equal(streamOf(t, rows), want) {
					t.Fatalf("%+v: the bytes are not Spark's", opts)
				}
				var hashes strings.Builder
				for _, row := range rows {
					fmt.Fprintln(&hashes, row.Hash())
				}
				if hashes.String() != string(must(os.ReadFile(name+".hash"))) {
					t.Error("the hashes are not Spark's")
				}
				back := must(readAll(must(rowconv.NewReader(bytes.NewReader(want), f.Schema()))))
				if diff := testfile.Diff(values, valuesOf(batchOf(t, f.Schema(), back))); diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}
