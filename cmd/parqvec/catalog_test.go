package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func TestATableOfACatalog(t *testing.T) {
	const folder = "../../testdata/iceberg/events"
	paths, _ := filepath.Glob(folder + "/metadata/*.json")
	metadata, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer hush":
			w.WriteHeader(http.StatusUnauthorized)
		case r.RequestURI == "/v1/config?warehouse=lake":
			fmt.Fprint(w, "{}")
		case r.RequestURI == "/v1/namespaces/db/tables/events":
			fmt.Fprintf(w, `{"metadata": %s}`, metadata)
		default:
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	defer server.Close()
	t.Setenv("PARQVEC_CATALOG_CREDENTIAL", "")
	t.Setenv("PARQVEC_CATALOG_TOKEN", "hush")
	flags := []string{"--catalog", server.URL, "--warehouse", "lake"}
	wantAll(t, succeed(t, append([]string{"schema", "db.events"}, flags...)...), "action: string", "country: string")
	wantAll(t, succeed(t, append([]string{"history", "db.events"}, flags...)...), "append", "overwrite")
	wantAll(t, fail(t, append([]string{"cat", "db.absent"}, flags...)...).stderr, "db.absent", "404")
	wantAll(t, parqvec("cat", "--warehouse", "lake", "db.events").stderr, "needs --catalog")
	wantAll(t, parqvec("cat", "--catalog", server.URL, "a.b", "a.c").stderr, "one table")
}

func TestMetaRefusesTimeTravelInAPlainFile(t *testing.T) {
	wantAll(t, fail(t, "meta", "--version", "0", "../../testdata/orders.parquet").stderr, "has no history")
}
