package objectstore

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/parqvec/parqvec/internal/file/remote"
)

// These serve the stores whose REST interface is called without an SDK.

var defaultClient = &http.Client{Transport: &http.Transport{
	Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: remote.ParallelReads, IdleConnTimeout: time.Minute,
}}

// Send makes one request, with the default client if client is nil. It follows no redirect, so
// credentials go only where the caller sends them. The caller checks the status.
func Send(client *http.Client, request *http.Request) (*http.Response, error) {
	direct := *cmp.Or(client, defaultClient)
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	// Ranges would refer to the encoded bytes, so ask for no content encoding.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := direct.Do(request)
	if err != nil {
		return nil, remote.Unanswered(err)
	}
	return response, nil
}

// MaxListingBytes bounds a page of a listing. One of Azure's can have 5,000 entries with 8 KiB of metadata each.
const MaxListingBytes = 128 << 20

// ParseEndpoint returns a server's URL without a final slash. Its error does not quote the URL, which may hold a secret.
func ParseEndpoint(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || strings.ContainsAny(text, "?#") {
		return nil, errors.New("the endpoint must be like https://host, with no password and no query")
	}
	return u, nil
}

// Escape suits a path's segment and a query's value alike, whatever the server makes of a plus.
func Escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// EncodeQuery is url.Values.Encode with the escapes of Escape.
func EncodeQuery(query url.Values) string { return strings.ReplaceAll(query.Encode(), "+", "%20") }
