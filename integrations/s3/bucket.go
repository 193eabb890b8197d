package s3

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/parqvec/parqvec/integrations/internal/objectstore"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A bucket is an objectstore.Bucket.
type bucket struct {
	fs   *FS
	name string
}

// Get leaves out If-Unmodified-Since, as S3 has ETags.
func (b bucket) Get(ctx context.Context, key string, r remote.Request) (*http.Response, error) {
	input := &s3.GetObjectInput{Bucket: &b.name, Key: &key, Range: &r.Range}
	if r.IfMatch != "" {
		input.IfMatch = &r.IfMatch
	}
	output, err := send(ctx, b.fs, b.name, b.fs.client.GetObject, input)
	if err != nil {
		return nil, err
	}
	response := *middleware.GetRawResponse(output.ResultMetadata).(*smithyhttp.Response).Response
	response.Body = output.Body
	return &response, nil
}

func (b bucket) Head(ctx context.Context, key string) (objectstore.Object, error) {
	o, err := send(ctx, b.fs, b.name, b.fs.client.HeadObject, &s3.HeadObjectInput{Bucket: &b.name, Key: &key})
	if err != nil {
		return objectstore.Object{}, err
	}
	entry := storage.Entry{Size: aws.ToInt64(o.ContentLength), ModTime: aws.ToTime(o.LastModified), Version: aws.ToString(o.ETag)}
	return objectstore.Object{Entry: entry}, nil
}

func (b bucket) List(ctx context.Context, q objectstore.Query, _ func()) (objectstore.Page, error) {
	// Keys are asked for escaped, as XML cannot hold every character.
	input := &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &q.Prefix, EncodingType: types.EncodingTypeUrl}
	if q.IsProbe {
		input.MaxKeys = new(int32(1))
	} else {
		input.Delimiter = new("/")
	}
	if q.Token != "" {
		input.ContinuationToken = &q.Token
	}
	listing, err := send(ctx, b.fs, b.name, b.fs.client.ListObjectsV2, input)
	if err != nil {
		return objectstore.Page{}, err
	}
	return pageOf(listing)
}

func pageOf(listing *s3.ListObjectsV2Output) (page objectstore.Page, err error) {
	for _, o := range listing.Contents {
		page.Entries = append(page.Entries, storage.Entry{
			Name: aws.ToString(o.Key), Size: aws.ToInt64(o.Size), ModTime: aws.ToTime(o.LastModified), Version: aws.ToString(o.ETag),
		})
	}
	for _, p := range listing.CommonPrefixes {
		page.Entries = append(page.Entries, storage.Entry{Name: aws.ToString(p.Prefix), IsDir: true})
	}
	// The SDK takes any document, such as a proxy's error page, for an empty listing.
	if listing.Name == nil && listing.IsTruncated == nil && listing.KeyCount == nil && len(page.Entries) == 0 {
		return page, remote.Transient(errors.New("the response is not an S3 listing"))
	}
	if listing.EncodingType == types.EncodingTypeUrl { // the SDK leaves this to its caller
		for i, e := range page.Entries {
			if page.Entries[i].Name, err = url.QueryUnescape(e.Name); err != nil {
				return page, fmt.Errorf("the key %q: %w", e.Name, err)
			}
		}
	}
	page.HasMore, page.Token = aws.ToBool(listing.IsTruncated), aws.ToString(listing.NextContinuationToken)
	return page, nil
}
