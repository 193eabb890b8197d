package reader_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

const versionRows = 100_000

// versionOfFile returns a file of the same size for each value, which all its rows hold.
func versionOfFile(value int64) []byte {
	rows := makeRows(versionRows, func(int) []any { return []any{value} })
	return testfile.Write(schemaOf(field("n", int64Type)), rows, testfile.Options{RowGroupRows: 25_000, Default: testfile.ColumnOptions{PageValues: 5000}})
}

func TestLocalFileGivesOneVersion(t *testing.T) {
	old, other := versionOfFile(1), versionOfFile(2)
	write := func(data []byte) func(string) error {
		return func(path string) error { return os.WriteFile(path, data, 0o600) }
	}
	for name, c := range map[string]struct {
		change func(path string) error
		want   error
	}{
		"rewritten": {write(other), reader.ErrChanged},
		"longer":    {write(append(other[:4:4], other...)), reader.ErrChanged},
		"emptied":   {write(nil), reader.ErrChanged},
		"patched": {func(path string) error {
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			if err == nil {
				_, err = file.WriteAt(other[:len(other)/2], 0)
			}
			return errors.Join(err, file.Close())
		}, reader.ErrChanged},
		"rewritten with its old time": {func(path string) error {
			info, err := os.Stat(path)
			if err != nil {
				return err
			}
			return errors.Join(write(other)(path), os.Chtimes(path, time.Time{}, info.ModTime()))
		}, reader.ErrChanged},
		"renamed over": {func(path string) error { return errors.Join(write(other)(path+".new"), os.Rename(path+".new", path)) }, nil},
		"renamed":      {func(path string) error { return os.Rename(path, path+".old") }, nil},
		"deleted":      {os.Remove, nil},
		"chmod":        {func(path string) error { return os.Chmod(path, 0o400) }, nil},
		"linked":       {func(path string) error { return os.Link(path, path+".link") }, nil},
	} {
		for opener, open := range map[string]func(*testing.T, string) (*reader.File, error){
			"Open": func(_ *testing.T, path string) (*reader.File, error) { return reader.Open(path) },
			"New": func(t *testing.T, path string) (*reader.File, error) {
				file, err := os.Open(path)
				if err != nil {
					return nil, err
				}
				t.Cleanup(func() { file.Close() })
				return reader.New(file, int64(len(old)))
			},
		} {
			for _, afterBatches := range []int{0, 1} {
				t.Run(name+"/"+opener, func(t *testing.T) {
					path := filepath.Join(t.TempDir(), "f.parquet")
					if err := write(old)(path); err != nil {
						t.Fatal(err)
					}
					f, err := open(t, path)
					if err != nil {
						t.Fatal(err)
					}
					defer f.Close()
					numRows, err := countOnes(t, f, afterBatches, func() error { return c.change(path) })
					if !errors.Is(err, c.want) || errors.Is(err, reader.ErrCorrupt) || err == nil && numRows != versionRows {
						t.Errorf("changed after %d batches: got %d rows and %v", afterBatches, numRows, err)
					}
				})
			}
		}
	}
}

// countOnes scans f, calls change after so many batches, and fails the test at any value but 1.
func countOnes(t *testing.T, f *reader.File, afterBatches int, change func() error) (numRows int, err error) {
	t.Helper()
	step := func() {
		afterBatches--
		if afterBatches != -1 {
			return
		}
		if err := change(); err != nil {
			t.Fatal(err)
		}
	}
	step()
	for batch, err := range f.Batches(t.Context(), reader.Options{}) {
		if err != nil {
			return numRows, err
		}
		values, _ := vector.Values[int64](batch.Column(0))
		for _, value := range values {
			numRows++
			if value != 1 {
				t.Fatalf("row %d is %d", numRows, value)
			}
		}
		step()
	}
	return numRows, nil
}
