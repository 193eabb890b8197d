package remote_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	web "github.com/parqvec/parqvec/integrations/http"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/reader"
)

var file, fileSum = numbers(0, 60_000, 3)

// eachWay runs a test over HTTP and over S3, with two attempts, on a server that holds file.
// Each has a server of its own, as the requests that a failed scan abandons may still arrive after it.
func eachWay(t *testing.T, name string, stall time.Duration, test func(*testing.T, *testserver.Server, opener)) {
	for _, way := range ways {
		t.Run(name+"/"+way, func(t *testing.T) {
			server := testserver.Start(t)
			server.Put(objectPath, file)
			test(t, server, openers(t, server.URL, 2, stall)[way])
		})
	}
}

func TestRequestsAreFew(t *testing.T) {
	eachWay(t, "", 0, func(t *testing.T, server *testserver.Server, open opener) {
		small, smallSum := numbers(5, 100, 2)
		for _, c := range []struct {
			file     []byte
			sum      int64
			requests int
		}{{file, fileSum, 1 + 3}, {small, smallSum, 1}} {
			server.Put(objectPath, c.file)
			before := server.Requests()
			if sum, err := open.sum(t.Context()); err != nil || sum != c.sum || server.Requests()-before != c.requests {
				t.Errorf("got %d and %v in %d requests, want %d in %d", sum, err, server.Requests()-before, c.sum, c.requests)
			}
		}
	})
}

// once applies a fault to the first request for each end of a range.
func once(fault testserver.Fault) func() testserver.Fault {
	return func() testserver.Fault {
		var seen sync.Map
		return func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			_, end, _ := strings.Cut(r.Header.Get("Range"), "-")
			if _, again := seen.LoadOrStore(end, true); again {
				serve(w, r)
			} else {
				fault(w, r, serve)
			}
		}
	}
}

func TestOddServersAndPassingFaultsGiveTheRightRows(t *testing.T) {
	always := func(fault testserver.Fault) func() testserver.Fault { return func() testserver.Fault { return fault } }
	for name, newFault := range map[string]func() testserver.Fault{
		"slow down":  once(refusing(http.StatusServiceUnavailable, "SlowDown")),
		"cut":        once(cutting),
		"hung up":    once(func(http.ResponseWriter, *http.Request, http.HandlerFunc) { panic(http.ErrAbortHandler) }),
		"weak tag":   always(withHeader("ETag", `W/"weak"`)),
		"no version": always(ignoring("ETag", "Last-Modified")),
		"no suffix ranges": always(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if strings.HasPrefix(r.Header.Get("Range"), "bytes=-") {
				r.Header.Del("Range")
			}
			serve(w, r)
		}),
		"short ranges": always(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			var first, last int
			if _, err := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); err == nil {
				r.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", first, min(last, first+50_000)))
			}
			serve(w, r)
		}),
	} {
		eachWay(t, name, 0, func(t *testing.T, server *testserver.Server, open opener) {
			server.SetFault(newFault())
			if sum, err := open.sum(t.Context()); err != nil || sum != fileSum {
				t.Errorf("got %d and %v, want %d", sum, err, fileSum)
			}
		})
	}
}

func TestFaultsNameTheirCause(t *testing.T) {
	for name, c := range map[string]struct {
		fault testserver.Fault
		stall time.Duration
		kind  error
		text  string
	}{
		"missing":       {fault: refusing(http.StatusNotFound, "NoSuchKey"), kind: fs.ErrNotExist, text: "404"},
		"refused":       {fault: refusing(http.StatusForbidden, "SignatureDoesNotMatch"), kind: fs.ErrPermission, text: "403"},
		"broken":        {fault: refusing(http.StatusInternalServerError, "InternalError"), text: "attempt 2 of 2"},
		"ignores Range": {fault: ignoring("Range"), text: "ignores Range"},
		"cut":           {fault: cutting, text: "was cut"},
		"no size":       {fault: withHeader("Content-Range", "bytes 0-9/*"), text: "Content-Range"},
		"other bytes": {text: "not asked for", fault: func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			r.Header.Set("Range", "bytes=1-100")
			serve(w, r)
		}},
		"bad redirect": {text: "Location", fault: func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) {
			w.Header().Set("Location", "/%zz?Signature=hush")
			w.WriteHeader(http.StatusTemporaryRedirect)
		}},
		"silent": {stall: 30 * time.Millisecond, text: "stalled", fault: func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
			<-r.Context().Done()
		}},
		"trickling": {stall: 30 * time.Millisecond, text: "stalled", fault: func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			serve(trickle{w}, r)
		}},
	} {
		eachWay(t, name, c.stall, func(t *testing.T, server *testserver.Server, open opener) {
			var f *reader.File
			var err error
			if c.stall == 0 { // else a busy machine could stall a sound request
				if f, err = open(t.Context()); err != nil {
					t.Fatal(err)
				}
			}
			server.SetFault(c.fault)
			before := server.Requests()
			_, err = open(t.Context())
			wantError(t, err, c.kind, c.text)
			if server.Requests()-before > 2 {
				t.Errorf("two attempts made %d requests", server.Requests()-before)
			}
			if f != nil {
				_, err = sumOf(t.Context(), f)
				wantError(t, err, c.kind, c.text)
			}
		})
	}
}

// A trickle sends a byte at a time, for as long as the client listens.
type trickle struct{ http.ResponseWriter }

func (w trickle) Write(p []byte) (n int, err error) {
	for ; n < len(p) && err == nil; n++ {
		time.Sleep(5 * time.Millisecond)
		_, _ = w.ResponseWriter.Write(p[n : n+1])
		err = http.NewResponseController(w.ResponseWriter).Flush()
	}
	return n, err
}

func TestAReplacedFileIsAnError(t *testing.T) {
	sameSize, _ := numbers(1, 60_000, 3)
	shorter, _ := numbers(0, 100, 1)
	for name, fault := range map[string]testserver.Fault{
		"If-Match":         nil,
		"no preconditions": ignoring("If-Match", "If-Unmodified-Since"),
		"only a date":      ignoring("ETag"),
		"weak tag":         withHeader("ETag", `W/"weak"`),
		"no version":       ignoring("ETag", "Last-Modified"),
	} {
		eachWay(t, name, 0, func(t *testing.T, server *testserver.Server, open opener) {
			server.SetFault(fault)
			for _, replacement := range [][]byte{sameSize, shorter} {
				server.Put(objectPath, file)
				f, err := open(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				server.Put(objectPath, replacement)
				_, err = sumOf(t.Context(), f)
				wantError(t, err, reader.ErrChanged, "replaced")
			}
		})
	}
}

func TestAnEmptyFileIsNotParquet(t *testing.T) {
	eachWay(t, "", 0, func(t *testing.T, server *testserver.Server, open opener) {
		server.Put(objectPath, nil)
		for _, fault := range []testserver.Fault{nil, func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
			if r.URL.Query().Has("Signature") { // S3 leaves it out
				w.Header().Set("Content-Range", "bytes */0")
			}
			testserver.Refuse(w, r, http.StatusRequestedRangeNotSatisfiable, "InvalidRange")
		}} {
			server.SetFault(fault)
			if _, err := open(t.Context()); !errors.Is(err, reader.ErrCorrupt) || !strings.Contains(err.Error(), "empty") {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestCancellingEndsARequest(t *testing.T) {
	eachWay(t, "", time.Hour, func(t *testing.T, server *testserver.Server, open opener) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server.SetFault(func(_ http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
			cancel()
			<-r.Context().Done()
		})
		_, err := open(ctx)
		wantError(t, err, context.Canceled, "canceled")
	})
}

func TestAnUntrustedServerIsNotTriedAgain(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	for _, open := range openers(t, server.URL, 0, 0) {
		_, err := open(t.Context())
		wantError(t, err, nil, "certificate")
		if strings.Contains(err.Error(), "attempt") {
			t.Error(err)
		}
	}
}

func TestHTTPOptions(t *testing.T) {
	server := testserver.Start(t)
	server.Put(objectPath, file)
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		switch {
		case r.Header.Get("Authorization") != "Bearer hush":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, objectPath, http.StatusFound)
		default:
			serve(w, r)
		}
	})
	opts := web.Options{Header: http.Header{"authorization": {"Bearer hush"}}}
	source, err := web.NewSource(server.URL+"/moved", opts)
	if err != nil {
		t.Fatal(err)
	}
	p := make([]byte, 10)
	if n, err := source.ReadAt(t.Context(), p, int64(len(file)-4)); string(p[:n]) != "PAR1" || !errors.Is(err, io.EOF) {
		t.Errorf("a read past the end gave %q and %v", p[:n], err)
	}
	_, err = web.OpenFile(t.Context(), server.URL+objectPath, web.Options{}, reader.OpenOptions{})
	wantError(t, err, fs.ErrPermission, "401 Unauthorized")

	server.SetFault(withHeader("Content-Encoding", "gzip"))
	_, err = web.OpenFile(t.Context(), server.URL+objectPath, opts, reader.OpenOptions{})
	wantError(t, err, nil, `Content-Encoding "gzip"`)

	for _, url := range []string{"", "ftp://host/f?hush", "http://user:hush/@host/f", "http://host/%zz?hush"} {
		if _, err := web.NewSource(url, opts); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q gave %v", url, err)
		}
	}
}

// BenchmarkRoundTrips opens and scans 20 MB in 20 row groups, with 30 ms added to each request.
// round-trips is the longest chain of requests in which each began after the one before it was answered.
func BenchmarkRoundTrips(b *testing.B) {
	const delay = 30 * time.Millisecond
	large, want := numbers(0, 2_500_000, 20)
	server := testserver.Start(b)
	server.Put(objectPath, large)
	var mu sync.Mutex
	var chain int
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		mu.Lock()
		link := chain + 1
		mu.Unlock()
		time.Sleep(delay)
		mu.Lock()
		chain = max(chain, link)
		mu.Unlock()
		serve(w, r)
	})
	open := openers(b, server.URL, 0, 0)
	for _, way := range ways {
		b.Run(way, func(b *testing.B) {
			requests, links := server.Requests(), chain
			for b.Loop() {
				if sum, err := open[way].sum(b.Context()); err != nil || sum != want {
					b.Fatalf("got %d and %v, want %d", sum, err, want)
				}
			}
			b.ReportMetric(float64(chain-links)/float64(b.N), "round-trips/op")
			b.ReportMetric(float64(server.Requests()-requests)/float64(b.N), "requests/op")
		})
	}
}
