// Package gcs reads Parquet files and datasets from Google Cloud Storage.
// Paths are like gs://bucket/name, with the name unescaped.
//
// An object that is replaced after it was listed or opened gives an error that
// matches [reader.ErrChanged]. One that is missing gives [io/fs.ErrNotExist], and
// refused credentials give [io/fs.ErrPermission].
package gcs

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/parqvec/parqvec/integrations/internal/objectstore"
	"github.com/parqvec/parqvec/internal/file/cloud"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// Options say how requests are made. The zero value is the default.
type Options struct {
	// TokenSource gives the access tokens. It is asked again when one expires or is refused. Nil means
	// Google's Application Default Credentials, or no credentials for the server at STORAGE_EMULATOR_HOST.
	TokenSource oauth2.TokenSource

	// Anonymous sends no token, as for a public bucket, and looks for no credentials.
	Anonymous bool

	// QuotaProject is billed for the requests, as a requester-pays bucket needs. With the
	// default credentials, "" means GOOGLE_CLOUD_QUOTA_PROJECT, or else their own quota project.
	QuotaProject string

	// Endpoint is the server's URL, up to /storage/v1. "" means STORAGE_EMULATOR_HOST, or else https://storage.googleapis.com.
	Endpoint string

	// Client sends the requests for objects. Nil means one that keeps a connection for each parallel read. Redirects are not followed.
	Client *http.Client

	// Attempts is how often a request is tried, if its failures are transient. 0 means 4,
	// or as often as fits in a minute if the request is throttled.
	Attempts int

	// StallTimeout ends an attempt that has waited this long for a response, or for its next 16 KiB. 0 means 10 s.
	StallTimeout time.Duration

	_ [0]func() // not comparable, so that it can gain any field
}

// An FS is all the buckets that its credentials can reach, as a [storage.FS]. Goroutines may share it.
type FS struct {
	store        objectstore.FS
	client       *http.Client
	endpoint     string
	quotaProject string
	credentials  *objectstore.TokenCache[credential] // nil if requests are anonymous
}

var _ storage.ParallelFS = (*FS)(nil)

// New checks the settings. Credentials are loaded by the first request.
func New(_ context.Context, opts Options) (*FS, error) {
	emulator := os.Getenv("STORAGE_EMULATOR_HOST")
	if emulator != "" && !strings.Contains(emulator, "://") {
		emulator = "http://" + emulator
	}
	endpoint, err := objectstore.ParseEndpoint(cmp.Or(opts.Endpoint, emulator, "https://storage.googleapis.com"))
	if err != nil {
		return nil, fmt.Errorf("the settings for Google Cloud Storage: %w", err)
	}
	f := &FS{client: opts.Client, endpoint: strings.TrimSuffix(endpoint.String(), apiPath), quotaProject: opts.QuotaProject}
	switch {
	case opts.Anonymous:
	case opts.TokenSource != nil:
		fetch := func(context.Context) (credential, time.Time, error) { return credentialFrom(opts.TokenSource) }
		f.credentials = &objectstore.TokenCache[credential]{Fetch: fetch}
	case opts.Endpoint != "" || emulator == "":
		f.credentials = &objectstore.TokenCache[credential]{Fetch: defaultCredential}
	}
	if f.store, err = objectstore.New(f.locate, opts.Attempts, opts.StallTimeout); err != nil {
		return nil, err
	}
	return f, nil
}

// OpenFile reads the footer of one object. An empty opts.Name means the path.
func (f *FS) OpenFile(ctx context.Context, path string, opts reader.OpenOptions) (*reader.File, error) {
	return f.store.OpenFile(ctx, path, opts)
}

// Open implements [storage.FS]. It makes no request. A version is a generation, in quotes.
func (f *FS) Open(_ context.Context, path, version string) (reader.Source, error) {
	return f.store.Open(path, version)
}

// Stat implements [storage.FS]. A directory is a prefix of some name that ends before a slash.
func (f *FS) Stat(ctx context.Context, path string) (storage.Entry, error) {
	return f.store.Stat(ctx, path)
}

// List implements [storage.FS]. It leaves out the objects by which tools mark directories.
func (f *FS) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	return f.store.List(ctx, dir)
}

// ParallelReads implements [storage.ParallelFS].
func (*FS) ParallelReads() int { return remote.ParallelReads }

// URI implements [storage.FS].
func (*FS) URI(path string) string { return objectstore.URI(path) }

func (f *FS) locate(path string) (objectstore.Bucket, string, error) {
	name, key, err := objectstore.SplitPath(path, cloud.GCS)
	return bucket{f, f.endpoint + apiPath + "/b/" + objectstore.Escape(name) + "/o"}, key, err
}
