package storage_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/scanexec/storage"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sequential hides the ReadAt of its files.
type sequential struct{ fstest.MapFS }

func (s sequential) Open(name string) (fs.File, error) {
	file, err := s.MapFS.Open(name)
	return struct{ fs.File }{file}, err
}

var tree = fstest.MapFS{"t/a": {Data: []byte("hello")}, "t/sub/b": {}}

func onDisk(t *testing.T) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	return dir
}

func checkList(t *testing.T, fsys storage.FS, dir string, want ...storage.Entry) {
	t.Helper()
	got := must(fsys.List(t.Context(), dir))
	if !slices.EqualFunc(got, want, func(g, w storage.Entry) bool {
		w.ModTime, w.Version = g.ModTime, g.Version
		return g == w && (g.Version == "") == g.IsDir
	}) {
		t.Errorf("List(%q) = %v, want %v", dir, got, want)
	}
}

func TestImplementationsAgree(t *testing.T) {
	dir := onDisk(t)
	for name, fsys := range map[string]storage.FS{
		"local": storage.Local(), "map": storage.FromFS(tree),
		"dir": storage.FromFS(os.DirFS(dir)), "sequential": storage.FromFS(sequential{tree}),
	} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			checkList(t, fsys, "./t/", storage.Entry{Name: "a", Size: 5}, storage.Entry{Name: "sub", IsDir: true})
			source := must(fsys.Open(ctx, "t/a", ""))
			tail := make([]byte, 3)
			if n, size, err := source.ReadTail(ctx, tail); n != 3 || size != 5 || err != nil || string(tail) != "llo" {
				t.Errorf("ReadTail = %q, %d, %d, %v", tail, n, size, err)
			}
			if closer, ok := source.(io.Closer); ok {
				closer.Close()
			}
			if source, err := fsys.Open(ctx, "t", ""); source != nil || err == nil || !strings.Contains(err.Error(), "directory") {
				t.Errorf("opening a directory gave %v, %v", source, err)
			}

			cancelled, cancel := context.WithCancel(ctx)
			cancel()
			for call, c := range map[string]struct{ err, want error }{
				"Stat":           {errOf(fsys.Stat(ctx, "t/x")), fs.ErrNotExist},
				"Stat in a file": {errOf(fsys.Stat(ctx, "t/a/x")), fs.ErrNotExist},
				"List":           {errOf(fsys.List(ctx, "t/x")), fs.ErrNotExist},
				"Open":           {errOf(fsys.Open(ctx, "t/x", "")), fs.ErrNotExist},
				"cancelled Stat": {errOf(fsys.Stat(cancelled, "t")), context.Canceled},
				"cancelled List": {errOf(fsys.List(cancelled, "t")), context.Canceled},
				"cancelled Open": {errOf(fsys.Open(cancelled, "t/a", "")), context.Canceled},
			} {
				if !errors.Is(c.err, c.want) {
					t.Errorf("%s: got %v, want %v", call, c.err, c.want)
				}
			}
		})
	}
}

func errOf[T any](_ T, err error) error { return err }

func TestLocalOpensLocalFiles(t *testing.T) {
	onDisk(t)
	file, ok := must(storage.Local().Open(t.Context(), "t/a", "")).(fetch.LocalFile)
	if !ok {
		t.Fatal("the reader would not know the source for a local file")
	}
	file.Close()
}

func TestLinksAreFollowed(t *testing.T) {
	dir := onDisk(t)
	for link, target := range map[string]string{"dangling": "nowhere", "dir": "t/sub", "file": "t/a"} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	for _, fsys := range []storage.FS{storage.Local(), storage.FromFS(os.DirFS(dir))} {
		checkList(t, fsys, ".", storage.Entry{Name: "dangling", Size: int64(len("nowhere")), IsLink: true},
			storage.Entry{Name: "dir", IsDir: true, IsLink: true}, storage.Entry{Name: "file", Size: 5, IsLink: true}, storage.Entry{Name: "t", IsDir: true})
	}
}

func TestURI(t *testing.T) {
	// These are the escapes of java.net.URI, and of a byte that is not UTF-8.
	const name, escaped = "t/the key=50%25/#?/it's(é)*!\u00a0[\xff", "t/the%20key=50%2525/%23%3F/it's(é)*!%C2%A0%5B%FF"
	if got := storage.FromFS(tree).URI(name); got != "fs:/"+escaped {
		t.Errorf("got %s", got)
	}
	dir := filepath.ToSlash(onDisk(t))
	got := storage.Local().URI(name)
	if !strings.HasPrefix(got, "file:/") || !strings.HasSuffix(got, "/"+escaped) || got != storage.Local().URI(dir+"/"+name) {
		t.Errorf("got %s in %s", got, dir)
	}
}
