package http_test

import (
	"bytes"
	"errors"
	nethttp "net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parqvec/parqvec/integrations/http"
	"github.com/parqvec/parqvec/reader"
)

func TestRewriteWithinTheSecondOfItsDate(t *testing.T) {
	var fill atomic.Int32
	now := time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	server := httptest.NewServer(nethttp.HandlerFunc(func(w nethttp.ResponseWriter, r *nethttp.Request) {
		w.Header().Set("Date", now.Format(nethttp.TimeFormat))
		nethttp.ServeContent(w, r, "f", now, bytes.NewReader(bytes.Repeat([]byte{byte(fill.Load())}, 100_000)))
	}))
	defer server.Close()
	source, err := http.NewSource(server.URL, http.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p := make([]byte, 10)
	if _, err := source.ReadAt(t.Context(), p, 0); err != nil {
		t.Fatal(err)
	}
	fill.Store(1)
	if _, err := source.ReadAt(t.Context(), p, 0); !errors.Is(err, reader.ErrChanged) {
		t.Errorf("got %v and %v", p, err)
	}
}
