package storage

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/parqvec/parqvec/internal/fetch"
	"github.com/parqvec/parqvec/reader"
)

// FromFS returns the files of fsys, with URIs like fs:/data/sales. Its root is
// both "." and "/". A file that is no [io.ReaderAt], such as one in a zip
// archive, is read into memory when it is opened.
func FromFS(fsys fs.FS) FS { return adapter{fsys} }

type adapter struct{ fsys fs.FS }

// unrooted returns the one spelling of a path that an fs.FS accepts.
func unrooted(name string) string { return path.Join(".", name) }

func (a adapter) Stat(ctx context.Context, name string) (Entry, error) {
	if err := ctx.Err(); err != nil {
		return Entry{}, err
	}
	return entryOf(fs.Stat(a.fsys, unrooted(name)))
}

func (a adapter) List(ctx context.Context, dir string) ([]Entry, error) {
	children, err := fs.ReadDir(a.fsys, unrooted(dir))
	if err != nil {
		return nil, err
	}
	return describe(ctx, children, func(name string) (Entry, error) { return a.Stat(ctx, path.Join(dir, name)) })
}

func (a adapter) Open(ctx context.Context, name, _ string) (reader.Source, error) {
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
	if r, ok := file.(io.ReaderAt); ok {
		return openFile{fetch.ReaderAt{R: r, Size: entry.Size}, file}, nil
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return fetch.ReaderAt{R: bytes.NewReader(data), Size: int64(len(data))}, nil
}

// An openFile is no fetch.LocalFile, because nothing is known of what its reads cost.
type openFile struct {
	fetch.ReaderAt
	io.Closer
}

func (adapter) URI(name string) string { return uriOf("fs", path.Join("/", name)) }
