package storage

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/reader"
)

// FromFS returns the files of fsys, with URIs like fs:/data/sales. Its root is
// both "." and "/". A file that is not an [io.ReaderAt], such as one in a zip
// archive, is read into memory when it is opened.
//
// A file's version is its size and modification time. An open file checks them with Stat after each read.
func FromFS(fsys fs.FS) FS { return adapter{fsys} }

type adapter struct{ fsys fs.FS }

// unrooted returns the one spelling of a path that an fs.FS accepts.
func unrooted(name string) string { return path.Join(".", name) }

func (a adapter) Stat(ctx context.Context, name string) (Entry, error) {
	if err := ctx.Err(); err != nil {
		return Entry{}, err
	}
	info, err := fs.Stat(a.fsys, unrooted(name))
	return entryOf(info, err, fetch.Version)
}

func (a adapter) List(ctx context.Context, dir string) ([]Entry, error) {
	children, err := fs.ReadDir(a.fsys, unrooted(dir))
	if err != nil {
		return nil, err
	}
	return describe(ctx, children, fetch.Version, func(name string) (Entry, error) { return a.Stat(ctx, path.Join(dir, name)) })
}

func (a adapter) Open(ctx context.Context, name, version string) (reader.Source, error) {
	entry, err := a.Stat(ctx, name)
	if err != nil {
		return nil, err
	}
	if entry.IsDir {
		return nil, fmt.Errorf("%s is a directory", name)
	}
	file, err := a.fsys.Open(unrooted(name))
	if err != nil {
		return nil, err
	}
	r, ok := file.(fetch.StatReaderAt)
	if !ok {
		defer file.Close()
		return readWhole(file, name, version)
	}
	source, err := fetch.Watch(r, version)
	if err != nil {
		file.Close()
		return nil, err
	}
	return openFile{source, file}, nil
}

// readWhole reads a file into memory. It fails unless the file still has the given version afterwards.
func readWhole(file fs.File, name, version string) (reader.Source, error) {
	before, err := file.Stat()
	if err != nil {
		return nil, err
	}
	version = cmp.Or(version, fetch.Version(before))
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	after, err := file.Stat()
	if err != nil {
		return nil, err
	}
	source, err := fetch.Watch(copiedFile{bytes.NewReader(data), after}, version)
	source.Size = int64(len(data))
	return source, err
}

// A copiedFile is a file's bytes in memory, with its FileInfo from just after they were read.
type copiedFile struct {
	io.ReaderAt
	info fs.FileInfo
}

func (f copiedFile) Stat() (fs.FileInfo, error) { return f.info, nil }

// An openFile does not implement fetch.LocalFile, because the cost of its reads is unknown.
type openFile struct {
	fetch.ReaderAt
	io.Closer
}

func (adapter) URI(name string) string { return uriOf("fs", path.Join("/", name)) }
