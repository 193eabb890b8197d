package reader

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/parqvec/parqvec/internal/fetch"
)

// A Source supplies the bytes of one file, which must not change. Goroutines
// may call it at the same time. If it is also an io.Closer, [File.Close] closes it.
type Source interface {
	// ReadTail fills p with the end of the file, or the start of p with the
	// whole file if that is shorter. It returns the number of bytes read and
	// the size of the file, so that an object store needs one request for both.
	ReadTail(ctx context.Context, p []byte) (n int, size int64, err error)

	// ReadAt fills p from offset, as an io.ReaderAt does.
	ReadAt(ctx context.Context, p []byte, offset int64) (n int, err error)
}

// A localFile is a source whose reads are cheap enough to make one for each page.
type localFile struct {
	fetch.ReaderAt
	io.Closer
}

func openLocal(path string) (localFile, error) {
	// Opening a named pipe would block, so look first.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		what := "is not a regular file, and Parquet is read from its end"
		if info.IsDir() {
			what = "is a directory, not a Parquet file"
		}
		return localFile{}, fmt.Errorf("%s %s", path, what)
	}
	file, err := os.Open(path)
	if err != nil {
		return localFile{}, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return localFile{}, err
	}
	return localFile{fetch.ReaderAt{R: file, Size: info.Size()}, file}, nil
}
