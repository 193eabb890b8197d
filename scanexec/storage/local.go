package storage

import (
	"context"
	"os"
	"path"
	"path/filepath"

	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/reader"
)

// Local returns the machine's own files, with URIs like file:/data/sales.
// Relative paths start at the working directory. It follows symbolic links, and
// lists a dangling one as a file that cannot be opened.
//
// A file's version is its size and modification time, which also hold on other machines that mount the file. On the
// machine that listed it, the inode is compared too.
func Local() FS { return local{} }

type local struct{}

func (local) Stat(ctx context.Context, name string) (Entry, error) {
	if err := ctx.Err(); err != nil {
		return Entry{}, err
	}
	info, err := os.Stat(name)
	return entryOf(info, err, fetch.LocalVersion)
}

func (l local) List(ctx context.Context, dir string) ([]Entry, error) {
	children, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	return describe(ctx, children, fetch.LocalVersion, func(name string) (Entry, error) { return l.Stat(ctx, path.Join(dir, name)) })
}

func (local) Open(ctx context.Context, name, version string) (reader.Source, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file, err := fetch.OpenLocalVersion(name, version)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (local) URI(name string) string {
	// This fails only without a working directory, and then no relative path exists.
	if absolute, err := filepath.Abs(name); err == nil {
		name = absolute
	}
	return uriOf("file", path.Join("/", filepath.ToSlash(name)))
}
