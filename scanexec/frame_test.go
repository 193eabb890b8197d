package scanexec_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

func TestFrames(t *testing.T) {
	for _, setting := range []string{"", noCodegen} {
		all := load(t, newSession(t, strings.Fields(setting)...), shops(), scanexec.LoadOptions{})
		id := must(all.Select("ID"))
		wantRows(t, id, ids(1, 2, 3, 4, 5, 6))
		wantRows(t, must(where(all, "k = 2 OR home IS NULL").Select("id")), ids(3, 4, 5, 6))
		wantRows(t, where(must(id.Limit(4)), "id > 2"), ids(3, 4))
		wantRows(t, must(where(id, "id > 2").Limit(3)), ids(3, 4, 5))
		wantRows(t, must(must(must(id.Limit(5)).Offset(2)).Offset(1)), ids(4, 5))
		wantRows(t, must(id.Limit(0)), nil)
		wantRows(t, where(id, "FALSE"), nil)
		wantRows(t, must(must(all.Select()).Limit(2)), [][]any{{}, {}})

		parts := must(all.Select("k", "home.city", "items.a", "k"))
		wantRows(t, where(parts, "city = 'Oslo'"), [][]any{{int32(1), "Oslo", []any{int32(20)}, int32(1)}, {int32(2), "Oslo", []any{int32(50)}, int32(2)}})
		wantRows(t, where(parts, "a IS NULL"), [][]any{{int32(1), nil, nil, int32(1)}})

		cut := must(all.Columns("items.b", "home.zip", "home.city"))
		wantRows(t, where(cut, "home.zip = 4"), [][]any{{[]any{object{"b": "b"}}, object{"zip": int32(4), "city": "Bern"}}})
		wantRows(t, must(must(where(all, "home.city = 'Oslo'").Columns("home.zip")).Limit(1)), [][]any{{object{"zip": int32(2)}}})
		if got := cut.Schema().Fields[1].String(); got != "home: struct<zip: int32, city: string>" {
			t.Errorf("got %s", got)
		}
	}
}

func TestNamesAreResolvedWhenAFrameIsBuilt(t *testing.T) {
	all := load(t, scanexec.NewSession(), shops(), scanexec.LoadOptions{})
	id := must(all.Select("id"))
	wantError(t, failure(all.Select("home.street")), `no field "street"`)
	wantError(t, failure(id.Select("home")), `"home" does not exist`)
	wantError(t, failure(id.Where(filter.Eq("k", 1))), `"k" does not exist`)
	wantError(t, failure(all.Where(filter.Eq("id", "x"))), "cannot be compared")
	wantError(t, failure(must(all.Select("id", "id")).Select("id")), "ambiguous")
	wantError(t, failure(all.Limit(-1)), "negative")
}

func TestMetadataColumn(t *testing.T) {
	when := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	files := fstest.MapFS{"t/a b": parquet(idSchema, ids(10, 11, 12, 13, 14)...)}
	files["t/a b"].ModTime = when
	size := int64(len(files["t/a b"].Data))
	frame := load(t, scanexec.NewSession(), files, scanexec.LoadOptions{})
	wantRows(t, must(where(frame, "id = 13").Select("*", "_metadata")), [][]any{{int64(13), object{
		"file_path": storage.FromFS(files).URI("t/a b"), "file_name": "a%20b", "file_size": size,
		"file_block_start": int64(0), "file_block_length": size, "file_modification_time": when, "row_index": int64(3),
	}}})
	wantRows(t, where(frame, "_metadata.row_index >= 3"), ids(13, 14))

	shadowed := load(t, scanexec.NewSession(), fstest.MapFS{"t/a": parquet(schemaOf(field("_metadata", int64Type)), ids(7)...)}, scanexec.LoadOptions{})
	wantRows(t, must(shadowed.Select("_metadata", "__metadata.row_index")), [][]any{{int64(7), int64(0)}})
}

func TestSchemasOfDatasets(t *testing.T) {
	withID := func(f vector.Field, id int32) vector.Field { f.ID, f.HasID = id, true; return f }
	files := fstest.MapFS{
		"t/k=007/a": parquet(schemaOf(withID(field("n", int32Type), 1), withID(field("k", stringType), 3)), []any{int32(1), "007"}),
		"t/k=8/a":   parquet(schemaOf(withID(field("S", stringType), 2), withID(field("N", int32Type), 1)), []any{"s", int32(2)}),
	}
	s := scanexec.NewSession()
	wantRows(t, load(t, s, files, scanexec.LoadOptions{}), [][]any{{int32(1), "007", nil}, {int32(2), "8", "s"}})
	merged := load(t, s, files, scanexec.LoadOptions{Options: options{"mergeSchema": "true"}})
	wantRows(t, where(merged, "s IS NULL"), [][]any{{int32(1), "007", nil}})
	widened := load(t, s, files, scanexec.LoadOptions{Schema: schemaOf(field("n", int64Type), field("k", stringType))})
	wantRows(t, widened, [][]any{{int64(1), "007"}, {int64(2), "8"}})
	renamed := scanexec.LoadOptions{Schema: schemaOf(withID(field("renamed", stringType), 2))}
	wantRows(t, load(t, newSession(t, "spark.sql.parquet.fieldId.read.enabled=true"), files, renamed), [][]any{{nil, "007"}, {"s", "8"}})
	refused := load(t, s, files, scanexec.LoadOptions{Schema: schemaOf(field("n", stringType))})
	wantError(t, failure(collect(refused.Batches(t.Context()))), "t/k=007/a", "int32", "string")
}

func TestIgnoredFilesAreReported(t *testing.T) {
	damagedAtTheEnd := testfile.Write(idSchema, ids(2, 3, 4), testfile.Options{RowGroupRows: 2, BendPage: func(p *testfile.Page) {
		if p.RowGroup == 1 {
			p.Values = nil
		}
	}})
	for _, c := range []struct {
		corrupt, missing, fails string
	}{{"false", "true", "t/a"}, {"true", "false", "t/d"}, {"true", "true", ""}} {
		files := fstest.MapFS{
			"t/a": {Data: []byte("not Parquet")}, "t/b": parquet(idSchema, ids(1)...), "t/c": {Data: damagedAtTheEnd},
			"t/d": parquet(idSchema, ids(5)...), "t/e": parquet(idSchema, ids(6)...), "t/notes.txt": {Data: []byte("no rows")},
		}
		frame, err := scanexec.NewSession().Load(t.Context(), scanexec.LoadOptions{
			FS: storage.FromFS(files), Options: options{"ignoreCorruptFiles": c.corrupt, "ignoreMissingFiles": c.missing},
		}, "t")
		delete(files, "t/d")
		if err == nil {
			_, err = collect(frame.Batches(t.Context()))
		}
		if c.fails != "" {
			wantError(t, err, c.fails)
			continue
		}
		if diff := testfile.Diff(ids(1, 2, 3, 6), must(collect(frame.Batches(t.Context())))); diff != "" {
			t.Error(diff)
		}
		var paths []string
		for _, skipped := range frame.Skipped() {
			paths = append(paths, skipped.Path)
		}
		if got := strings.Join(paths, " "); got != "t/a t/c t/d t/notes.txt" {
			t.Errorf("got %v", frame.Skipped())
		}
		errMine := errors.New("mine")
		failing := must(frame.Where(filter.Func("id", func(vector.Vector, vector.Bitmap) error { return errMine })))
		if _, err := failing.Count(t.Context()); !errors.Is(err, errMine) {
			t.Errorf("the failure of a function was taken for a corrupt file: %v", err)
		}
	}
}

// A countingFS counts the files that have been opened, and those that still are.
type countingFS struct {
	storage.FS
	opened, open, mostOpen int
}

type countedSource struct {
	reader.Source
	fs *countingFS
}

func (c *countingFS) Open(ctx context.Context, path, version string) (reader.Source, error) {
	c.opened, c.open = c.opened+1, c.open+1
	c.mostOpen = max(c.mostOpen, c.open)
	source, err := c.FS.Open(ctx, path, version)
	return countedSource{source, c}, err
}

func (s countedSource) Close() error {
	s.fs.open--
	return nil
}

func TestFilesAreOpenedAsTheyAreReached(t *testing.T) {
	files := &countingFS{FS: storage.FromFS(shops())}
	frame := must(newSession(t, "parqvec.threads=1").Load(t.Context(), scanexec.LoadOptions{FS: files}, "t"))
	must(frame.Explain(t.Context()))
	must(collect(must(frame.Limit(2)).Batches(t.Context())))
	if files.opened != 3+1 {
		t.Errorf("three footers and two rows opened %d files", files.opened)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var last error
	for _, last = range frame.UnsafeRows(ctx) {
		cancel()
	}
	must(frame.Count(t.Context()))
	if files.open != 0 || files.mostOpen != 1 || !errors.Is(last, context.Canceled) {
		t.Errorf("%d files are open, %d were at once, and cancelling gave %v", files.open, files.mostOpen, last)
	}
}

func TestCatalog(t *testing.T) {
	s, opts := scanexec.NewSession(), scanexec.LoadOptions{FS: storage.FromFS(shops())}
	created := must(s.CreateTable(t.Context(), "Shops", opts, "t"))
	if _, err := s.CreateTable(t.Context(), "default.shops", opts, "t"); !errors.Is(err, scanexec.ErrTableExists) {
		t.Errorf("got %v", err)
	}
	first, second := must(created.Explain(t.Context())), must(must(s.Table("SHOPS")).Explain(t.Context()))
	if first == second || columnIDs.ReplaceAllString(first, "") != columnIDs.ReplaceAllString(second, "") {
		t.Errorf("two frames of a table should differ in their column ids alone:\n%s%s", first, second)
	}
	wantRows(t, must(s.SQL("select id\nFROM spark_catalog.default.`shops` where home.city IN (?, 'x LIMIT 1') Limit 2;", "Bern")), ids(1, 4))
	wantRows(t, must(s.SQL("SELECT k , home.zip FROM shops WHERE(id=6)")), [][]any{{int32(2), int32(6)}})
	for text, want := range map[string]string{
		"SELECT count(*) FROM shops":                   "unsupported SQL",
		"SELECT id AS n FROM shops":                    "unsupported SQL",
		"SELECT * FROM shops JOIN t":                   "unsupported SQL",
		"SELECT * FROM shops LIMIT -1":                 "unsupported SQL",
		"DROP TABLE shops":                             "unsupported SQL",
		"SELECT * FROM shops WHERE id > 1 ORDER BY id": "position 34",
		"SELECT nope FROM shops":                       `"nope" does not exist`,
		"SELECT * FROM other.shops":                    "database default",
	} {
		wantError(t, failure(s.SQL(text)), want)
	}
	if err := s.DropTable("shops"); err != nil || len(s.Tables()) != 0 || !errors.Is(failure(s.SQL("SELECT * FROM shops")), scanexec.ErrTableNotFound) {
		t.Errorf("got %v and the tables %v", err, s.Tables())
	}
}
