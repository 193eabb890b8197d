// Package objectstore makes a tree of files from the flat buckets of S3, Google Cloud Storage and Azure.
// A store's own package supplies three requests, as a [Bucket].
package objectstore

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/file/cloud"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A Bucket makes one attempt at each request. An unsuccessful status gives a *remote.Refusal.
type Bucket interface {
	// Get is as a remote.Getter. The ETag of its response is the Version that Head and List give.
	Get(ctx context.Context, key string, r remote.Request) (*http.Response, error)
	Head(ctx context.Context, key string) (Object, error)
	// List calls progress while a long response arrives.
	List(ctx context.Context, q Query, progress func()) (Page, error)
}

// An Object is what Head finds. It has no Name.
type Object struct {
	storage.Entry
	// HasKnownKind says that IsDir is certain. Otherwise an empty object may be the marker of a directory.
	HasKnownKind bool
}

// A Query asks for a page of the objects and directories whose keys have no slash after the prefix.
type Query struct {
	Prefix, Token string
	// IsProbe says that one entry at any depth will do.
	IsProbe bool
}

// A Page has entries that are named by their whole keys. It may be empty even if more follow.
type Page struct {
	Entries []storage.Entry
	HasMore bool
	Token   string
}

// A Locator parses a path. It makes no request.
type Locator func(path string) (_ Bucket, key string, _ error)

// An FS has the methods that the stores' implementations of storage.FS share.
type FS struct {
	// NoSuffixRanges is as in remote.Object.
	NoSuffixRanges bool

	locate Locator
	policy remote.Policy
}

// New takes the fields of a remote.Policy. All of the FS's requests share one throttle.
func New(locate Locator, attempts int, stallTimeout time.Duration) (FS, error) {
	policy := remote.Policy{Attempts: attempts, StallTimeout: stallTimeout, Throttle: new(remote.Throttle)}
	return FS{locate: locate, policy: policy}, policy.Validate()
}

// OpenFile reads the footer of one object.
func (f *FS) OpenFile(ctx context.Context, path string, opts reader.OpenOptions) (*reader.File, error) {
	source, err := f.Open(path, "")
	if err != nil {
		return nil, err
	}
	opts.Name = cmp.Or(opts.Name, path)
	return reader.OpenSource(ctx, source, opts)
}

// Open is as in storage.FS.
func (f *FS) Open(path, version string) (reader.Source, error) {
	bucket, key, err := f.locate(path)
	if err != nil {
		return nil, err
	}
	if key == "" {
		return nil, fmt.Errorf("%s is a bucket, not a file", path)
	}
	get := func(ctx context.Context, r remote.Request) (*http.Response, error) { return bucket.Get(ctx, key, r) }
	object := remote.NewObject(get, f.policy, version)
	object.NoSuffixRanges = f.NoSuffixRanges
	return object, nil
}

// URI is as in storage.FS.
func URI(path string) string {
	scheme, rest, _ := strings.Cut(path, "://")
	bucket, key, _ := strings.Cut(rest, "/")
	return scheme + "://" + bucket + "/" + sparktext.EscapePath(key)
}

// SplitPath parses a path like s3://bucket/key.
func SplitPath(path string, store cloud.Store) (bucket, key string, _ error) {
	_, rest, _ := strings.Cut(path, "://")
	bucket, key, _ = strings.Cut(rest, "/")
	switch {
	case strings.ContainsAny(bucket, ":@?"):
		return "", "", fmt.Errorf("a path is like %s://bucket/key: credentials, ports and queries have no place in it", store)
	case cloud.StoreOf(path) != store || bucket == "":
		return "", "", fmt.Errorf("%s is no path like %s://bucket/key", path, store)
	}
	return bucket, key, nil
}
