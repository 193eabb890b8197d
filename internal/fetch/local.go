package fetch

import (
	"fmt"
	"io"
	"os"
)

// A LocalFile is a source whose reads are cheap enough to make one for each page.
type LocalFile struct {
	ReaderAt
	io.Closer
}

// OpenLocal opens a regular file.
func OpenLocal(path string) (LocalFile, error) {
	// Opening a named pipe would block, so look first.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		what := "is not a regular file, and Parquet is read from its end"
		if info.IsDir() {
			what = "is a directory, not a Parquet file"
		}
		return LocalFile{}, fmt.Errorf("%s %s", path, what)
	}
	file, err := os.Open(path)
	if err != nil {
		return LocalFile{}, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return LocalFile{}, err
	}
	return LocalFile{ReaderAt{R: file, Size: info.Size()}, file}, nil
}
