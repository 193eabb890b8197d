// Package bench times whole files through the public API:
//
//	go test -bench . ./bench
//
// It builds its own files, or takes every *.parquet in the folder that
// PARQVEC_BENCH_DIR names. MB/s counts the uncompressed bytes of the column
// chunks, so that it compares across codecs.
package bench

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/reader"
)

const folderVariable = "PARQVEC_BENCH_DIR"

// BenchmarkScan opens a file, decodes all its values and closes it.
func BenchmarkScan(b *testing.B) {
	if folder := os.Getenv(folderVariable); folder != "" {
		benchmarkFolder(b, folder)
		return
	}
	folder := b.TempDir()
	for _, f := range files {
		b.Run("file="+f.name, func(b *testing.B) {
			// With -count, the file is there from the round before.
			path := filepath.Join(folder, f.name+".parquet")
			if _, err := os.Stat(path); err != nil {
				f.write(b, path, f.numRows)
			}
			benchmarkFile(b, path, int64(f.numRows))
		})
	}
}

func benchmarkFolder(b *testing.B, folder string) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		b.Fatal(err)
	}
	found := false
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".parquet"); ok && !entry.IsDir() {
			found = true
			b.Run("file="+name, func(b *testing.B) {
				path := filepath.Join(folder, entry.Name())
				numRows, _ := sizeOf(b, path)
				benchmarkFile(b, path, numRows)
			})
		}
	}
	if !found {
		b.Fatalf("%s is %s, which holds no *.parquet", folderVariable, folder)
	}
}

func benchmarkFile(b *testing.B, path string, numRows int64) {
	_, numBytes := sizeOf(b, path)
	scan(b, path, numRows) // fills the page cache and the pools
	b.SetBytes(numBytes)
	b.ReportAllocs()
	for b.Loop() {
		scan(b, path, numRows)
	}
	b.ReportMetric(float64(numRows)*float64(b.N)/b.Elapsed().Seconds(), "rows/s")
}

func scan(t testing.TB, path string, wantRows int64) {
	f := open(t, path)
	defer f.Close()
	var numRows int64
	for batch, err := range f.Batches(t.Context(), reader.Options{}) {
		if err != nil {
			t.Fatal(err)
		}
		numRows += int64(batch.NumRows())
	}
	if numRows != wantRows {
		t.Fatalf("%s: got %d rows, want %d", path, numRows, wantRows)
	}
}

// sizeOf returns the rows and the uncompressed bytes that a file's footer states.
func sizeOf(t testing.TB, path string) (numRows, numBytes int64) {
	f := open(t, path)
	defer f.Close()
	for i := range f.NumRowGroups() {
		group, err := f.RowGroup(i)
		if err != nil {
			t.Fatal(err)
		}
		for _, chunk := range group.Columns {
			numBytes += chunk.UncompressedSize
		}
	}
	return f.NumRows(), numBytes
}

func open(t testing.TB, path string) *reader.File {
	f, err := reader.OpenFile(path, reader.OpenOptions{Decryption: decryption})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// TestFilesScan keeps the benchmarks working, on a few rows of each file.
func TestFilesScan(t *testing.T) {
	const numRows = 100
	for _, f := range files {
		path := filepath.Join(t.TempDir(), f.name+".parquet")
		f.write(t, path, numRows)
		scan(t, path, numRows)
	}
}
