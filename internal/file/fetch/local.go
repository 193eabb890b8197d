package fetch

import (
	"fmt"
	"io"
	"io/fs"
	"os"
)

// A LocalFile is a source whose reads are cheap enough to make one for each page.
type LocalFile struct {
	ReaderAt
	io.Closer
	isListed bool // it was opened at a version from a listing
	path     string
	info     fs.FileInfo // when it was opened
}

// OpenLocal opens a regular file as it is now. See [Watch].
func OpenLocal(path string) (LocalFile, error) { return OpenLocalVersion(path, "") }

// OpenLocalVersion opens a regular file, whose reads fail unless it has that [LocalVersion].
func OpenLocalVersion(path, version string) (LocalFile, error) {
	file, err := openWithoutBlocking(path)
	if err != nil {
		return LocalFile{}, err
	}
	info, err := file.Stat()
	if err == nil {
		err = checkRegular(path, info)
	}
	var source ReaderAt
	if err == nil {
		source, err = watch(file, info, version)
	}
	if err != nil {
		file.Close()
		return LocalFile{}, err
	}
	return LocalFile{source, file, version != "", path, info}, nil
}

func checkRegular(path string, info fs.FileInfo) error {
	switch {
	case info.IsDir():
		return fmt.Errorf("%s is a directory, not a Parquet file", path)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file, and Parquet is read from its end", path)
	default:
		return nil
	}
}

// A Fingerprint tells a file from a rewrite of the same size whose modification time was set back, as cp -p does.
type Fingerprint struct {
	statusChanged int64
	tail          *checksum
	path          string
	info          fs.FileInfo
}

// Fingerprint returns that of a file whose footer has been read.
func (f LocalFile) Fingerprint() Fingerprint {
	if w, ok := f.R.(*watchedFile); ok {
		return Fingerprint{w.statusChanged.Load(), w.tail.Load(), f.path, f.info}
	}
	return Fingerprint{}
}

// IsCurrent reports whether the file is certainly unchanged, without opening it.
func (p Fingerprint) IsCurrent() bool {
	if p.info == nil {
		return false
	}
	now, err := os.Stat(p.path)
	return err == nil && os.SameFile(now, p.info) && now.Size() == p.info.Size() &&
		now.ModTime().Equal(p.info.ModTime()) && statusChangedOf(now) == p.statusChanged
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
