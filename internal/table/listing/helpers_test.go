package listing_test

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// countingFS notes each listing, and returns it backwards, since an FS promises no order.
type countingFS struct {
	storage.FS
	mu     sync.Mutex
	listed []string
}

// treeOf takes space-separated names. One that ends in a slash is a directory.
// A file named "empty" has no bytes, and one with PAR in its name starts as Parquet does.
func treeOf(names string) *countingFS {
	tree := fstest.MapFS{}
	for name := range strings.FieldsSeq(names) {
		file := &fstest.MapFile{Data: []byte("data")}
		if path.Base(name) == "empty" {
			file.Data = nil
		}
		if strings.Contains(name, "PAR") {
			file.Data = []byte("PAR1 and the rest is lost")
		}
		if strings.HasSuffix(name, "/") {
			file.Mode = fs.ModeDir
		}
		tree[path.Clean(name)] = file
	}
	return &countingFS{FS: storage.FromFS(tree)}
}

func (c *countingFS) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.listed = append(c.listed, dir)
	entries, err := c.FS.List(ctx, dir)
	slices.Reverse(entries)
	return entries, err
}

// take returns the directories listed since its last call.
func (c *countingFS) take() string {
	listed := c.listed
	c.listed = nil
	slices.Sort(listed)
	return strings.Join(listed, " ")
}

// A dataset is a tree with the partitioning of all its files.
type dataset struct {
	*listing.Tree
	*listing.Partitioning
}

func open(ctx context.Context, fsys storage.FS, paths []string, opts listing.Options, known *vector.Schema) (d dataset, err error) {
	if d.Tree, err = listing.New(ctx, fsys, paths, opts); err != nil {
		return d, err
	}
	sample, err := d.Sample(ctx, 1000)
	if err == nil {
		d.Partitioning, err = sample.Partitioning(cmp.Or(known, new(vector.Schema)))
	}
	return d, err
}

func (d dataset) files(ctx context.Context, where *filter.Predicate) ([]listing.File, error) {
	return d.Files(ctx, must(d.NewPruner(where)))
}

// describe prints each file's path, and its partition texts after colons.
func (d dataset) describe(files []listing.File) (string, error) {
	var texts []string
	for _, file := range files {
		values, err := d.ValuesOf(file.Pairs)
		if err != nil {
			return "", err
		}
		text := file.Path
		for i, value := range values.Texts {
			if slices.Contains(values.Missing, i) {
				value = new("NONE")
			}
			text += ":" + *cmp.Or(value, new("NULL"))
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " "), nil
}

func (d dataset) columns() string { return strings.ReplaceAll(d.Schema.String(), "\n", "; ") }

func schemaOf(kinds map[string]vector.Kind) *vector.Schema {
	var schema vector.Schema
	for name, kind := range kinds {
		schema.Fields = append(schema.Fields, vector.Field{Name: name, Type: vector.Type{Kind: kind}})
	}
	return &schema
}

func check[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func checkError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(err), part) {
			t.Errorf("the error lacks %q: %v", part, err)
		}
	}
}
