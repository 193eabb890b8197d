package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// Stat implements [storage.FS]. A directory is a bucket, or a prefix of some key that ends before a slash.
func (f *FS) Stat(ctx context.Context, name string) (storage.Entry, error) {
	at, err := parsePath(name)
	if err != nil {
		return storage.Entry{}, err
	}
	entry, err := f.stat(ctx, at)
	if err != nil {
		return storage.Entry{}, fmt.Errorf("%s: %w", name, err)
	}
	entry.Name = path.Base(name)
	return entry, nil
}

func (f *FS) stat(ctx context.Context, at objectPath) (file storage.Entry, fileErr error) {
	fileErr = fs.ErrNotExist
	if at.prefix() != at.key {
		file, fileErr = f.head(ctx, at)
	}
	// An empty object may mark a directory, and a policy may allow only the keys below one.
	if fileErr == nil && file.Size > 0 || fileErr != nil && !mayBeDirectory(fileErr) {
		return file, fileErr
	}
	page, err := f.listPage(ctx, &s3.ListObjectsV2Input{
		Bucket: &at.bucket, Prefix: new(at.prefix()), MaxKeys: new(int32(1)), EncodingType: types.EncodingTypeUrl,
	})
	switch {
	case err == nil && (len(page.Contents) > 0 || aws.ToBool(page.IsTruncated) || at.key == ""):
		return storage.Entry{IsDir: true}, nil
	case err != nil: // prefer the listing's error: it has a code, which a response to HEAD lacks
		return storage.Entry{}, err
	}
	return file, fileErr
}

// mayBeDirectory reports whether a listing is worth a try after HEAD failed. If not a directory, it gives the refusal's code.
func mayBeDirectory(err error) bool {
	refusal, ok := errors.AsType[*remote.Refusal](err)
	return ok && refusal.Status == http.StatusBadRequest || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

func (f *FS) listPage(ctx context.Context, input *s3.ListObjectsV2Input) (page *s3.ListObjectsV2Output, err error) {
	err = f.policy.Do(ctx, func(ctx context.Context, _ func()) error {
		page, err = send(ctx, f, *input.Bucket, f.client.ListObjectsV2, input)
		// The SDK takes any document, such as a proxy's error page, for an empty listing.
		if err == nil && page.Name == nil && page.IsTruncated == nil && page.KeyCount == nil && len(page.Contents)+len(page.CommonPrefixes) == 0 {
			return remote.Transient(errors.New("the response is not an S3 listing"))
		}
		return err
	})
	return page, err
}

func (f *FS) head(ctx context.Context, at objectPath) (storage.Entry, error) {
	var o *s3.HeadObjectOutput
	err := f.policy.Do(ctx, func(ctx context.Context, _ func()) (err error) {
		o, err = send(ctx, f, at.bucket, f.client.HeadObject, &s3.HeadObjectInput{Bucket: &at.bucket, Key: &at.key})
		return err
	})
	if err != nil {
		return storage.Entry{}, err
	}
	return storage.Entry{Size: aws.ToInt64(o.ContentLength), ModTime: aws.ToTime(o.LastModified), Version: aws.ToString(o.ETag)}, nil
}

// prefix returns the prefix of the keys inside the path, taken as a directory.
func (at objectPath) prefix() string {
	if at.key == "" || strings.HasSuffix(at.key, "/") {
		return at.key
	}
	return at.key + "/"
}

// List implements [storage.FS]. It leaves out the objects by which tools mark directories.
func (f *FS) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	at, err := parsePath(dir)
	if err != nil {
		return nil, err
	}
	entries, err := f.list(ctx, at)
	if err == nil && len(entries) == 0 {
		_, err = f.stat(ctx, objectPath{at.bucket, at.prefix()})
	}
	if err != nil {
		return nil, fmt.Errorf("listing %s: %w", dir, err)
	}
	isDir := map[string]bool{}
	for _, entry := range entries {
		isDir[entry.Name] = isDir[entry.Name] || entry.IsDir
	}
	return slices.DeleteFunc(entries, func(e storage.Entry) bool {
		return !e.IsDir && (e.Name == "" || strings.HasSuffix(e.Name, "_$folder$") || e.Size == 0 && isDir[e.Name])
	}), nil
}

func (f *FS) list(ctx context.Context, at objectPath) (entries []storage.Entry, err error) {
	// Keys are asked for escaped, as XML cannot hold every character.
	input := &s3.ListObjectsV2Input{Bucket: &at.bucket, Prefix: new(at.prefix()), Delimiter: new("/"), EncodingType: types.EncodingTypeUrl}
	for tokens := map[string]bool{"": true}; ; {
		page, err := f.listPage(ctx, input)
		if err != nil {
			return nil, err
		}
		if entries, err = appendPage(entries, page, at.prefix()); err != nil || !aws.ToBool(page.IsTruncated) {
			return entries, err
		}
		token := aws.ToString(page.NextContinuationToken)
		if tokens[token] {
			return nil, errors.New("the server says that there are more keys, but gives no new token for them")
		}
		tokens[token], input.ContinuationToken = true, &token
	}
}

func appendPage(entries []storage.Entry, page *s3.ListObjectsV2Output, prefix string) (_ []storage.Entry, err error) {
	first := len(entries)
	for _, o := range page.Contents {
		entries = append(entries, storage.Entry{
			Name: aws.ToString(o.Key), Size: aws.ToInt64(o.Size), ModTime: aws.ToTime(o.LastModified), Version: aws.ToString(o.ETag),
		})
	}
	for _, p := range page.CommonPrefixes {
		entries = append(entries, storage.Entry{Name: aws.ToString(p.Prefix), IsDir: true})
	}
	for i := first; i < len(entries); i++ {
		e, key := &entries[i], entries[i].Name
		if page.EncodingType == types.EncodingTypeUrl { // the SDK leaves this to its caller
			if key, err = url.QueryUnescape(key); err != nil {
				return nil, fmt.Errorf("the key %q: %w", e.Name, err)
			}
		}
		name, isBelow := strings.CutPrefix(key, prefix)
		e.Name = strings.TrimSuffix(name, "/")
		if !isBelow || strings.Contains(e.Name, "/") {
			return nil, fmt.Errorf("the server lists the key %q, which was not asked for", key)
		}
		if e.Name == "" && e.IsDir {
			return nil, fmt.Errorf("there is data at %q, where a directory has no name", key)
		}
	}
	return entries, nil
}
