package scanexec_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

func TestLimitsTravelWithSplits(t *testing.T) {
	frame := load(t, newSession(t), shops(), scanexec.LoadOptions{Options: map[string]string{
		"maxFooterBytes": "1m", "maxSchemaDepth": "20", "maxColumns": "30", "maxPageBytes": "4", "maxListLength": "50", "maxScanBytes": "1g",
	}})
	stored := string(must(json.Marshal(must(frame.Splits(t.Context()))[0])))
	var split scanexec.Split
	if err := json.Unmarshal([]byte(stored), &split); err != nil {
		t.Fatal(err)
	}
	if want := (reader.Limits{FooterBytes: 1 << 20, SchemaDepth: 20, Columns: 30, PageBytes: 4, ListLength: 50, ScanBytes: 1 << 30}); split.Options.Limits != want {
		t.Errorf("got %+v, want %+v", split.Options.Limits, want)
	}
	wantError(t, failure(collect(split.Batches(t.Context(), scanexec.SplitOptions{FS: storage.FromFS(shops())}))), "PageBytes=4")
	wantError(t, json.Unmarshal([]byte(strings.Replace(stored, "PageBytes", "PageBites", 1)), &split), `unknown limit "PageBites"`)
}

func TestNullsOfAMissingWideColumnAreBounded(t *testing.T) {
	files := fstest.MapFS{"t/a": {Data: testfile.Write(idSchema, ids(make([]int64, 4096)...), testfile.Options{})}}
	wide := schemaOf(field("id", int64Type), field("x", vector.Type{Kind: vector.KindFixedBinary, Size: 2 << 20}))
	if _, err := collect(load(t, newSession(t), files, scanexec.LoadOptions{Schema: wide}).Batches(t.Context())); !errors.Is(err, reader.ErrLimit) {
		t.Errorf("got %v, want ErrLimit", err)
	}
}

func TestFilePastALimitIsNotIgnoredAsCorrupt(t *testing.T) {
	frame := load(t, newSession(t), shops(), scanexec.LoadOptions{Options: map[string]string{"maxPageBytes": "4", "ignoreCorruptFiles": "true"}})
	if _, err := collect(frame.Batches(t.Context())); !errors.Is(err, reader.ErrLimit) {
		t.Errorf("got %v, want ErrLimit", err)
	}
}
