package gcs

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/parqvec/parqvec/integrations/internal/objectstore"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// apiPath is the root of the JSON API.
const apiPath = "/storage/v1"

// A bucket is an objectstore.Bucket.
type bucket struct {
	fs      *FS
	objects string // the URL of its collection of objects
}

// Get puts the generation in place of the ETag, which also changes with an object's metadata.
func (b bucket) Get(ctx context.Context, key string, r remote.Request) (*http.Response, error) {
	query := url.Values{"alt": {"media"}}
	if r.IfMatch != "" {
		query.Set("ifGenerationMatch", strings.Trim(r.IfMatch, `"`))
	}
	response, err := b.fs.get(ctx, b.objects+"/"+objectstore.Escape(key), query, r.Range)
	if err != nil {
		return nil, err
	}
	header := response.Header
	switch generation := header.Get("X-Goog-Generation"); {
	case strings.EqualFold(header.Get("X-Goog-Stored-Content-Encoding"), "gzip"):
		// The service decompresses it and ignores Range, while listings give the compressed size.
		err = errs.Unsupported("it is stored with Content-Encoding: gzip, so its parts cannot be read: upload it again without compression")
	case generation == "":
		err = errors.New("the response has no X-Goog-Generation, so it is not from Google Cloud Storage")
	default:
		header.Set("ETag", strconv.Quote(generation))
		return response, nil
	}
	response.Body.Close()
	return nil, err
}

// An object has the fields of objectFields.
type object struct {
	Name       string    `json:"name"`
	Size       uint64    `json:"size,string"`
	Generation string    `json:"generation"`
	Updated    time.Time `json:"updated"`
}

const objectFields = "name,size,generation,updated"

func (o object) entry() (storage.Entry, error) {
	if o.Generation == "" || int64(o.Size) < 0 {
		return storage.Entry{}, errNotFromGCS
	}
	return storage.Entry{Name: o.Name, Size: int64(o.Size), ModTime: o.Updated, Version: strconv.Quote(o.Generation)}, nil
}

var errNotFromGCS = remote.Transient(errors.New("the response was cut, or is not from Google Cloud Storage"))

func (b bucket) Head(ctx context.Context, key string) (objectstore.Object, error) {
	body, err := b.getDocument(ctx, b.objects+"/"+objectstore.Escape(key), url.Values{"fields": {objectFields}}, func() {})
	if err != nil {
		return objectstore.Object{}, err
	}
	var o object
	if json.Unmarshal(body, &o) != nil {
		return objectstore.Object{}, errNotFromGCS
	}
	entry, err := o.entry()
	return objectstore.Object{Entry: entry}, err
}

func (b bucket) List(ctx context.Context, q objectstore.Query, progress func()) (objectstore.Page, error) {
	query := url.Values{
		"prefix": {q.Prefix}, "delimiter": {"/"}, "maxResults": {"1000"}, "fields": {"kind,nextPageToken,prefixes,items(" + objectFields + ")"},
	}
	if q.IsProbe {
		query.Set("maxResults", "1")
	}
	if q.Token != "" {
		query.Set("pageToken", q.Token)
	}
	body, err := b.getDocument(ctx, b.objects, query, progress)
	if err != nil {
		return objectstore.Page{}, err
	}
	return parseListing(body)
}

func (b bucket) getDocument(ctx context.Context, resource string, query url.Values, progress func()) ([]byte, error) {
	response, err := b.fs.get(ctx, resource, query, "")
	if err != nil {
		return nil, err
	}
	return remote.ReadDocument(response, objectstore.MaxListingBytes, progress)
}

func parseListing(body []byte) (objectstore.Page, error) {
	var listing struct {
		Kind          string   `json:"kind"`
		NextPageToken string   `json:"nextPageToken"`
		Prefixes      []string `json:"prefixes"`
		Items         []object `json:"items"`
	}
	if json.Unmarshal(body, &listing) != nil || listing.Kind != "storage#objects" {
		return objectstore.Page{}, errNotFromGCS
	}
	page := objectstore.Page{HasMore: listing.NextPageToken != "", Token: listing.NextPageToken}
	for _, o := range listing.Items {
		entry, err := o.entry()
		if err != nil {
			return objectstore.Page{}, err
		}
		page.Entries = append(page.Entries, entry)
	}
	for _, prefix := range listing.Prefixes {
		page.Entries = append(page.Entries, storage.Entry{Name: prefix, IsDir: true})
	}
	return page, nil
}
