package remote_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awss3 "github.com/aws/aws-sdk-go-v2/service/s3"

	web "github.com/parqvec/parqvec/integrations/http"
	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/reader"
)

func TestServersThatRefuseSuffixRanges(t *testing.T) {
	small, smallSum := numbers(5, 100, 2)
	for _, status := range []int{http.StatusBadRequest, http.StatusRequestedRangeNotSatisfiable, http.StatusNotImplemented} {
		eachWay(t, fmt.Sprint(status), 0, func(t *testing.T, server *testserver.Server, open opener) {
			server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
				if strings.HasPrefix(r.Header.Get("Range"), "bytes=-") {
					testserver.Refuse(w, r, status, "InvalidRange")
				} else {
					serve(w, r)
				}
			})
			for want, data := range map[int64][]byte{fileSum: file, smallSum: small} {
				server.Put(objectPath, data)
				if sum, err := open.sum(t.Context()); err != nil || sum != want {
					t.Errorf("got %d and %v, want %d", sum, err, want)
				}
			}
		})
	}
}

func TestARetryLeavesAStalledHTTP2Connection(t *testing.T) {
	const attempts, stall = 8, 200 * time.Millisecond
	for _, way := range ways {
		t.Run(way, func(t *testing.T) {
			var first sync.Once
			var stalled string
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				first.Do(func() { stalled = r.RemoteAddr })
				if r.ProtoMajor != 2 || r.RemoteAddr == stalled {
					<-r.Context().Done()
					return
				}
				http.ServeContent(w, r, "", time.Unix(1e9, 0), bytes.NewReader(file))
			}))
			server.EnableHTTP2 = true
			server.StartTLS()
			defer server.Close()
			var source reader.Source
			source, err := web.NewSource(server.URL, web.Options{Client: server.Client(), Attempts: attempts, StallTimeout: stall})
			if way == "s3" {
				client := awss3.New(awss3.Options{
					Region: "r", BaseEndpoint: &server.URL, UsePathStyle: true, HTTPClient: server.Client(), Credentials: aws.AnonymousCredentials{},
				})
				var buckets *s3.FS
				if buckets, err = s3.New(t.Context(), s3.Options{Client: client, Attempts: attempts, StallTimeout: stall}); err == nil {
					source, err = buckets.Open(t.Context(), "s3:/"+objectPath, "")
				}
			}
			if err != nil {
				t.Fatal(err)
			}
			magic := make([]byte, 4)
			if _, err := source.ReadAt(t.Context(), magic, 0); err != nil || string(magic) != "PAR1" {
				t.Errorf("got %q and %v", magic, err)
			}
		})
	}
}
