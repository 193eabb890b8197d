package http_test

import (
	"fmt"
	nethttp "net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parqvec/parqvec/integrations/http"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
)

func TestARedirectIsRememberedUntilItFails(t *testing.T) {
	for name, expired := range map[string]nethttp.HandlerFunc{
		"refused":    func(w nethttp.ResponseWriter, _ *nethttp.Request) { w.WriteHeader(nethttp.StatusForbidden) },
		"login page": func(w nethttp.ResponseWriter, _ *nethttp.Request) { fmt.Fprint(w, "log in") },
		"hung up":    func(nethttp.ResponseWriter, *nethttp.Request) { panic(nethttp.ErrAbortHandler) },
		"cut": func(w nethttp.ResponseWriter, _ *nethttp.Request) {
			w.Header().Set("Content-Range", "bytes 0-0/4")
			w.Header().Set("Content-Length", "1")
			w.WriteHeader(nethttp.StatusPartialContent)
		},
	} {
		var signature atomic.Int64
		origin, store := testserver.Start(t), testserver.Start(t)
		store.Put("/f", []byte("data"))
		store.SetFault(func(w nethttp.ResponseWriter, r *nethttp.Request, serve nethttp.HandlerFunc) {
			if strings.Contains(fmt.Sprint(r.Header), "hush") {
				t.Errorf("the store got %v", r.Header)
			}
			if r.URL.RawQuery != fmt.Sprint(signature.Load()) {
				serve = expired
			}
			serve(w, r)
		})
		origin.SetFault(func(w nethttp.ResponseWriter, r *nethttp.Request, _ nethttp.HandlerFunc) {
			nethttp.Redirect(w, r, fmt.Sprint(store.URL, "/f?", signature.Load()), nethttp.StatusFound)
		})
		source, err := http.NewSource(origin.URL+"/f?hush", http.Options{Header: nethttp.Header{"X-Key": {"hush"}}})
		if err != nil {
			t.Fatal(err)
		}
		for round := 1; round <= 2; round++ {
			got := make([]byte, 4)
			for i := range got {
				if _, err := source.ReadAt(t.Context(), got[i:i+1], int64(i)); err != nil {
					t.Fatal(name, err)
				}
			}
			if string(got) != "data" || origin.Requests() != round {
				t.Errorf("%s: got %q with %d redirects, want %d", name, got, origin.Requests(), round)
			}
			signature.Add(1)
		}
	}
}

func TestAMalformedHeaderIsRefusedUnquoted(t *testing.T) {
	for name, value := range map[string]string{"Bearer hush": "x", "": "hush", "X-Key": "hush\nmore"} {
		_, err := http.NewSource("http://127.0.0.1/f", http.Options{Header: nethttp.Header{name: {value}}})
		if err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("%q gave %v", name, err)
		}
	}
}
