package iceberg_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/integrations/iceberg"
	"github.com/parqvec/parqvec/integrations/s3"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/scanexec"
)

// The table is that of fill_catalog.py.
func TestAgainstARealCatalog(t *testing.T) {
	url := os.Getenv("PARQVEC_TEST_CATALOG")
	if url == "" {
		t.Skip("needs the server that `.ci/integration catalog` starts")
	}
	testserver.UseAsS3(t, os.Getenv("PARQVEC_TEST_S3"))
	ctx, session := t.Context(), scanexec.NewSession()
	catalog := must(iceberg.Connect(ctx, url, iceberg.Options{}))
	want := func(frame *scanexec.Frame, first, end int64) {
		t.Helper()
		var rows [][]any
		for n := first; n < end; n++ {
			rows = append(rows, []any{n, fmt.Sprint("shop ", n%3)})
		}
		wantRows(t, frame, rows)
	}
	present := must(catalog.Load(ctx, session, scanexec.LoadOptions{}, "sales.orders"))
	want(present, 100, 20_000)
	want(must(present.Where(filter.Ge("n", 19_990))), 19_990, 20_000)
	want(must(catalog.Load(ctx, session, scanexec.LoadOptions{Options: map[string]string{"ref": "first"}}, "sales.orders")), 0, 10_000)

	// The same table, by its folder in the store.
	table := must(catalog.Table(ctx, "sales.orders"))
	folder := table.Path[:strings.LastIndex(table.Path, "/metadata/")]
	want(must(session.Load(ctx, scanexec.LoadOptions{FS: must(s3.New(ctx, s3.Options{}))}, folder)), 100, 20_000)

	if _, err := catalog.Table(ctx, "sales.absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing table gave %v", err)
	}
}
