package spark

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/scanexec/storage"
)

func storageOf(ctx context.Context, path string) (storage.FS, error) {
	if remote.IsS3(path) {
		return s3.New(ctx, s3.Options{})
	}
	return storage.Local(), nil
}

// resolvePaths makes local paths absolute, since an executor has another working directory.
func (r *request) resolvePaths() (paths []string, err error) {
	if len(r.Paths) == 0 {
		return nil, errors.New("no path was given")
	}
	for _, path := range r.Paths {
		if remote.IsS3(path) != remote.IsS3(r.Paths[0]) {
			return nil, errors.New("the paths must be all local or all S3")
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
	if remote.IsS3(path) {
		return path, nil
	}
	if strings.HasPrefix(path, "file:///") || strings.HasPrefix(path, "file:/") && !strings.HasPrefix(path, "file://") {
		path = strings.TrimPrefix(path, "file:") // as in Hadoop, the rest has no escapes
	} else if scheme, _, isURL := strings.Cut(path, "://"); isURL {
		return "", fmt.Errorf("the scheme %q is unsupported: a worker reads S3, or paths that all executors see", scheme)
	}
	return filepath.Abs(path)
}
