package iceberg_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parqvec/parqvec/integrations/iceberg"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

const (
	token, clientSecret = "hush-token", "hush-client-secret"
	eventsFolder        = "../../testdata/iceberg/events"
	eventsLocation      = "/tmp/warehouse/db/events" // as its metadata says
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantRows(t *testing.T, frame *scanexec.Frame, want [][]any) {
	t.Helper()
	var got [][]any
	for batch, err := range frame.Batches(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		for row := range batch.Rows() {
			got = append(got, row.Values())
		}
	}
	slices.SortFunc(got, func(a, b []any) int { return cmp.Compare(a[0].(int64), b[0].(int64)) })
	if diff := testfile.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func wantError(t *testing.T, err, kind error, part string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), part) || strings.Contains(err.Error(), "hush") {
		t.Errorf("got the error %v, want %v with %q and no secret", err, kind, part)
	}
}

func answer(w http.ResponseWriter, status int, body object) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may be gone
}

// startCatalog serves the settings and tables to the bearer of the token. tables has escaped paths as keys.
func startCatalog(t *testing.T, config object, tables map[string]func() object) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path, sent := r.URL.EscapedPath(), r.Header.Get("Authorization"); {
		case path == "/v1/oauth/tokens" && r.PostFormValue("client_secret") == clientSecret && r.PostFormValue("scope") == "catalog":
			w.Header().Set("Content-Type", "application/json")
			answer(w, http.StatusOK, object{"access_token": token, "token_type": "bearer", "expires_in": 3600})
		case path == "/v1/oauth/tokens":
			w.Header().Set("Content-Type", "application/json")
			answer(w, http.StatusBadRequest, object{"error": "invalid_client", "error_description": r.PostForm.Encode()})
		case sent != "Bearer "+token:
			answer(w, http.StatusUnauthorized, object{"error": object{"message": "refused " + sent}})
		case path == "/v1/config" && r.FormValue("warehouse") == config["for"]:
			answer(w, http.StatusOK, config)
		case tables[path] != nil && r.Header.Get("X-Iceberg-Access-Delegation") == "vended-credentials":
			answer(w, http.StatusOK, tables[path]())
		default:
			answer(w, http.StatusNotFound, object{"error": object{"message": "no such thing"}})
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// movedFS serves the table events at its location, without its metadata files, which only the catalog has.
type movedFS struct{ storage.FS }

func (m movedFS) Stat(ctx context.Context, path string) (storage.Entry, error) {
	return m.FS.Stat(ctx, strings.Replace(path, eventsLocation, eventsFolder, 1))
}

func (m movedFS) Open(ctx context.Context, path, version string) (reader.Source, error) {
	if strings.HasSuffix(path, ".json") {
		return nil, fs.ErrNotExist
	}
	return m.FS.Open(ctx, strings.Replace(path, eventsLocation, eventsFolder, 1), version)
}

func events() object {
	metadata := must(os.ReadFile(must(filepath.Glob(eventsFolder + "/metadata/*.json"))[0]))
	return object{"metadata-location": "file:///elsewhere/00009-a.metadata.json", "metadata": json.RawMessage(metadata)}
}

func TestATableIsLoadedByName(t *testing.T) {
	config := object{"for": "s3://lake", "defaults": object{"prefix": "unused"}, "overrides": object{"prefix": "main%7Clake/x"}}
	url := startCatalog(t, config, map[string]func() object{"/v1/main%7Clake/x/namespaces/eu%1Fa%20b%2B%2F/tables/v1.events": events})
	for _, opts := range []iceberg.Options{{Token: token + "\n"}, {ClientID: "me", ClientSecret: clientSecret}} {
		opts.Warehouse, opts.FS = "s3://lake", movedFS{storage.Local()}
		catalog := must(iceberg.Connect(t.Context(), url+"/", opts))
		for ref, ids := range map[string][]int64{"main": {1, 4, 5, 6, 7, 8, 9, 10, 11, 12}, "audit": {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 13}} {
			load := scanexec.LoadOptions{Options: map[string]string{"ref": ref}}
			frame := must(catalog.Load(t.Context(), scanexec.NewSession(), load, "eu.a b+/.`v1.events`"))
			var want [][]any
			for _, id := range ids {
				want = append(want, []any{id})
			}
			wantRows(t, must(frame.Select("id")), want)
		}
	}
}

func tableAt(location string, rest object) object {
	rest["metadata"] = object{"location": location}
	return rest
}

func TestRefusalsNameTheirCauseAndNoSecret(t *testing.T) {
	url := startCatalog(t, object{"for": ""}, map[string]func() object{
		"/v1/namespaces/db/tables/planned": func() object { return tableAt("/t", object{"config": object{"scan-planning-mode": "server"}}) },
		"/v1/namespaces/db/tables/hadoop":  func() object { return tableAt("hdfs://b/t", object{}) },
		"/v1/namespaces/db/tables/bare":    func() object { return object{} },
		"/v1/namespaces/db/tables/odd":     func() object { return object{"config": []string{"hush"}} },
	})
	good := iceberg.Options{Token: token}
	for _, c := range []struct {
		url, name string
		opts      iceberg.Options
		kind      error
		part      string
	}{
		{url, "db.t", iceberg.Options{Token: "hush-wrong"}, fs.ErrPermission, "401"},
		{url, "db.t", iceberg.Options{ClientID: "me", ClientSecret: "hush-wrong"}, fs.ErrPermission, "invalid_client"},
		{url, "db.t", iceberg.Options{Token: token, ClientSecret: clientSecret}, nil, "not both"},
		{url + "?key=hush", "db.t", good, nil, "no query"},
		{"http://me:hush@" + url[len("http://"):], "db.t", good, nil, "no password"},
		{url, "db.t", good, fs.ErrNotExist, "no such thing"},
		{url, "t", good, nil, "namespace.table"},
		{url, "db.`..`", good, nil, "namespace.table"},
		{url, "db.planned", good, reader.ErrUnsupported, "scan-planning-mode"},
		{url, "db.hadoop", good, reader.ErrUnsupported, "hdfs://b/t"},
		{url, "db.bare", good, reader.ErrCorrupt, "no metadata"},
		{url, "db.odd", good, reader.ErrCorrupt, "not the JSON"},
	} {
		catalog, err := iceberg.Connect(t.Context(), c.url, c.opts)
		if err == nil {
			_, err = catalog.Table(t.Context(), c.name)
		}
		wantError(t, err, c.kind, c.part)
	}
}

func TestCredentialsGoToTheCatalogAlone(t *testing.T) {
	other := testserver.Start(t)
	redirecting := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	defer redirecting.Close()
	for _, opts := range []iceberg.Options{{Token: token}, {ClientID: "me", ClientSecret: clientSecret}} {
		_, err := iceberg.Connect(t.Context(), redirecting.URL, opts)
		wantError(t, err, nil, "redirect")
	}

	// Neither the catalog's URI nor, without its own keys, its endpoint is taken.
	store := testserver.Start(t)
	store.Put("/b/t/file", []byte("x"))
	testserver.UseAsS3(t, store.URL)
	url := startCatalog(t, object{"for": "", "overrides": object{"uri": other.URL}}, map[string]func() object{
		"/v1/namespaces/db/tables/t": func() object { return tableAt("s3://b/t", object{"config": object{"s3.endpoint": other.URL}}) },
	})
	table := must(must(iceberg.Connect(t.Context(), url, iceberg.Options{Token: token})).Table(t.Context(), "db.t"))
	if entry := must(table.FS.Stat(t.Context(), "s3://b/t/file")); entry.Size != 1 || other.Requests() != 0 {
		t.Errorf("got %+v, and the other server had %d requests", entry, other.Requests())
	}
}

func TestVendedCredentialsAreChosenByPrefixAndRenewed(t *testing.T) {
	usual, store := testserver.Start(t), testserver.Start(t)
	testserver.UseAsS3(t, usual.URL)
	var keyByPath sync.Map
	store.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if strings.Contains(fmt.Sprint(r.Header), token) {
			t.Error("the store got the catalog's token")
		}
		_, key, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
		key, _, _ = strings.Cut(key, "/")
		keyByPath.Store(r.URL.Path, key+" "+r.Header.Get("X-Amz-Security-Token"))
		serve(w, r)
	})
	var loads atomic.Int64
	keys := func(id string) object { return object{"s3.access-key-id": id, "s3.secret-access-key": "hush"} }
	url := startCatalog(t, object{"for": "", "defaults": object{"s3.endpoint": store.URL}}, map[string]func() object{
		"/v1/namespaces/db/tables/t": func() object {
			n, brief := loads.Add(1), keys("data")
			brief["s3.session-token"] = fmt.Sprint(n)
			brief["s3.session-token-expires-at-ms"] = fmt.Sprint(time.Now().Add(time.Duration(n-1) * time.Hour).UnixMilli())
			return tableAt("s3://b/t", object{"config": keys("config"), "storage-credentials": []object{
				{"prefix": "s3://b/t", "config": keys("table")}, {"prefix": "s3://b/t/data", "config": brief}, {"prefix": "gs", "config": object{}},
			}})
		},
	})
	table := must(must(iceberg.Connect(t.Context(), url, iceberg.Options{Token: token})).Table(t.Context(), "db.t"))
	for path, want := range map[string]string{"/b/t/metadata/m": "table ", "/b/t/data/1": "data 2", "/b/t/data/2": "data 2", "/b/u": "config "} {
		store.Put(path, []byte("x"))
		must(table.FS.Stat(t.Context(), "s3a:/"+path))
		if got, _ := keyByPath.Load(path); got != want {
			t.Errorf("%s was read with the key and token %q, want %q", path, got, want)
		}
	}
	if usual.Requests() != 0 {
		t.Errorf("the user's own endpoint had %d requests", usual.Requests())
	}
}

func TestVendedCredentialsAreRenewedWhenTheStoreRefusesThem(t *testing.T) {
	store := testserver.Start(t)
	testserver.UseAsS3(t, store.URL)
	store.Put("/b/t/file", []byte("x"))
	store.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if r.Header.Get("X-Amz-Security-Token") == "1" {
			testserver.Refuse(w, r, http.StatusBadRequest, "ExpiredToken")
		} else {
			serve(w, r)
		}
	})
	var loads atomic.Int64
	url := startCatalog(t, object{"for": ""}, map[string]func() object{
		"/v1/namespaces/db/tables/t": func() object {
			keys := object{"s3.access-key-id": "id", "s3.secret-access-key": "hush", "s3.session-token": fmt.Sprint(loads.Add(1))}
			return tableAt("s3://b/t", object{"config": keys})
		},
	})
	table := must(must(iceberg.Connect(t.Context(), url, iceberg.Options{Token: token})).Table(t.Context(), "db.t"))
	if entry, err := table.FS.Stat(t.Context(), "s3://b/t/file"); err != nil || entry.Size != 1 || loads.Load() != 2 {
		t.Errorf("got %+v and %v after %d loads", entry, err, loads.Load())
	}
}
