package s3_test

import (
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testserver"
)

func TestFolderMarkersMayHaveContent(t *testing.T) {
	server, rows := startShops(t)
	for _, marker := range []string{"/b/t/", "/b/t/shop=2/", "/b/t/shop=3_$folder$"} {
		server.Put(marker, []byte("placeholder"))
	}
	wantRows(t, must(load(t, nil, "s3://b/t")), rows)
}

func TestAFailedListingIsNotAMissingFile(t *testing.T) {
	server, _ := startShops(t)
	for text, status := range map[string]int{"AccessDenied": 403, "InternalError": 500, "NoSuchBucket": 404, "not an S3 listing": 200} {
		server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			switch {
			case !r.URL.Query().Has("list-type"):
				serve(w, r)
			case status == http.StatusOK:
				_, _ = w.Write([]byte("<html><body>log in</body></html>"))
			default:
				testserver.Refuse(w, r, status, text)
			}
		})
		paths := []string{"s3://b/t", "s3://b/t2", "s3://b/t2/", "s3://b", "s3://b/t2/*", "s3://b/t2/["}
		if status == http.StatusNotFound {
			paths = paths[:4] // a glob in a missing bucket matches nothing
		}
		for _, path := range paths {
			_, err := load(t, nil, path)
			if err == nil || !strings.Contains(err.Error(), text) || errors.Is(err, fs.ErrNotExist) != (status == http.StatusNotFound) {
				t.Errorf("%s gave %v, want %q", path, err, text)
			}
		}
	}
}
