// Package s3 reads Parquet files and datasets from Amazon S3, and from servers
// that speak its protocol. Paths are like s3://bucket/key, with the key unescaped.
//
// An object that is replaced after it was listed or opened gives an error that
// matches [reader.ErrChanged]. One that is missing gives [io/fs.ErrNotExist], and
// refused credentials give [io/fs.ErrPermission].
package s3

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/parqvec/parqvec/integrations/internal/awsconfig"
	"github.com/parqvec/parqvec/integrations/internal/objectstore"
	"github.com/parqvec/parqvec/internal/file/cloud"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// Options say how requests are made. The zero value is the default.
type Options struct {
	// Client gives the credentials, the region and the endpoint. Nil means AWS's
	// usual settings, from the environment and the shared files. Its retryer is not used.
	Client *s3.Client

	// Anonymous sends unsigned requests, as for a public bucket, and looks for no credentials.
	Anonymous bool

	// Attempts is how often a request is tried, if its failures are transient. 0 means the
	// client's RetryMaxAttempts, as from AWS_MAX_ATTEMPTS, or else 4. With that
	// last default, a request that S3 throttles is tried for a minute.
	Attempts int

	// StallTimeout ends an attempt that has waited this long for a response, or for its next 16 KiB. 0 means 10 s.
	StallTimeout time.Duration

	_ [0]func() // not comparable, so that it can gain any field
}

// An FS is all the buckets that a client can reach, as a [storage.FS]. Goroutines may share it.
type FS struct {
	store       objectstore.FS
	client      *s3.Client
	credentials credentials
	regions     sync.Map // bucket to region, for buckets outside the client's region
}

var _ storage.ParallelFS = (*FS)(nil)

// New loads the settings. Credentials are loaded by the first request.
func New(ctx context.Context, opts Options) (*FS, error) {
	f := new(FS)
	client := opts.Client
	if client == nil {
		f.credentials.reload = func(ctx context.Context) (aws.Config, error) { return loadSettings(ctx, opts.Anonymous) }
		usual, err := f.credentials.reload(ctx)
		if err != nil {
			return nil, fmt.Errorf("AWS's settings: %w", err)
		}
		// Other servers seldom have a host name for each bucket.
		client = s3.NewFromConfig(usual, func(o *s3.Options) { o.UsePathStyle = o.BaseEndpoint != nil })
	}
	settings := client.Options()
	var err error
	if f.store, err = objectstore.New(f.locate, cmp.Or(opts.Attempts, settings.RetryMaxAttempts), opts.StallTimeout); err != nil {
		return nil, err
	}
	if opts.Anonymous {
		settings.Credentials = nil
	}
	// The SDK's default logger writes warnings to standard error. It stays only if the user asked for a log.
	if _, isDefault := settings.Logger.(*logging.StandardLogger); isDefault && settings.ClientLogMode == 0 {
		settings.Logger = logging.Nop{}
	}
	settings.APIOptions = append(settings.APIOptions, leaveEncodingUnsigned)
	// The SDK retries only until a response's header arrives. Ours also cover the body, and the two would multiply.
	settings.Retryer, settings.RetryMaxAttempts = aws.NopRetryer{}, 0
	// An object's checksum cannot validate a range of it.
	settings.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	f.client, f.credentials.provider = s3.New(settings), settings.Credentials
	return f, nil
}

func loadSettings(ctx context.Context, isAnonymous bool) (aws.Config, error) {
	if isAnonymous {
		return awsconfig.Load(ctx, aws.AnonymousCredentials{})
	}
	return awsconfig.Load(ctx, nil)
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

// URI implements [storage.FS].
func (*FS) URI(path string) string { return objectstore.URI(path) }

func (f *FS) locate(path string) (objectstore.Bucket, string, error) {
	name, key, err := objectstore.SplitPath(path, cloud.S3)
	return bucket{f, name}, key, err
}
