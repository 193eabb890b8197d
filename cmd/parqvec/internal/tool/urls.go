package tool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/integrations/http"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/cloud"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/internal/table/iceberg"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A storageKind says where a path's file is stored.
type storageKind uint8

const (
	onDisk storageKind = iota
	inAStore
	onTheWeb
	onStdin
)

func storageKindOf(path string) storageKind {
	switch lower := strings.ToLower(path); {
	case path == StdinPath:
		return onStdin
	case cloud.StoreOf(path) != "":
		return inAStore
	case strings.HasPrefix(lower, "http://") || strings.HasPrefix(lower, "https://"):
		return onTheWeb
	default:
		return onDisk
	}
}

// IsOnTheWeb reports whether any of the paths is an HTTP URL.
func (in Input) IsOnTheWeb() bool {
	return slices.ContainsFunc(in.Paths, func(path string) bool { return storageKindOf(path) == onTheWeb })
}

// storageOf returns the file system of the paths, and their names in it, which hold no secret.
func (in Input) storageOf(paths ...string) (storage.FS, []string, error) {
	if in.FS != nil {
		return in.FS, paths, nil
	}
	for _, path := range paths {
		if storageKindOf(path) == inAStore && shown(path) != path { // an error of the library's would repeat it
			return nil, nil, fmt.Errorf("%s: credentials have no place in a path: set them in the environment", shown(path))
		}
		if storageKindOf(path) != storageKindOf(paths[0]) || cloud.StoreOf(path) != cloud.StoreOf(paths[0]) {
			return nil, nil, fmt.Errorf("%s and %s cannot be read as one: paths must be all local, all HTTP or all in one cloud", shown(paths[0]), shown(path))
		}
	}
	switch storageKindOf(paths[0]) {
	case inAStore:
		files, err := in.stores[cloud.StoreOf(paths[0])]()
		return files, paths, err
	case onTheWeb:
		return newWebFiles(paths, http.Options{Header: in.Header})
	case onStdin:
		return storage.FromFS(in.stdin), paths, nil
	default:
		return storage.Local(), paths, nil
	}
}

// isFile reports whether path is a single Parquet file. A malformed URL counts as one, so that opening it
// reports the cause. A path whose listing failed does not, as opening it would report that it is missing.
func (in Input) isFile(ctx context.Context, path string) bool {
	if iceberg.IsMetadataFile(path) {
		return false
	}
	switch storageKindOf(path) {
	case inAStore:
		files, _, err := in.storageOf(path)
		if err != nil {
			return true
		}
		entry, err := files.Stat(ctx, path)
		return !entry.IsDir && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errs.ErrTransfer)
	case onTheWeb, onStdin:
		return true
	default:
		info, err := os.Stat(path)
		return err == nil && !info.IsDir()
	}
}

// urlCredentials matches a password, and a query with a signature. Any other question mark is a glob's.
var urlCredentials = regexp.MustCompile(`(://)[^/]*:.*@|\?(?i:(?:.*&)?(?:sig|[\w-]*signature))=.*`)

// shown returns a path without a URL's password and signature.
func shown(path string) string {
	switch storageKindOf(path) {
	case inAStore:
		return urlCredentials.ReplaceAllString(path, "$1")
	case onTheWeb:
		source, err := http.NewSource(path, http.Options{})
		if err != nil {
			return "a malformed URL"
		}
		return source.Name()
	case onStdin:
		return "standard input"
	default:
		return path
	}
}

// webFiles is a storage.FS of some URLs, so that they can be read as one
// dataset. Its keys are cleaned paths, as a dataset's are.
type webFiles map[string]*http.Source

func newWebFiles(urls []string, opts http.Options) (_ storage.FS, names []string, err error) {
	files := webFiles{}
	for i, url := range urls {
		source, err := http.NewSource(url, opts)
		if err != nil {
			return nil, nil, err
		}
		name := source.Name()
		if files[path.Clean(name)] != nil { // only their queries differ
			name += fmt.Sprint("#", i+1)
		}
		files[path.Clean(name)], names = source, append(names, name)
	}
	return files, names, nil
}

func (w webFiles) Open(_ context.Context, name, _ string) (reader.Source, error) {
	if source, ok := w[path.Clean(name)]; ok {
		return source, nil // a Source keeps reading the version that it first saw
	}
	return nil, fs.ErrNotExist
}

func (w webFiles) Stat(ctx context.Context, name string) (entry storage.Entry, err error) {
	source, err := w.Open(ctx, name, "")
	if err == nil {
		_, entry.Size, err = source.ReadTail(ctx, make([]byte, 1))
	}
	if err != nil {
		return entry, fmt.Errorf("%s: %w", name, err)
	}
	entry.Name = path.Base(name)
	return entry, nil
}

func (webFiles) List(_ context.Context, dir string) ([]storage.Entry, error) {
	return nil, fmt.Errorf("%s: HTTP has no listings", dir)
}

func (webFiles) URI(name string) string { return name }

func (webFiles) ParallelReads() int { return remote.ParallelReads }
