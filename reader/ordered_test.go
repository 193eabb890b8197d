package reader_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
)

func TestOrderedWorkersShareNoRegularPage(t *testing.T) {
	const numRows, pageRows = 10_000, 130
	layout := testfile.Options{RowGroupRows: 4000, Default: testfile.ColumnOptions{PageValues: pageRows}}
	path := filepath.Join(t.TempDir(), "regular.parquet")
	if err := os.WriteFile(path, countingFile(numRows, inflated(layout, 1<<14)), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := reader.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	want := makeRows(numRows, func(i int) []any { return []any{int64(i)} })
	for _, offset := range []int64{0, 77, 4500} {
		_, alone, err := scanRows(f, reader.Options{Threads: 1, Offset: offset})
		if err != nil {
			t.Fatal(err)
		}
		got, stats, err := scanRows(f, reader.Options{Threads: 3, Offset: offset, BatchSize: 100})
		if diff := testfile.Diff(want[offset:], got); err != nil || diff != "" {
			t.Fatalf("offset %d: %v %s", offset, err, diff)
		}
		if stats.PagesRead != alone.PagesRead {
			t.Errorf("offset %d: three threads read %d pages, and one read %d", offset, stats.PagesRead, alone.PagesRead)
		}
	}
}
