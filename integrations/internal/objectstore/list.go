package objectstore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// Stat is as in storage.FS. A directory is a bucket, a prefix of some key that ends before a slash, or what the store calls one.
func (f *FS) Stat(ctx context.Context, name string) (storage.Entry, error) {
	bucket, key, err := f.locate(name)
	if err != nil {
		return storage.Entry{}, err
	}
	entry, err := f.stat(ctx, bucket, key)
	if err != nil {
		return storage.Entry{}, fmt.Errorf("%s: %w", name, err)
	}
	entry.Name = path.Base(name)
	return entry, nil
}

func (f *FS) stat(ctx context.Context, bucket Bucket, key string) (storage.Entry, error) {
	object, headErr := Object{}, fs.ErrNotExist
	if prefixOf(key) != key {
		object, headErr = f.head(ctx, bucket, key)
	}
	// An empty object may mark a directory, and a policy may allow only the keys below one.
	if headErr == nil && (object.Size > 0 || object.HasKnownKind) || headErr != nil && !mayBeDirectory(headErr) {
		return object.Entry, headErr
	}
	switch below, err := f.listKeys(ctx, bucket, Query{Prefix: prefixOf(key), IsProbe: true}); {
	case err != nil: // prefer the listing's error: it has a code, which a response to HEAD may lack
		return storage.Entry{}, err
	case len(below) > 0 || key == "":
		return storage.Entry{IsDir: true}, nil
	}
	return object.Entry, headErr
}

// mayBeDirectory reports whether a listing is worth a try after HEAD failed. If not a directory, it gives the refusal's code.
func mayBeDirectory(err error) bool {
	refusal, ok := errors.AsType[*remote.Refusal](err)
	return ok && refusal.Status == http.StatusBadRequest || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

func (f *FS) head(ctx context.Context, bucket Bucket, key string) (object Object, err error) {
	err = f.policy.Do(ctx, func(ctx context.Context, _ func()) error {
		object, err = bucket.Head(ctx, key)
		return err
	})
	return object, err
}

// prefixOf returns the prefix of the keys inside a directory.
func prefixOf(dir string) string {
	if dir == "" || strings.HasSuffix(dir, "/") {
		return dir
	}
	return dir + "/"
}

// List is as in storage.FS. It leaves out the objects by which tools mark directories.
func (f *FS) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	bucket, key, err := f.locate(dir)
	if err != nil {
		return nil, err
	}
	entries, err := f.list(ctx, bucket, prefixOf(key))
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", dir, err)
	}
	return entries, nil
}

func (f *FS) list(ctx context.Context, bucket Bucket, prefix string) ([]storage.Entry, error) {
	entries, err := f.listKeys(ctx, bucket, Query{Prefix: prefix})
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 && prefix != "" {
		return nil, f.findEmptyDirectory(ctx, bucket, strings.TrimSuffix(prefix, "/"))
	}
	for i, e := range entries {
		name, isBelow := strings.CutPrefix(e.Name, prefix)
		name = strings.TrimSuffix(name, "/")
		switch {
		case !isBelow || strings.Contains(name, "/"):
			return nil, fmt.Errorf("the server lists the key %q, which was not asked for", e.Name)
		case e.Name == prefix+"/":
			return nil, fmt.Errorf("there is data at %q, where a directory has no name", e.Name)
		}
		entries[i].Name = name
	}
	return withoutMarkers(entries), nil
}

// findEmptyDirectory succeeds if the store has a directory at a key that has nothing below it.
func (f *FS) findEmptyDirectory(ctx context.Context, bucket Bucket, key string) error {
	switch object, err := f.head(ctx, bucket, key); {
	case err == nil && object.IsDir:
		return nil
	case err == nil || mayBeDirectory(err):
		return fs.ErrNotExist
	default:
		return err
	}
}

// withoutMarkers also drops the repeats of a directory, which can be listed as a marker and as a prefix.
func withoutMarkers(entries []storage.Entry) []storage.Entry {
	isDir, isKept := map[string]bool{}, map[string]bool{}
	for _, e := range entries {
		if e.IsDir {
			isDir[e.Name] = true
		}
	}
	return slices.DeleteFunc(entries, func(e storage.Entry) bool {
		if !e.IsDir {
			return e.Name == "" || strings.HasSuffix(e.Name, "_$folder$") || e.Size == 0 && isDir[e.Name]
		}
		isRepeat := isKept[e.Name]
		isKept[e.Name] = true
		return e.Name == "" || isRepeat
	})
}

// listKeys reads every page or, for a probe, up to the first that has an entry.
func (f *FS) listKeys(ctx context.Context, bucket Bucket, q Query) (entries []storage.Entry, _ error) {
	for isUsed := map[string]bool{"": true}; ; {
		var page Page
		err := f.policy.Do(ctx, func(ctx context.Context, progress func()) (err error) {
			page, err = bucket.List(ctx, q, progress)
			return err
		})
		if err != nil {
			return nil, err
		}
		entries = append(entries, page.Entries...)
		switch {
		case !page.HasMore || q.IsProbe && len(entries) > 0:
			return entries, nil
		case isUsed[page.Token]:
			return nil, errors.New("the server says that there are more keys, but gives no new token for them")
		}
		isUsed[page.Token], q.Token = true, page.Token
	}
}
