// Package http reads a Parquet file from a web server, by range requests.
//
// A file that is replaced while it is open gives an error that matches
// [reader.ErrChanged]. One that is missing gives [io/fs.ErrNotExist], and refused
// credentials give [io/fs.ErrPermission]. No error shows a URL's query or password.
package http

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/parqvec/parqvec/internal/file/remote"
	"github.com/parqvec/parqvec/reader"
)

// Options say how requests are made. The zero value is the default.
type Options struct {
	// Client sends the requests. Nil means one that keeps a connection for each parallel read.
	Client *http.Client

	// Header is added to each request, as for Authorization. A redirect to another server does not get it.
	Header http.Header

	// Attempts is how often a read is tried, if its failures are transient. 0 means 4,
	// or as often as fits in a minute if the server answers 429 or 503.
	Attempts int

	// StallTimeout ends an attempt that has waited this long for a response, or for its next 16 KiB. 0 means 10 s.
	StallTimeout time.Duration
}

var defaultClient = &http.Client{Transport: &http.Transport{
	Proxy: http.ProxyFromEnvironment, MaxIdleConnsPerHost: remote.ParallelReads, IdleConnTimeout: time.Minute,
}}

var (
	fieldName        = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
	controlCharacter = regexp.MustCompile(`[\x00-\x08\x0a-\x1f\x7f]`)
)

// OpenFile reads the footer of the file at an http or https URL. An empty open.Name means [Source.Name].
func OpenFile(ctx context.Context, url string, opts Options, open reader.OpenOptions) (*reader.File, error) {
	source, err := NewSource(url, opts)
	if err != nil {
		return nil, err
	}
	open.Name = cmp.Or(open.Name, source.Name())
	return reader.OpenSource(ctx, source, open)
}

// A Source reads one version of a file: the one that its first read finds. It is a [reader.ParallelSource].
type Source struct {
	object reader.ParallelSource
	name   string
}

// NewSource checks the URL and the options. It makes no request.
func NewSource(rawURL string, opts Options) (*Source, error) {
	u, err := url.Parse(rawURL)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		// The URL is not quoted: if it is malformed, any part may be a secret.
		return nil, errors.New("the URL is malformed: it must be like https://host/path, with special characters escaped")
	}
	policy := remote.Policy{Attempts: opts.Attempts, StallTimeout: opts.StallTimeout, Throttle: remote.HostThrottle(u.Host)}
	if err := policy.Validate(); err != nil {
		return nil, err
	}
	template := &http.Request{Method: http.MethodGet, URL: u, Header: http.Header{}}
	for name, values := range opts.Header {
		for _, value := range values {
			if !fieldName.MatchString(name) || controlCharacter.MatchString(value) { // either may be a secret
				return nil, errors.New("a header is malformed: its name must be one word, and its value one line")
			}
			template.Header.Add(name, value)
		}
	}
	// Ranges would refer to the encoded bytes, so ask for no content encoding.
	template.Header.Set("Accept-Encoding", "identity")
	s := &server{client: cmp.Or(opts.Client, defaultClient), template: template, secret: opts.Header.Clone()}
	return &Source{remote.NewObject(s.get, policy, ""), u.Scheme + "://" + u.Host + u.EscapedPath()}, nil
}

// Name returns the URL without its user, password and query, so that it can be shown.
func (s *Source) Name() string { return s.name }

// ReadTail implements [reader.Source].
func (s *Source) ReadTail(ctx context.Context, p []byte) (n int, size int64, err error) {
	return s.object.ReadTail(ctx, p)
}

// ReadAt implements [reader.Source].
func (s *Source) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	return s.object.ReadAt(ctx, p, offset)
}

// ParallelReads implements [reader.ParallelSource].
func (s *Source) ParallelReads() int { return s.object.ParallelReads() }
