package testserver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const gcsPath = "/storage/v1/b"

// UseAsGCS makes an endpoint the emulator. It ends Google's credential chain at its first step, before any metadata server.
func UseAsGCS(tb testing.TB, endpoint string) {
	tb.Setenv("STORAGE_EMULATOR_HOST", endpoint)
	tb.Setenv("GOOGLE_APPLICATION_CREDENTIALS", filepath.Join(tb.TempDir(), "none"))
	tb.Setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "")
}

// RefuseAsGCS answers with an error in the form of Google's JSON API. Its message repeats the request's token.
func RefuseAsGCS(w http.ResponseWriter, r *http.Request, status int, reason string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"error": {"message": %q, "errors": [{"reason": %q}]}}`, r.Header.Get("Authorization"), reason)
}

func (s *Server) serveGCS(w http.ResponseWriter, r *http.Request) {
	bucket, key, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, gcsPath), "/o")
	resource := func(key string, o object) map[string]any {
		return map[string]any{"name": key, "size": fmt.Sprint(len(o.data)), "generation": o.generation(), "updated": o.modified}
	}
	query := r.URL.Query()
	switch o, ok := s.get(bucket + key); {
	case key == "":
		items, prefixes := []any{}, []string{}
		entries, next := s.sparsePage(bucket+"/", query.Get("prefix"), query.Get("pageToken"))
		for _, e := range entries {
			if e.isPrefix {
				prefixes = append(prefixes, e.key)
			} else {
				items = append(items, resource(e.key, e.object))
			}
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"kind": "storage#objects", "items": items, "prefixes": prefixes, "nextPageToken": next})
	case !ok:
		RefuseAsGCS(w, r, http.StatusNotFound, "notFound")
	case query.Has("ifGenerationMatch") && query.Get("ifGenerationMatch") != o.generation():
		RefuseAsGCS(w, r, http.StatusPreconditionFailed, "conditionNotMet")
	case query.Get("alt") == "media":
		w.Header().Set("X-Goog-Generation", o.generation())
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, time.Now().UnixNano())) // as if its metadata kept changing
		http.ServeContent(w, r, "", o.modified, bytes.NewReader(o.data))
	default:
		_ = json.NewEncoder(w).Encode(resource(key[1:], o))
	}
}

func (o object) generation() string { return strings.Trim(o.etag, `"v`) }
