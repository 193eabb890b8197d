// Package azure reads Parquet files and datasets from Azure Blob Storage and Data Lake Storage. Paths are like
// abfss://container@account.dfs.core.windows.net/name or, with the account in the settings, az://container/name.
// The schemes az, abfs, abfss, wasb and wasbs mean the same, and the name is unescaped.
//
// A blob that is replaced after it was listed or opened gives an error that
// matches [reader.ErrChanged]. One that is missing gives [io/fs.ErrNotExist], and
// refused credentials give [io/fs.ErrPermission].
package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"

	"github.com/parqvec/parqvec/integrations/internal/objectstore"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// Options say how requests are made. The zero value is the default.
//
// ConnectionString, Account, Endpoint and SAS describe one storage account. If any of them is set, the
// AZURE_STORAGE_* variables are ignored. Paths that name another account are read with Credential.
type Options struct {
	// ConnectionString gives the account, its key or SAS token, and its endpoint.
	ConnectionString string

	// Account is the account of the paths that name none.
	Account string

	// Endpoint is the URL of that account's blob service. "" means Azure's.
	Endpoint string

	// SAS returns a shared access signature for that account. It is called again
	// when that expires or is refused. A zero expiry means that it is unknown.
	SAS func(context.Context) (token string, expiry time.Time, err error)

	// Credential gives tokens of Microsoft Entra ID. It is used if the options have no key or SAS token for a path's account.
	// Nil means the key or SAS token in the environment, or else Azure's DefaultAzureCredential.
	Credential azcore.TokenCredential

	// Anonymous sends no credentials, as for a public container, and looks for none.
	Anonymous bool

	// Client sends the requests for blobs. Nil means one that keeps a connection for each parallel read. Redirects are not followed.
	Client *http.Client

	// Attempts is how often a request is tried, if its failures are transient. 0 means 4,
	// or as often as fits in a minute if the request is throttled.
	Attempts int

	// StallTimeout ends an attempt that has waited this long for a response, or for its next 16 KiB. 0 means 10 s.
	StallTimeout time.Duration

	_ [0]func() // not comparable, so that it can gain any field
}

// An FS is all the containers that its credentials can reach, as a [storage.FS]. Goroutines may share it.
type FS struct {
	store    objectstore.FS
	client   *http.Client
	settings settings
	// own authorizes the requests for the account of the settings, and other those for the rest.
	own, other authorizer
	// clockSkew is how far the server's clock is ahead of ours, once that has made it refuse a request.
	clockSkew atomic.Int64
}

var _ storage.ParallelFS = (*FS)(nil)

// New loads the settings. A token is fetched by the first request.
func New(_ context.Context, opts Options) (*FS, error) {
	s, err := loadSettings(&opts)
	if err != nil {
		return nil, fmt.Errorf("the settings for Azure: %w", err)
	}
	f := &FS{client: opts.Client, settings: s}
	if f.own, f.other, err = newAuthorizers(&opts, &s); err != nil {
		return nil, fmt.Errorf("the settings for Azure: %w", err)
	}
	if f.store, err = objectstore.New(f.locate, opts.Attempts, opts.StallTimeout); err != nil {
		return nil, err
	}
	f.store.NoSuffixRanges = true
	return f, nil
}

// OpenFile reads the footer of one object. An empty opts.Name means the path.
func (f *FS) OpenFile(ctx context.Context, path string, opts reader.OpenOptions) (*reader.File, error) {
	return f.store.OpenFile(ctx, path, opts)
}

// Open implements [storage.FS]. It makes no request. A version is an ETag.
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

// URI implements [storage.FS]. It adds the account to a path that has none.
func (f *FS) URI(path string) string {
	if at, err := parsePath(path); err == nil && at.host == "" && f.settings.account != "" {
		scheme, _, _ := strings.Cut(path, "://")
		path = scheme + "://" + at.container + "@" + f.settings.host() + "/" + at.key
	}
	return objectstore.URI(path)
}

// locate chooses a path's server and credentials. As a path may come from a table's log, the
// server is always the endpoint of the settings, or in one of Azure's domains.
func (f *FS) locate(path string) (objectstore.Bucket, string, error) {
	at, err := parsePath(path)
	if err != nil {
		return nil, "", err
	}
	s := &f.settings
	c := container{fs: f, account: s.account, authorize: f.own}
	endpoint := s.endpoint
	switch account, blobHost, isAzure := parseHost(at.host, s.suffix); {
	case at.host == "" && endpoint == "":
		return nil, "", errors.New("the path names no account: set AZURE_STORAGE_ACCOUNT, or write abfss://container@account.dfs.core.windows.net/name")
	case at.host == "" || at.host == s.endpointHost || isAzure && account == s.account && s.endpointHost != "":
	case !isAzure:
		return nil, "", fmt.Errorf("%s is no storage account of Azure's: to use another server, set it as the endpoint", at.host)
	default:
		c.account, endpoint = account, "https://"+blobHost
		if s.endpoint != "" && account != s.account {
			c.authorize = f.other
		}
	}
	c.url = endpoint + "/" + at.container
	return c, at.key, nil
}
