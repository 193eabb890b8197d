package iceberg

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/cloud"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// connectors use the catalog's endpoint only with the catalog's credentials. The user's own go where the user's settings say.
var connectors = map[cloud.Store]func(context.Context, *vended) (storage.FS, error){
	cloud.S3: connectS3, cloud.GCS: connectGCS, cloud.Azure: connectAzure,
}

// storageOf returns the file system of a table that has a file at path.
func storageOf(ctx context.Context, path string, t *loadedTable, reload loader) (storage.FS, error) {
	if strings.HasPrefix(path, "/") {
		return storage.Local(), nil
	}
	kind := cloud.StoreOf(path)
	if kind == "" {
		return nil, errs.Unsupported("its files are at %s, and only S3, Google Cloud Storage, Azure and the local disk are supported", path)
	}
	var prefixes []string
	for _, c := range t.Credentials {
		if scheme, _, _ := strings.Cut(c.Prefix, ":"); cloud.StoreOfScheme(scheme) == kind {
			prefixes = append(prefixes, c.Prefix)
		}
	}
	prefixes = append(prefixes, "")
	slices.SortStableFunc(prefixes, func(a, b string) int { return cmp.Compare(len(withoutScheme(b)), len(withoutScheme(a))) })
	var stores byPrefix
	for _, prefix := range prefixes {
		files, err := connectors[kind](ctx, &vended{first: t.settingsFor(prefix), prefix: prefix, tablePath: path, reload: reload})
		if err != nil {
			return nil, err
		}
		stores = append(stores, store{withoutScheme(prefix), files})
	}
	return stores, nil
}

// byPrefix reads each path from the first store whose prefix it has. The last prefix is "".
type byPrefix []store

type store struct {
	prefix string
	storage.FS
}

// withoutScheme makes s3, s3a and the bare prefix s3 alike.
func withoutScheme(path string) string {
	_, rest, _ := strings.Cut(path, "://")
	return rest
}

func (b byPrefix) of(path string) store {
	return b[slices.IndexFunc(b, func(s store) bool { return strings.HasPrefix(withoutScheme(path), s.prefix) })]
}

func (b byPrefix) Stat(ctx context.Context, path string) (storage.Entry, error) {
	return b.of(path).Stat(ctx, path)
}

func (b byPrefix) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	return b.of(dir+"/").List(ctx, dir)
}

func (b byPrefix) Open(ctx context.Context, path, version string) (reader.Source, error) {
	return b.of(path).Open(ctx, path, version)
}

func (b byPrefix) URI(path string) string { return b.of(path).URI(path) }

func (byPrefix) ParallelReads() int { return remote.ParallelReads }
