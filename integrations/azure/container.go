package azure

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/parqvec/parqvec/integrations/internal/objectstore"
	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// apiVersion is one that can list names with characters that XML cannot hold.
const apiVersion = "2021-08-06"

// A container is an objectstore.Bucket.
type container struct {
	fs           *FS
	url, account string
	authorize    authorizer
}

// Get ignores Content-Encoding, which is only a label: Azure sends a blob as it is stored.
func (c container) Get(ctx context.Context, key string, r remote.Request) (*http.Response, error) {
	header := http.Header{"Range": {r.Range}}
	if r.IfMatch != "" {
		header.Set("If-Match", r.IfMatch)
	}
	return c.send(ctx, http.MethodGet, c.urlOf(key), header)
}

func (c container) Head(ctx context.Context, key string) (objectstore.Object, error) {
	response, err := c.send(ctx, http.MethodHead, c.urlOf(key), http.Header{})
	if err != nil {
		return objectstore.Object{}, err
	}
	response.Body.Close()
	header := response.Header
	kind := header.Get("X-Ms-Resource-Type") // which only a hierarchical namespace has
	switch {
	case isFolder(kind, header.Get("X-Ms-Meta-"+folderKey)):
		return objectstore.Object{Entry: storage.Entry{IsDir: true}, HasKnownKind: true}, nil
	case header.Get("ETag") == "" || response.ContentLength < 0:
		return objectstore.Object{}, errNotFromAzure
	}
	return objectstore.Object{Entry: blobEntry(response.ContentLength, header.Get("Last-Modified"), header.Get("ETag")), HasKnownKind: kind != ""}, nil
}

func (c container) List(ctx context.Context, q objectstore.Query, progress func()) (objectstore.Page, error) {
	query := url.Values{"restype": {"container"}, "comp": {"list"}, "delimiter": {"/"}, "include": {"metadata"}}
	if q.Prefix != "" {
		query.Set("prefix", q.Prefix)
	}
	if q.Token != "" {
		query.Set("marker", q.Token)
	}
	if q.IsProbe {
		query.Set("maxresults", "1")
	}
	response, err := c.send(ctx, http.MethodGet, c.url+"?"+objectstore.EncodeQuery(query), http.Header{})
	if err != nil {
		return objectstore.Page{}, err
	}
	body, err := remote.ReadDocument(response, objectstore.MaxListingBytes, progress)
	if err != nil {
		return objectstore.Page{}, err
	}
	return parseListing(body)
}

func (c container) urlOf(key string) string {
	return c.url + "/" + strings.ReplaceAll(objectstore.Escape(key), "%2F", "/")
}

var errNotFromAzure = remote.Transient(errors.New("the response was cut, or is not from Azure Storage"))

// send makes one request. It repeats it once if the credentials are refused, and it can renew them or correct the clock.
func (c container) send(ctx context.Context, method, url string, header http.Header) (*http.Response, error) {
	for isRepeat := false; ; isRepeat = true {
		request, err := http.NewRequestWithContext(ctx, method, url, nil)
		if err != nil {
			return nil, err
		}
		sentAt := time.Now().Add(time.Duration(c.fs.clockSkew.Load()))
		request.Header = header.Clone()
		request.Header.Set("X-Ms-Version", apiVersion)
		request.Header.Set("X-Ms-Date", sentAt.UTC().Format(http.TimeFormat))
		discard, err := c.authorize(request, c.account)
		if err != nil {
			return nil, err
		}
		response, err := objectstore.Send(c.fs.client, request)
		if err != nil || response.StatusCode < http.StatusMultipleChoices {
			return response, err
		}
		refusal := refusalOf(response)
		if isRepeat || refusal.Status != http.StatusUnauthorized && refusal.Code != "AuthenticationFailed" {
			return nil, refusal
		}
		isCorrected := c.fs.correctClock(sentAt, response)
		if discard != nil {
			discard()
		} else if !isCorrected {
			return nil, refusal
		}
	}
}

// refusalOf closes the response, after reading it so that its connection can be reused.
func refusalOf(response *http.Response) *remote.Refusal {
	const maxErrorBytes = 64 << 10
	_, _ = remote.ReadDocument(response, maxErrorBytes, func() {})
	refusal := remote.NewRefusal(response)
	refusal.SetCode(response.Header.Get("X-Ms-Error-Code"))
	return refusal
}

// correctClock adopts the server's time, and reports so, if that is far from a request's.
func (f *FS) correctClock(sentAt time.Time, response *http.Response) bool {
	const maxSkew = 5 * time.Minute // Azure allows 15
	now, err := http.ParseTime(response.Header.Get("Date"))
	if err != nil || now.Sub(sentAt).Abs() <= maxSkew {
		return false
	}
	f.clockSkew.Store(int64(time.Until(now)))
	return true
}
