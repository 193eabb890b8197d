package iceberg

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/parqvec/parqvec/integrations/internal/awsconfig"
	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A loader asks the catalog for a table again.
type loader func(context.Context) (*loadedTable, error)

// storageOf returns the file system of a table that has a file at path.
func storageOf(ctx context.Context, path string, t *loadedTable, reload loader) (storage.FS, error) {
	if strings.HasPrefix(path, "/") {
		return storage.Local(), nil
	}
	if !remote.IsS3(path) {
		return nil, errs.Unsupported("its files are at %s, and only S3 and the local disk are supported", path)
	}
	var prefixes []string
	for _, c := range t.Credentials {
		if strings.HasPrefix(c.Prefix, "s3") {
			prefixes = append(prefixes, c.Prefix)
		}
	}
	prefixes = append(prefixes, "")
	slices.SortStableFunc(prefixes, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var stores byPrefix
	for _, prefix := range prefixes {
		files, err := connect(ctx, t, prefix, reload)
		if err != nil {
			return nil, err
		}
		stores = append(stores, store{withoutScheme(prefix), files})
	}
	return stores, nil
}

// settingsFor returns the properties for the paths that have a prefix, which may be "".
func (t *loadedTable) settingsFor(prefix string) properties {
	if at := slices.IndexFunc(t.Credentials, func(c storageCredential) bool { return c.Prefix == prefix }); at >= 0 {
		return merged(t.Config, t.Credentials[at].Config)
	}
	return t.Config
}

// connect uses the catalog's endpoint only with the catalog's credentials. The user's own go where the user's settings say.
func connect(ctx context.Context, t *loadedTable, prefix string, reload loader) (*s3.FS, error) {
	settings := t.settingsFor(prefix)
	first := credentialsIn(settings)
	if !first.HasKeys() {
		return s3.New(ctx, s3.Options{})
	}
	usual, err := awsconfig.Load(ctx, aws.NewCredentialsCache(&vended{first: first, prefix: prefix, reload: reload}))
	if err != nil {
		return nil, err
	}
	return s3.New(ctx, s3.Options{Client: awss3.NewFromConfig(usual, func(o *awss3.Options) {
		o.Region = cmp.Or(settings["s3.region"], settings["client.region"], o.Region)
		if endpoint := settings["s3.endpoint"]; endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
		o.UsePathStyle = o.BaseEndpoint != nil && !strings.EqualFold(settings["s3.path-style-access"], "false")
	})})
}

func credentialsIn(settings properties) aws.Credentials {
	c := aws.Credentials{
		AccessKeyID: settings["s3.access-key-id"], SecretAccessKey: settings["s3.secret-access-key"], SessionToken: settings["s3.session-token"],
	}
	if millis, err := strconv.ParseInt(settings["s3.session-token-expires-at-ms"], 10, 64); err == nil {
		c.CanExpire, c.Expires = true, time.UnixMilli(millis).Add(-time.Minute) // a request takes time, and clocks differ
	}
	return c
}

// vended provides the credentials that a catalog hands out for a prefix, and asks for new ones when they expire.
type vended struct {
	first  aws.Credentials
	prefix string
	reload loader
	// wasAsked is set by the first call. The cache calls again only if the credentials have expired or were refused.
	wasAsked atomic.Bool
}

func (v *vended) Retrieve(ctx context.Context) (aws.Credentials, error) {
	wasAsked := v.wasAsked.Swap(true)
	if !wasAsked && !v.first.Expired() {
		return v.first, nil
	}
	t, err := v.reload(ctx)
	if err != nil {
		return aws.Credentials{}, err
	}
	next := credentialsIn(t.settingsFor(v.prefix))
	if !next.HasKeys() {
		return next, errors.New("the storage credentials have expired, and the catalog hands out no new ones")
	}
	return next, nil
}

// byPrefix reads each path from the first store whose prefix it has. The last prefix is "".
type byPrefix []store

type store struct {
	prefix string
	*s3.FS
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
