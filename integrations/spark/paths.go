package spark

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/parqvec/parqvec/integrations/azure"
	"github.com/parqvec/parqvec/integrations/gcs"
	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/file/cloud"
	"github.com/parqvec/parqvec/scanexec/storage"
)

func storageOf(ctx context.Context, path string) (storage.FS, error) {
	switch cloud.StoreOf(path) {
	case cloud.S3:
		return s3.New(ctx, s3.Options{})
	case cloud.GCS:
		return gcs.New(ctx, gcs.Options{})
	case cloud.Azure:
		return azure.New(ctx, azure.Options{})
	default:
		return storage.Local(), nil
	}
}

// resolvePaths makes local paths absolute, since an executor has another working directory.
func (r *request) resolvePaths() (paths []string, err error) {
	if len(r.Paths) == 0 {
		return nil, errors.New("no path was given")
	}
	for _, path := range r.Paths {
		if cloud.StoreOf(path) != cloud.StoreOf(r.Paths[0]) {
			return nil, errors.New("the paths must be all local, or all in one kind of object store")
		}
		if path, err = resolve(path); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	for key, path := range r.Options {
		if strings.EqualFold(key, "basePath") {
			r.Options[key], err = resolve(path)
		}
	}
	return paths, err
}

func resolve(path string) (string, error) {
	if cloud.StoreOf(path) != "" {
		return path, nil
	}
	if strings.HasPrefix(path, "file:///") || strings.HasPrefix(path, "file:/") && !strings.HasPrefix(path, "file://") {
		path = strings.TrimPrefix(path, "file:") // as in Hadoop, the rest has no escapes
	} else if scheme, _, isURL := strings.Cut(path, "://"); isURL {
		return "", fmt.Errorf("the scheme %q is unsupported: a worker reads S3, Google Cloud Storage, Azure, or paths that all executors see", scheme)
	}
	return filepath.Abs(path)
}
