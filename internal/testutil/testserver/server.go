// Package testserver serves files from memory on loopback, as a web server, S3, Google Cloud Storage
// and Azure do. It leaves ranges and preconditions to net/http, and checks no signature.
package testserver

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// The static keys that UseAsS3 sets.
const (
	AccessKey = "test"
	SecretKey = "hush-secret-key"
)

// pageSize is small, so that most listings take several pages.
const pageSize = 3

// A Server holds objects by paths like /bucket/key.
type Server struct {
	URL string

	mu       sync.Mutex
	objects  map[string]object
	numPuts  int
	requests int
	fault    Fault
}

type object struct {
	data     []byte
	etag     string
	modified time.Time
	isFolder bool
}

// A Fault answers a request in place of the server, whose own answer it can get from serve.
type Fault func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)

// Start returns a server that stops with the test.
func Start(tb testing.TB) *Server {
	s := &Server{objects: map[string]object{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		fault := s.fault
		s.requests++
		s.mu.Unlock()
		if fault == nil {
			s.serve(w, r)
		} else {
			fault(w, r, s.serve)
		}
	}))
	tb.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// UseAsS3 points the AWS settings at an endpoint, with static keys, and hides the machine's own AWS configuration.
func UseAsS3(tb testing.TB, endpoint string) {
	clearEnvironment(tb, "AWS_")
	none := filepath.Join(tb.TempDir(), "none")
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": AccessKey, "AWS_SECRET_ACCESS_KEY": SecretKey,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": none, "AWS_SHARED_CREDENTIALS_FILE": none,
	} {
		tb.Setenv(name, value)
	}
}

func clearEnvironment(tb testing.TB, prefix string) {
	for _, setting := range os.Environ() {
		if name, _, _ := strings.Cut(setting, "="); strings.HasPrefix(name, prefix) {
			tb.Setenv(name, "")
		}
	}
}

// Put adds an object, or replaces one by a later version.
func (s *Server) Put(path string, data []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.numPuts++
	s.objects[path] = object{data: data, etag: fmt.Sprintf(`"v%d"`, s.numPuts), modified: time.Unix(1e9+int64(s.numPuts), 0).UTC()}
}

// SetFault applies to the requests that follow. Nil is none.
func (s *Server) SetFault(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Requests returns the number of requests so far.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// Refuse answers with an error in S3's form. As S3's do, it repeats the request's signature.
func Refuse(w http.ResponseWriter, r *http.Request, status int, code string) {
	w.WriteHeader(status)
	_ = xml.NewEncoder(w).Encode(struct {
		XMLName       xml.Name `xml:"Error"`
		Code, Message string
	}{Code: code, Message: r.Header.Get("Authorization") + r.URL.RawQuery})
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasPrefix(r.URL.Path, gcsPath+"/"):
		s.serveGCS(w, r)
	case r.Header.Get("X-Ms-Version") != "":
		s.serveAzure(w, r)
	default:
		s.serveS3(w, r)
	}
}

func (s *Server) get(path string) (object, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o, ok := s.objects[path]
	return o, ok
}

func (s *Server) serveS3(w http.ResponseWriter, r *http.Request) {
	if query := r.URL.Query(); query.Get("list-type") == "2" {
		_ = xml.NewEncoder(w).Encode(s.list(strings.TrimSuffix(r.URL.Path, "/")+"/", query)) // the client may be gone
		return
	}
	o, ok := s.get(r.URL.Path)
	if !ok {
		Refuse(w, r, http.StatusNotFound, "NoSuchKey")
		return
	}
	w.Header().Set("ETag", o.etag)
	http.ServeContent(w, r, "", o.modified, bytes.NewReader(o.data))
}

type listing struct {
	XMLName                             xml.Name `xml:"ListBucketResult"`
	EncodingType, NextContinuationToken string
	IsTruncated                         bool
	Contents                            []listed
	CommonPrefixes                      []struct{ Prefix string }
}

type listed struct {
	Key, ETag    string
	Size         int
	LastModified time.Time
}

func (s *Server) list(bucket string, query url.Values) listing {
	entries, next := s.page(bucket, query.Get("prefix"), query.Has("delimiter"), query.Get("continuation-token"))
	page := listing{EncodingType: "url", IsTruncated: next != "", NextContinuationToken: next}
	for _, e := range entries {
		if e.isPrefix {
			page.CommonPrefixes = append(page.CommonPrefixes, struct{ Prefix string }{url.QueryEscape(e.key)})
		} else {
			page.Contents = append(page.Contents, listed{url.QueryEscape(e.key), e.etag, len(e.data), e.modified})
		}
	}
	return page
}

type entry struct {
	key      string
	isPrefix bool
	object
}

// page returns a part of a listing, and the token of the next or "".
func (s *Server) page(bucket, prefix string, hasDelimiter bool, token string) (entries []entry, next string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isPrefix := map[string]bool{}
	for path := range s.objects {
		if rest, ok := strings.CutPrefix(path, bucket+prefix); ok {
			if dir, _, isDeeper := strings.Cut(rest, "/"); isDeeper && hasDelimiter {
				isPrefix[prefix+dir+"/"] = true
			} else {
				isPrefix[prefix+rest] = false
			}
		}
	}
	start, _ := strconv.Atoi(token)
	keys := slices.Sorted(maps.Keys(isPrefix))[start:]
	if len(keys) > pageSize {
		keys, next = keys[:pageSize], strconv.Itoa(start+pageSize)
	}
	for _, key := range keys {
		entries = append(entries, entry{key, isPrefix[key], s.objects[bucket+key]})
	}
	return entries, next
}

// sparsePage puts an empty page before each of page's, as Google's and Azure's services may.
func (s *Server) sparsePage(bucket, prefix, token string) (entries []entry, next string) {
	const mark = "after+empty "
	if start, isAfterEmpty := strings.CutPrefix(token, mark); isAfterEmpty {
		return s.page(bucket, prefix, true, start)
	}
	return nil, mark + cmp.Or(token, "0")
}
