package iceberg_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/parqvec/parqvec/integrations/iceberg"
	"github.com/parqvec/parqvec/reader"
)

func TestLimitOnAnAnswer(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 256 MiB")
	}
	endless := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		block := make([]byte, 1<<20)
		for err := error(nil); err == nil; {
			_, err = w.Write(block)
		}
	}))
	defer endless.Close()
	_, err := iceberg.Connect(t.Context(), endless.URL, iceberg.Options{})
	wantError(t, err, reader.ErrLimit, "longer than")
}
