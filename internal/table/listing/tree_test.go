package listing_test

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

const null = "__HIVE_DEFAULT_PARTITION__"

func TestLayouts(t *testing.T) {
	type options = listing.Options
	const withHiddenFiles = "t/b t/a.pq t/empty t/.a.crc t/_SUCCESS t/_metadata t/c._COPYING_ t/_temporary/0/f t/sub/f.pq"
	const iceberg = "t/metadata/v1.metadata.json t/data/k=1/f t/data/k=1/g"
	for _, c := range []struct {
		name, tree, paths        string // paths is "t" by default
		opts                     options
		known                    *vector.Schema
		columns, files, reported string
		errorParts               []string
	}{
		{name: "hidden files", tree: withHiddenFiles, files: "t/a.pq t/b t/sub/f.pq"},
		{name: "name glob", tree: withHiddenFiles, opts: options{NameGlob: "*.{pq,crc}"}, files: "t/a.pq t/sub/f.pq"},
		{name: "no partitions", tree: "t/f t/k=1/f", opts: options{NoPartitions: true}, files: "t/f t/k=1/f"},
		{name: "no data", tree: "t/_SUCCESS"},
		{
			name: "other formats", tree: "t/README.md t/a.PARQUET t/b t/empty t/x/PAR.pq t/x/c.json", opts: options{OnlyParquet: true},
			files: "t/a.PARQUET t/b t/empty t/x/PAR.pq", reported: "t/README.md t/x/c.json",
		},
		{
			name: "a shell's star", tree: "t/README.md t/_committed t/_metadata t/_temporary/0/f t/a t/d/f", opts: options{OnlyParquet: true, LiteralFiles: true},
			paths: "t/README.md t/_committed t/_metadata t/_temporary t/a t/d t/d/f", files: "t/a t/d/f", reported: "t/_temporary t/_metadata t/README.md t/_committed",
		},
		{name: "hidden root directory", tree: "_t/f", paths: "_t", files: "_t/f"},
		{name: "hidden root within another", tree: "t/f t/_x/f", paths: "t t/_x", files: "t/_x/f t/f"},
		{name: "hidden root file", tree: "_f g", paths: "_f g _f", files: "g", reported: "_f"},
		{name: "literal file", tree: "_f t/_g t/h", paths: "_f t/*", opts: options{LiteralFiles: true, NameGlob: "h"}, files: "_f t/h"},
		{name: "glob for hidden files", tree: "t/_g", paths: "t/_*", reported: "t/_g"},
		{name: "glob over hidden directories", tree: "t/_temporary/f t/.staging/f t/a/f", paths: "t/*/f t/*", files: "t/a/f"},
		{name: "hidden data", tree: "t/_a.parquet t/._b.parquet t/b.parquet", files: "t/b.parquet", reported: "t/_a.parquet"},
		{name: "any levels", tree: "t/f t/g t/a/f t/a/b/f t/_x/f", paths: "t/**/f", files: "t/a/b/f t/a/f t/f"},
		{name: "any levels often", tree: "t/f t/a/f t/a/a/f", paths: "**/**/a/**/**/*", files: "t/a/a/f t/a/f"},
		{name: "any levels last", tree: "t/f t/a/f", paths: "t/**", files: "t/a/f t/f"},
		{name: "a match within a match", tree: "t/x.pq/a.pq t/b.pq", paths: "t/**/*.pq", files: "t/b.pq t/x.pq/a.pq"},
		{name: "repeated root", tree: "t/a t/b", paths: "t ./t/", files: "t/a t/a t/b t/b"},
		{name: "byte order", tree: "t/a/f t/a-b/f t/a.b t/a0", paths: "t/a0 t/a t/a.b t/a-b", files: "t/a-b/f t/a.b t/a/f t/a0"},
		{name: "working directory", tree: "k=1/f", paths: ".", columns: "k: int32", files: "k=1/f:1"},

		{
			name: "partitions", tree: "t/k=9/_j=a/f t/k=10/_j=" + null + "/f t/K=1/_j=null/f t/k=x/_SUCCESS t/k=/ t/plain/",
			columns: "K: int32; _j: string", files: "t/K=1/_j=null/f:1:null t/k=10/_j=" + null + "/f:10:NULL t/k=9/_j=a/f:9:a",
		},
		{
			name: "escapes", tree: "t/a%3Db=%C3%A9+%2541%zz=%4/f",
			columns: "a=b: string", files: "t/a%3Db=%C3%A9+%2541%zz=%4/f:é+%41%zz=%4",
		},
		{name: "plain names around", tree: "t/a=1/x/b=2/y/f", columns: "a: int32; b: int32", files: "t/a=1/x/b=2/y/f:1:2"},
		{name: "files beside partitions", tree: "t/f t/k=1/f", columns: "k: int32", files: "t/f:NONE t/k=1/f:1"},
		{name: "other keys", tree: "t/a=1/f t/b=2/a=3/f", columns: "a: int32; b: int32", files: "t/a=1/f:1:NONE t/b=2/a=3/f:3:2"},
		{name: "no value", tree: "t/k=1/f t/k=/f", columns: "k: string", files: "t/k=/f: t/k=1/f:1"},
		{name: "no key", tree: "t/=1/f", files: "t/=1/f"},
		{name: "the root's own key", tree: "t/k=1/j=2/f", paths: "t/k=1", columns: "j: int32", files: "t/k=1/j=2/f:2"},
		{name: "keys in a glob", tree: "t/k=1/j=2/f", paths: "t/k=1/j=*/f", columns: "j: int32", files: "t/k=1/j=2/f:2"},
		{name: "keys in braces", tree: "t/k=1/f", paths: "t/k={1,2}", columns: "k: int32", files: "t/k=1/f:1"},
		{name: "keys in paths", tree: "t/a=0/k=1/f t/a=0/k=2/f", paths: "t/a=0/k=1 t/a=0/k=2/f", columns: "k: int32", files: "t/a=0/k=1/f:1 t/a=0/k=2/f:2"},
		{name: "two tables", tree: "x/a=1/f y/a=2/f", paths: "x y", columns: "a: int32", files: "x/a=1/f:1 y/a=2/f:2"},
		{
			name: "base path", tree: "t/k=%31/j=1/f t/k=%31/j=2/g", paths: "t/k=%31/j=2/g", opts: options{BasePath: "/t/"},
			columns: "k: int32; j: int32", files: "t/k=%31/j=2/g:1:2",
		},
		{
			name: "known types", tree: "t/k=7/j=1/f", known: schemaOf(map[string]vector.Kind{"K": vector.KindString, "v": vector.KindList}),
			columns: "K: string; j: int32", files: "t/k=7/j=1/f:7:1",
		},

		{name: "Delta", tree: "t/_delta_log/0.json t/f", errorParts: []string{"t is a Delta table", "ignoreTableLog"}},
		{name: "Delta below", tree: "t/x/_delta_log/0.json t/f", errorParts: []string{"t/x is a Delta table"}},
		{name: "Delta above", tree: "t/_delta_log/0.json t/a=1/b=1/f", paths: "t/a=1/b=1", errorParts: []string{"t is a Delta table"}},
		{name: "Delta by a glob", tree: "t/_delta_log/0.json t/f", paths: "*/f", errorParts: []string{"t is a Delta table"}},
		{name: "Delta by its files", tree: "t/_delta_log/0.json t/f t/g", paths: "t/f t/g", errorParts: []string{"t is a Delta table"}},
		{name: "one file of a table", tree: "t/_delta_log/0.json t/f", paths: "t/f", files: "t/f"},
		{name: "a table on purpose", tree: "t/_delta_log/0.json t/x/f", paths: "t/x t", opts: options{IgnoreTableLogs: true}, files: "t/x/f"},
		{name: "Iceberg", tree: iceberg, errorParts: []string{"t is an Iceberg table"}},
		{name: "Iceberg's data", tree: iceberg, paths: "t/data/*/*", errorParts: []string{"t is an Iceberg table"}},
		{name: "Iceberg in gzip", tree: "t/metadata/v1.metadata.json.gz", errorParts: []string{"t is an Iceberg table"}},
		{name: "other metadata", tree: "t/metadata/f t/data/f", paths: "t t/data", files: "t/data/f t/metadata/f"},
		{name: "sink", tree: "t/_spark_metadata/0 t/f", errorParts: []string{"t is a streaming sink"}},

		{name: "key twice", tree: "t/k=1/K=2/f", errorParts: []string{`"K"`, "twice"}},
		{name: "base path elsewhere", tree: "t/f tt/f", paths: "tt", opts: options{BasePath: "t"}, errorParts: []string{"t is not above tt"}},
		{name: "base path is a file", tree: "t/f", opts: options{BasePath: "t/f"}, errorParts: []string{"t/f is not a directory"}},
		{name: "bad name glob", tree: "t/f", opts: options{NameGlob: "[a"}, errorParts: []string{"[a", "syntax"}},
		{
			name: "value of another type", tree: "t/k=1/f t/k=x/f", known: schemaOf(map[string]vector.Kind{"k": vector.KindInt8}),
			errorParts: []string{`"x"`, `column "k"`, "int8"},
		},
		{
			name: "impossible type", tree: "t/k=1/f", known: schemaOf(map[string]vector.Kind{"k": vector.KindInterval}),
			errorParts: []string{`column "k"`, "interval"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var reported []string
			c.opts.Report = func(path, _ string) { reported = append(reported, path) }
			d, err := open(t.Context(), treeOf(c.tree), strings.Fields(cmp.Or(c.paths, "t")), c.opts, c.known)
			var files string
			for i := 0; i < 2 && err == nil; i++ { // twice, to see that nothing is reported again
				files, err = d.describe(must(d.files(t.Context(), nil)))
			}
			if c.errorParts != nil {
				checkError(t, err, c.errorParts...)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			check(t, "columns", d.columns(), c.columns)
			check(t, "files", files, c.files)
			check(t, "reported", strings.Join(reported, " "), c.reported)
		})
	}
}

func TestATableIsFoundFromWithin(t *testing.T) {
	dir := t.TempDir()
	files := fstest.MapFS{"t/_delta_log/0.json": {}, "t/k=1/f": {Data: []byte("data")}, "link": {Mode: fs.ModeSymlink, Data: []byte("t/k=1")}}
	files["dirs/k=1"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../t/k=1")}
	files["files/f"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../t/k=1/f")}
	if err := os.CopyFS(dir, files); err != nil {
		t.Skip(err)
	}
	t.Chdir(dir + "/t/k=1")
	for _, path := range []string{".", "*", dir + "/link", dir + "/link/*", dir + "/dirs", dir + "/files", dir + "/files/*"} {
		tree, err := listing.New(t.Context(), storage.Local(), []string{path}, listing.Options{})
		if err == nil {
			_, err = tree.Whole(t.Context())
		}
		checkError(t, err, "is a Delta table")
	}
}

func TestGlobs(t *testing.T) {
	fsys := treeOf("t/a1 t/a2 t/b1 t/[ab]1 t/*x t/c,d t/d/f t/e/f t/e/g")
	for pattern, want := range map[string]string{
		"t/a?":           "t/a1 t/a2",
		"/t/a*":          "/t/a1 /t/a2",
		"t/[ab]1":        "t/[ab]1", // it exists as typed
		"t/[ba]1":        "t/a1 t/b1",
		"t/[!a]1":        "t/b1",
		"t/[^b-z]1":      "t/a1",
		`t/\**`:          "t/*x",
		`t/\[ab\]?`:      "t/[ab]1",
		"t/{b,a,a,z}1":   "t/a1 t/b1",
		"t/{a{1,2},e/g}": "t/a1 t/a2 t/e/g",
		`t/{c\,d,b1}`:    "t/b1 t/c,d",
		"t/{c[,]d,b1}":   "t/b1 t/c,d",
		"t/d{,/f}":       "t/d",
		"*/*/f":          "t/d/f t/e/f",
		"t/*/":           "t/d t/e",
	} {
		check(t, pattern, strings.Join(must(listing.New(t.Context(), fsys, []string{pattern}, listing.Options{})).Roots(), " "), want)
	}
	for _, pattern := range []string{"", "nowhere", "t/z*", "t/a1/*", "no/*", "t/[a", "t/{a1", "{,}"} {
		_, err := listing.New(t.Context(), fsys, []string{"t", pattern}, listing.Options{})
		check(t, pattern+" is absent", errors.Is(err, fs.ErrNotExist), true)
		checkError(t, err, pattern)
	}
	_, err := listing.New(t.Context(), storage.Local(), []string{t.TempDir() + "/" + strings.Repeat("{a,b}", 100)}, listing.Options{})
	check(t, "runaway braces hit a limit", errors.Is(err, errs.ErrLimit), true)
}

// An endlessFS has two directories in each, as a cycle of links does.
type endlessFS struct{ flatFS }

func (endlessFS) List(context.Context, string) ([]storage.Entry, error) {
	return []storage.Entry{{Name: "a", IsDir: true}, {Name: "b", IsDir: true}}, nil
}

func (endlessFS) Stat(_ context.Context, name string) (storage.Entry, error) {
	if name != "t" {
		return storage.Entry{}, fs.ErrNotExist
	}
	return storage.Entry{IsDir: true}, nil
}

func TestLinkCycles(t *testing.T) {
	for _, path := range []string{"t", "t/**/f"} {
		_, err := open(t.Context(), endlessFS{newFlatFS(map[string]int{"t": 1})}, []string{path}, listing.Options{}, nil)
		checkError(t, err, "t/a/a/a", "links")
	}
}

func TestLinksGiveNoFileTwice(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	dir, data := t.TempDir(), &fstest.MapFile{Data: []byte("data")}
	if err := os.CopyFS(dir, fstest.MapFS{
		"t/1/f": data, "t/.blobs/f": data, "elsewhere/f": data,
		"t/latest": link("1"), "t/2/f": link("../1/f"), "t/3/f": link("../.blobs/f"), "t/outside": link("../elsewhere"),
	}); err != nil {
		t.Skip(err)
	}
	t.Chdir(dir)
	for path, want := range map[string]string{
		"t": "t/1/f t/3/f t/outside/f", "t/*": "t/1/f t/3/f t/outside/f", "t/**/f*": "t/1/f t/3/f t/outside/f", "t/l*": "t/latest/f",
	} {
		d := must(open(t.Context(), storage.Local(), []string{path}, listing.Options{}, nil))
		check(t, path, must(d.describe(must(d.files(t.Context(), nil)))), want)
	}
}

func TestRelativeRootBelowAbsoluteBase(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"the key=a%2Fb/f": {Data: []byte("data")}}); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	d := must(open(t.Context(), storage.Local(), []string{"the key=a%2Fb"}, listing.Options{BasePath: dir}, nil))
	files := must(d.files(t.Context(), nil))
	check(t, "files", must(d.describe(files)), "the key=a%2Fb/f:a/b")
	info := must(os.Stat(files[0].Path))
	check(t, "size", files[0].Size, 4)
	check(t, "time", files[0].ModTime, info.ModTime())
}
