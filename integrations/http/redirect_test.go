package http_test

import (
	nethttp "net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/integrations/http"
)

func TestARedirectCarriesNoSecret(t *testing.T) {
	other := httptest.NewServer(nethttp.HandlerFunc(func(w nethttp.ResponseWriter, r *nethttp.Request) {
		for name, values := range r.Header {
			if strings.Contains(values[0], "hush") {
				t.Errorf("the other server got %s: %s", name, values[0])
			}
		}
		nethttp.ServeContent(w, r, "f", time.Unix(1e9, 0), strings.NewReader("data"))
	}))
	defer other.Close()
	first := httptest.NewServer(nethttp.RedirectHandler(other.URL, nethttp.StatusFound))
	defer first.Close()
	source, err := http.NewSource(first.URL+"/f?token=hush", http.Options{Header: nethttp.Header{"x-api-key": {"hush"}}})
	if err != nil {
		t.Fatal(err)
	}
	p := make([]byte, 4)
	if _, err := source.ReadAt(t.Context(), p, 0); err != nil || string(p) != "data" {
		t.Errorf("got %q, %v", p, err)
	}
}
