package listing_test

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/errs"
	"github.com/parqvec/parqvec/internal/listing"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

const null = "__HIVE_DEFAULT_PARTITION__"

func TestLayouts(t *testing.T) {
	type options = listing.Options
	const clutter = "t/b t/a.pq t/empty t/.a.crc t/_SUCCESS t/_metadata t/c._COPYING_ t/_temporary/0/f t/sub/f.pq"
	for _, c := range []struct {
		name, tree, paths        string // paths is "t" by default
		opts                     options
		columns, files, reported string
		errorParts               []string
	}{
		{name: "clutter", tree: clutter, files: "t/a.pq t/b", reported: "t/sub"},
		{name: "recursive", tree: clutter + " t/k=1/f", opts: options{Recursive: true}, files: "t/a.pq t/b t/k=1/f t/sub/f.pq"},
		{name: "name glob", tree: clutter, opts: options{Recursive: true, NameGlob: "*.{pq,crc}"}, files: "t/a.pq t/sub/f.pq"},
		{name: "no partitions", tree: "t/f t/k=1/f", opts: options{NoPartitions: true}, files: "t/f", reported: "t/k=1"},
		{name: "no data", tree: "t/_SUCCESS"},
		{name: "hidden root directory", tree: "_t/f", paths: "_t", files: "_t/f"},
		{name: "hidden root file", tree: "_f g", paths: "_f g _f", files: "g", reported: "_f"},
		{name: "literal file", tree: "_f t/_g t/h", paths: "_f t/*", opts: options{LiteralFiles: true, NameGlob: "h"}, files: "_f t/h"},
		{name: "glob for hidden files", tree: "t/_g", paths: "t/_*", reported: "t/_g"},
		{name: "hidden data", tree: "t/_a.parquet t/._b.parquet t/b.parquet", files: "t/b.parquet", reported: "t/_a.parquet"},
		{name: "log of a table format", tree: "t/_delta_log/0.json t/f", files: "t/f", reported: "t/_delta_log"},
		{name: "two stars", tree: "t/f t/a/f t/a/b/f", paths: "t/**/f", files: "t/a/f", reported: "t/**/f"},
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
		{name: "plain names around", tree: "t/x/k=1/y/f t/x/k=2/f", columns: "k: int32", files: "t/x/k=1/y/f:1 t/x/k=2/f:2"},
		{name: "plain name ends the walk", tree: "t/a=1/x/b=2/f", columns: "b: int32", files: "t/a=1/x/b=2/f:2"},
		{name: "files beside partitions", tree: "t/f t/_SUCCESS t/k=1/f", columns: "k: int32", files: "t/k=1/f:1", reported: "t/f"},
		{name: "matches are roots", tree: "t/k=1/f t/k=2/f", paths: "t/k=*", files: "t/k=1/f t/k=2/f"},
		{
			name: "base path", tree: "t/k=%31/j=1/f t/k=2/j=2/f t/k=2/j=2/g t/k=3/j=x/f", paths: "t/k=%31 t/k=2/j=2/g", opts: options{BasePath: "/t/"},
			columns: "k: string; j: int32", files: "t/k=%31/j=1/f:1:1 t/k=2/j=2/g:2:2",
		},
		{
			name: "user schema", tree: "t/k=007/j=1/f", opts: options{UserSchema: schemaOf(map[string]vector.Kind{"K": vector.KindString, "v": vector.KindList})},
			columns: "K: string; j: int32", files: "t/k=007/j=1/f:007:1",
		},

		{name: "other column", tree: "t/a=1/f t/b=2/f", errorParts: []string{"conflicting partition columns", "t/a=1", `["b"] in t/b=2`}},
		{name: "deeper", tree: "t/a=1/f t/a=2/b=2/f", errorParts: []string{"conflicting partition columns", "t/a=2/b=2"}},
		{name: "shallower", tree: "t/a=1/b=1/f t/a=2/f", errorParts: []string{"conflicting partition columns", `["a"] in t/a=2`}},
		{name: "two tables", tree: "t/x/a=1/f t/y/a=2/f", errorParts: []string{"conflicting directory structures", "t/x/a=1", "t/y/a=2"}},
		{name: "two roots", tree: "x/a=1/f y/a=2/f", paths: "x y", errorParts: []string{"conflicting directory structures", "x/a=1", "y/a=2"}},
		{name: "plain sibling", tree: "t/a=1/f t/x/f", errorParts: []string{"conflicting directory structures", "t/a=1", "t/x"}},
		{name: "no value", tree: "t/k=1/f t/k=/f", errorParts: []string{"t/k=:", "a value"}},
		{name: "no column", tree: "t/=1/f", errorParts: []string{"t/=1:", "a column"}},
		{name: "column twice", tree: "t/k=1/K=2/f", errorParts: []string{`"K"`, "twice"}},
		{name: "base path elsewhere", tree: "t/f tt/f", paths: "tt", opts: options{BasePath: "t"}, errorParts: []string{"t is not above tt"}},
		{name: "base path is a file", tree: "t/f", opts: options{BasePath: "t/f"}, errorParts: []string{"t/f is not a directory"}},
		{name: "bad name glob", tree: "t/f", opts: options{NameGlob: "[a"}, errorParts: []string{"[a", "syntax"}},
		{
			name: "value of another type", tree: "t/k=1/f t/k=x/f", opts: options{UserSchema: schemaOf(map[string]vector.Kind{"k": vector.KindInt8})},
			errorParts: []string{"t/k=x", `column "k"`, "int8"},
		},
		{
			name: "impossible type", tree: "t/k=1/f", opts: options{UserSchema: schemaOf(map[string]vector.Kind{"k": vector.KindInterval})},
			errorParts: []string{`column "k"`, "interval"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var reported []string
			c.opts.Report = func(path, _ string) { reported = append(reported, path) }
			x, err := listing.New(t.Context(), treeOf(c.tree), strings.Fields(cmp.Or(c.paths, "t")), c.opts)
			var files []listing.File
			for i := 0; i < 2 && err == nil; i++ { // twice, to see that nothing is reported again
				files, _, err = x.Files(t.Context(), nil)
			}
			if c.errorParts != nil {
				checkError(t, err, c.errorParts...)
				return
			}
			if err != nil {
				t.Fatal(err)
			}
			check(t, "columns", columnsOf(x), c.columns)
			check(t, "files", describe(files), c.files)
			check(t, "reported", strings.Join(reported, " "), c.reported)
		})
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
		"t/d{,/f}":       "t/d t/d/f",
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

func TestSchemaFiles(t *testing.T) {
	for _, c := range []struct{ tree, paths, single, merged string }{
		{
			"t/b t/empty t/_metadata t/_common_metadata t/sub/a", "t",
			"t/_common_metadata t/_metadata t/b t/empty", "t/b t/empty t/_metadata t/_common_metadata",
		},
		{"t/a t/k=9/f t/k=10/f t/_metadata", "t", "t/_metadata t/k=10/f:10 t/k=9/f:9", "t/k=10/f:10 t/k=9/f:9 t/_metadata"},
		{"a/f b/_metadata", "b a", "b/_metadata a/f", "a/f b/_metadata"},
		{"t/_metadata", "t", "t/_metadata", "t/_metadata"},
	} {
		x := must(listing.New(t.Context(), treeOf(c.tree), strings.Fields(c.paths), listing.Options{}))
		for merge, want := range map[bool]string{false: c.single, true: c.merged} {
			// Stopping after each length checks that no file is yielded to a caller who has left.
			for n := range len(strings.Fields(want)) + 1 {
				var files []listing.File
				for file, err := range x.SchemaFiles(t.Context(), merge) {
					if files = append(files, must(file, err)); len(files) > n {
						break
					}
				}
				wanted := strings.Fields(want)
				check(t, c.tree, describe(files), strings.Join(wanted[:min(n+1, len(wanted))], " "))
			}
		}
	}
}

func TestLinkCycles(t *testing.T) {
	dir := t.TempDir()
	inMemory := fstest.MapFS{}
	for _, link := range []string{"a", "b"} {
		if err := os.Symlink(".", dir+"/"+link); err != nil {
			t.Skip(err)
		}
		inMemory["t/"+link] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(".")}
	}
	for root, fsys := range map[string]storage.FS{dir: storage.Local(), "t": storage.FromFS(inMemory)} {
		for _, recursive := range []bool{false, true} {
			x, err := listing.New(t.Context(), fsys, []string{root}, listing.Options{Recursive: recursive})
			if err == nil {
				_, _, err = x.Files(t.Context(), nil)
			}
			checkError(t, err, root+"/a/a/a", "links")
		}
	}
}

func TestRelativeRootBelowAbsoluteBase(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"the key=a%2Fb/f": {Data: []byte("data")}}); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	x := must(listing.New(t.Context(), storage.Local(), []string{"the*"}, listing.Options{BasePath: dir}))
	files, _, err := x.Files(t.Context(), nil)
	check(t, "files", describe(must(files, err)), "the key=a%2Fb/f:a/b")
	info := must(os.Stat(files[0].Path))
	check(t, "size", files[0].Size, 4)
	check(t, "time", files[0].ModTime, info.ModTime())
}
