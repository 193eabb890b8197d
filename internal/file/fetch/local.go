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
	isListed bool // it was opened at a version from a listing
}

// OpenLocal opens a regular file as it is now. See [Watch].
func OpenLocal(path string) (LocalFile, error) { return OpenLocalVersion(path, "") }

// OpenLocalVersion opens a regular file, whose reads fail unless it has that [LocalVersion].
func OpenLocalVersion(path, version string) (LocalFile, error) {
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
	source, err := Watch(file, version)
	if err != nil {
		file.Close()
		return LocalFile{}, err
	}
	return LocalFile{source, file, version != ""}, nil
}

// A Fingerprint tells a file from a rewrite of the same size whose modification time was set back, as cp -p does.
type Fingerprint struct {
	statusChanged int64
	tail          *checksum
}

// Fingerprint returns that of a file whose footer has been read.
func (f LocalFile) Fingerprint() Fingerprint {
	if w, ok := f.R.(*watchedFile); ok {
		return Fingerprint{w.statusChanged.Load(), w.tail.Load()}
	}
	return Fingerprint{}
}

// CheckVersion fails unless the file has the version that it was opened for, and the footer that it had before.
func (f LocalFile) CheckVersion(before Fingerprint) error {
	w, ok := f.R.(*watchedFile)
	if !ok {
		return nil
	}
	w.tail.Store(before.tail)
	if w.changed.Load() || w.statusChanged.Load() != before.statusChanged && !w.hasSameTail() {
		return errChanged
	}
	return nil
}
