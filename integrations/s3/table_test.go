package s3_test

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testserver"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/vector"
)

const (
	numShops    = 20
	rowsPerShop = 100
)

// shopsTable has a file for each shop, and returns the rows of each version. Version 1 deletes the first row of the
// shop 0 and has a checkpoint. Version 2 deletes the last row of the last shop.
func shopsTable() (table *testtable.Table, versions [][][]any) {
	table = testtable.New(&vector.Schema{Fields: []vector.Field{
		{Name: "n", Type: vector.Type{Kind: vector.KindInt64}}, {Name: "shop", Type: vector.Type{Kind: vector.KindString}},
	}}, "shop")
	var rows [][]any
	var files []*testtable.File
	for shop := range numShops {
		for range rowsPerShop {
			rows = append(rows, []any{int64(len(rows)), "a+é %" + string(rune('a'+shop))})
		}
		files = append(files, table.Append(rows[shop*rowsPerShop:]))
	}
	table.Commit()
	table.Delete(files[0], testtable.ByPrefixedUUID, 0)
	table.Commit()
	table.Checkpoint(testtable.Classic)
	table.Delete(files[numShops-1], testtable.ByUUID, rowsPerShop-1)
	table.Commit()
	return table, [][][]any{rows, rows[1:], rows[1 : len(rows)-1]}
}

// checkShopsTable uploads the table with put, whose keys start at root, and reads it back.
func checkShopsTable(t *testing.T, root string, put func(key string, data []byte)) {
	table, versions := shopsTable()
	for key, file := range table.Files {
		put(key, file.Data)
	}
	path := root + "/" + testtable.Root
	for version, rows := range versions {
		frame := must(load(t, map[string]string{"versionAsOf": strconv.Itoa(version)}, path))
		got := must(collect(frame.Batches(t.Context())))
		slices.SortFunc(got, func(a, b []any) int { return cmp.Compare(a[0].(int64), b[0].(int64)) })
		if diff := testfile.Diff(rows, got); diff != "" {
			t.Errorf("version %d: %s", version, diff)
		}
	}
	frame, rows := must(load(t, nil, path)), versions[2]
	wantRows(t, must(frame.Where(filter.Lt("n", 5))), rows[:4])
	wantRows(t, must(frame.Where(filter.Eq("shop", "a+é %t"))), rows[len(rows)-rowsPerShop+1:])
	if n := must(frame.Count(t.Context())); n != int64(len(rows)) {
		t.Errorf("counted %d rows, want %d", n, len(rows))
	}
}

func TestATablesFilesCostNoHEAD(t *testing.T) {
	server := testserver.Start(t)
	testserver.UseAsS3(t, server.URL)
	var heads, gets atomic.Int64
	server.SetFault(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		isData := strings.Contains(r.URL.Path, "shop=") || strings.Contains(r.URL.Query().Get("prefix"), "shop=")
		if isData && r.Method == http.MethodGet && !r.URL.Query().Has("prefix") {
			gets.Add(1)
		} else if isData {
			heads.Add(1)
		}
		serve(w, r)
	})
	checkShopsTable(t, "s3://b", func(key string, data []byte) { server.Put("/b/"+key, data) })
	if heads.Load() != 0 || gets.Load() < numShops {
		t.Errorf("the data files had %d HEADs or listings, and %d GETs", heads.Load(), gets.Load())
	}

	gets.Store(0)
	frame := must(must(load(t, nil, "s3://b/t")).Where(filter.Eq("n", 250)))
	must(frame.Splits(t.Context()))
	if gets.Load() != 0 {
		t.Errorf("planning read data files %d times", gets.Load())
	}
	wantRows(t, frame, [][]any{{int64(250), "a+é %c"}})
	if gets.Load() != 1 {
		t.Errorf("a look-up in one small file took %d GETs", gets.Load())
	}
}
