package gcs

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/oauth2"

	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/reader"
)

// The tests that all stores share are in package objectstore.

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T) *testserver.Server {
	server := testserver.Start(t)
	testserver.UseAsGCS(t, strings.TrimPrefix(server.URL, "http://"))
	server.Put("/b/t/f", []byte("data"))
	return server
}

// read lists gs://b/t and reads its file.
func read(t *testing.T, opts Options) error {
	opts.Attempts = 1
	files := must(New(t.Context(), opts))
	entries, err := files.List(t.Context(), "gs://b/t")
	if err != nil {
		return err
	}
	data := make([]byte, 4)
	if _, err := must(files.Open(t.Context(), "gs://b/t/f", entries[0].Version)).ReadAt(t.Context(), data, 0); err != nil {
		return err
	}
	if string(data) != "data" {
		t.Errorf("read %q", data)
	}
	return nil
}

func wantError(t *testing.T, err, kind error, part string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "hush") {
		t.Errorf("got the error %v, want %v with %q and no secret", err, kind, part)
	}
}

// logIn writes the file of `gcloud auth application-default login`, with a token server of the test's.
func logIn(t *testing.T, tokens http.HandlerFunc) {
	server := httptest.NewServer(tokens)
	t.Cleanup(server.Close)
	text := fmt.Sprintf(`{"type": "authorized_user", "client_id": "id", "client_secret": "hush", "refresh_token": "hush",
		"quota_project_id": "mine", "token_uri": %q}`, server.URL)
	must(0, os.WriteFile(os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"), []byte(text), 0o600))
}

func TestDefaultCredentialsAreRenewedWhenTheyAreRefused(t *testing.T) {
	server := start(t)
	var issued atomic.Int64
	logIn(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "hush-%d", "expires_in": 3600}`, issued.Add(1))
	})
	var project atomic.Value
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		project.Store(r.Header.Get("X-Goog-User-Project"))
		if token := r.Header.Get("Authorization"); token == "Bearer hush-1" || !strings.HasPrefix(token, "Bearer hush-") {
			testserver.RefuseAsGCS(w, r, http.StatusUnauthorized, "authError")
		} else {
			serve(w, r)
		}
	})
	if err := read(t, Options{Endpoint: server.URL}); err != nil || issued.Load() != 2 || project.Load() != "mine" {
		t.Errorf("got %v, after %d tokens, for the project %v", err, issued.Load(), project.Load())
	}
	t.Setenv("GOOGLE_CLOUD_QUOTA_PROJECT", "ours")
	for given, want := range map[string]string{"": "ours", "theirs": "theirs"} {
		if err := read(t, Options{Endpoint: server.URL + "/storage/v1/", QuotaProject: given}); err != nil || project.Load() != want {
			t.Errorf("got %v for the project %v, want %s", err, project.Load(), want)
		}
	}
	before := issued.Load()
	wantError(t, read(t, Options{}), fs.ErrPermission, "401 authError") // the emulator
	wantError(t, read(t, Options{Endpoint: server.URL, Anonymous: true}), fs.ErrPermission, "401 authError")
	if issued.Load() != before {
		t.Error("an anonymous request fetched a token")
	}
}

func TestMissingCredentialsAreNoMissingFile(t *testing.T) {
	server := start(t)
	err := read(t, Options{Endpoint: server.URL})
	wantError(t, err, nil, "no Google credentials")
	for status, kind := range map[int]error{http.StatusBadRequest: fs.ErrPermission, http.StatusNotFound: nil} {
		logIn(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprint(w, `{"error": "invalid_grant", "error_description": "hush"}`)
		})
		refused := read(t, Options{Endpoint: server.URL})
		wantError(t, refused, kind, "invalid_grant")
		err = errors.Join(err, refused)
	}
	if errors.Is(err, fs.ErrNotExist) {
		t.Errorf("%v passes for a missing file", err)
	}
}

func TestAFailedTokenExchangeIsNotQuoted(t *testing.T) {
	server := start(t)
	exchange := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "refused "+r.FormValue("subject_token"), http.StatusForbidden)
	}))
	defer exchange.Close()
	path := os.Getenv("GOOGLE_APPLICATION_CREDENTIALS")
	text := fmt.Sprintf(`{"type": "external_account", "audience": "pool", "subject_token_type": "jwt", "token_url": %q,
		"credential_source": {"file": %q}}`, exchange.URL, path+".token")
	must(0, errors.Join(os.WriteFile(path, []byte(text), 0o600), os.WriteFile(path+".token", []byte("hush"), 0o600)))
	wantError(t, read(t, Options{Endpoint: server.URL}), nil, "403")
}

func TestBadAnswersNameTheirCause(t *testing.T) {
	server, other := start(t), testserver.Start(t)
	opts := Options{TokenSource: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "hush"})}
	forMedia := func(header, value string) testserver.Fault {
		return func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if r.FormValue("alt") != "media" {
				serve(w, r)
				return
			}
			w.Header().Set(header, value)
			fmt.Fprint(w, "data")
		}
	}
	answer := func(text string) testserver.Fault {
		return func(w http.ResponseWriter, _ *http.Request, _ http.HandlerFunc) { fmt.Fprint(w, text) }
	}
	for _, c := range []struct {
		fault testserver.Fault
		kind  error
		part  string
	}{
		{forMedia("X-Goog-Stored-Content-Encoding", "gzip"), reader.ErrUnsupported, "without compression"},
		{forMedia("X-Goog-Generation", "2"), reader.ErrChanged, "version"},
		{forMedia("Server", "proxy"), nil, "not from Google"},
		{answer(`{}`), nil, "not from Google"},
		{answer(`{"kind": "storage#objects", "items": [`), nil, "was cut"},
		{answer(`{"kind": "storage#objects", "nextPageToken": "same"}`), nil, "no new token"},
		{answer(`{"kind": "storage#objects", "prefixes": ["u/"]}`), nil, "not asked for"},
		{func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
			testserver.RefuseAsGCS(w, r, http.StatusUnauthorized, "authError")
		}, fs.ErrPermission, "401 authError"},
		{func(w http.ResponseWriter, r *http.Request, _ http.HandlerFunc) {
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		}, nil, "307"},
	} {
		server.SetFault(c.fault)
		wantError(t, read(t, opts), c.kind, c.part)
	}
	if other.Requests() > 0 {
		t.Error("a redirect was followed")
	}
}

func FuzzGCSListing(f *testing.F) {
	f.Add([]byte(`{"kind": "storage#objects", "prefixes": ["a/"], "items": [{"name": "b", "size": "1", "generation": "2", "updated": "2024-01-01T00:00:00.1Z"}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		page, _ := parseListing(body)
		for _, e := range page.Entries {
			if e.Size < 0 || !e.IsDir && e.Version == "" {
				t.Errorf("listed %+v", e)
			}
		}
	})
}
