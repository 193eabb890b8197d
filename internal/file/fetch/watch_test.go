package fetch_test

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/parqvec/parqvec/internal/file/fetch"
)

// openBoth returns a file of 1 MiB, as it is and watched.
func openBoth(t testing.TB) (plain, watched io.ReaderAt) {
	path := filepath.Join(t.TempDir(), "f")
	if err := os.WriteFile(path, make([]byte, 1<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	source, err := fetch.Watch(file, "")
	if err != nil {
		t.Fatal(err)
	}
	return file, source.R
}

func TestWatchingAllocatesNothing(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("this system has only Stat")
	}
	_, watched := openBoth(t)
	page := make([]byte, 4096)
	read := func() {
		if _, err := watched.ReadAt(page, 0); err != nil {
			t.Fatal(err)
		}
	}
	if n := testing.AllocsPerRun(100, read); n > 0 {
		t.Errorf("a read allocates %v times", n)
	}
}

// BenchmarkWatch reads the least that a scan reads of a large local chunk at a time.
func BenchmarkWatch(b *testing.B) {
	plain, watched := openBoth(b)
	page := make([]byte, 32<<10)
	for name, file := range map[string]io.ReaderAt{"plain": plain, "watched": watched} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(page)))
			for b.Loop() {
				if _, err := file.ReadAt(page, 0); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
