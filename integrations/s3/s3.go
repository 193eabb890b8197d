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
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/parqvec/parqvec/integrations/internal/awsconfig"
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
	client      *s3.Client
	credentials credentials
	policy      remote.Policy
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
	f.policy = remote.Policy{Attempts: cmp.Or(opts.Attempts, settings.RetryMaxAttempts), StallTimeout: opts.StallTimeout, Throttle: new(remote.Throttle)}
	if err := f.policy.Validate(); err != nil {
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
	source, err := f.Open(ctx, path, "")
	if err != nil {
		return nil, err
	}
	opts.Name = cmp.Or(opts.Name, path)
	return reader.OpenSource(ctx, source, opts)
}

// Open implements [storage.FS]. It makes no request. A version is an ETag.
func (f *FS) Open(_ context.Context, path, version string) (reader.Source, error) {
	at, err := parsePath(path)
	if err != nil {
		return nil, err
	}
	if at.key == "" {
		return nil, fmt.Errorf("%s is a bucket, not a file", path)
	}
	get := func(ctx context.Context, r remote.Request) (*http.Response, error) { return f.get(ctx, at, r) }
	return remote.NewObject(get, f.policy, version), nil
}

// ParallelReads implements [storage.ParallelFS].
func (*FS) ParallelReads() int { return remote.ParallelReads }

// URI implements [storage.FS].
func (*FS) URI(path string) string {
	scheme, rest, _ := strings.Cut(path, "://")
	bucket, key, _ := strings.Cut(rest, "/")
	return (&url.URL{Scheme: scheme, Host: bucket, Path: "/" + key}).String()
}

type objectPath struct{ bucket, key string }

func parsePath(path string) (objectPath, error) {
	_, rest, _ := strings.Cut(path, "://")
	bucket, key, _ := strings.Cut(rest, "/")
	switch {
	case strings.ContainsAny(bucket, ":@?"):
		return objectPath{}, errors.New("an S3 path is like s3://bucket/key: credentials, ports and queries have no place in it")
	case !remote.IsS3(path) || bucket == "":
		return objectPath{}, fmt.Errorf("%s is no path like s3://bucket/key", path)
	}
	return objectPath{bucket, key}, nil
}
