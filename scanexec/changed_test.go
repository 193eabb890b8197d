package scanexec_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func TestFileThatChangesAfterLoad(t *testing.T) {
	// The UnsafeRow of one id: its length, its bitmap of nulls, and its slot.
	unsafeRow := func(id byte) []byte { return []byte{3: 16, 12: id, 19: 0} }
	for format, c := range map[string]struct {
		old, other []byte
		opts       scanexec.LoadOptions
		want       [][]any
	}{
		"parquet":   {parquet(idSchema, ids(1)...).Data, parquet(idSchema, ids(2)...).Data, scanexec.LoadOptions{Options: options{"ignoreCorruptFiles": "true"}}, ids(1)},
		"text":      {[]byte("1\n"), []byte("2\n"), scanexec.LoadOptions{}, [][]any{{"1"}}},
		"unsaferow": {unsafeRow(1), unsafeRow(2), scanexec.LoadOptions{Schema: idSchema}, ids(1)},
	} {
		for name, files := range map[string]storage.FS{"local": storage.Local(), "dir": storage.FromFS(os.DirFS("."))} {
			for change, data := range map[string][]byte{"as long": c.other, "shorter": c.other[:1], "longer": append(c.other, c.other...)} {
				t.Run(fmt.Sprint(format, "/", name, "/", change), func(t *testing.T) {
					t.Chdir(t.TempDir())
					writeFile(t, "t/a", c.old)
					c.opts.Format, c.opts.FS = format, files
					frame := must(newSession(t).Load(t.Context(), c.opts, "t"))
					if err := errors.Join(os.Chmod("t/a", 0o400), os.Link("t/a", "link")); err != nil {
						t.Fatal(err)
					}
					wantRows(t, frame, c.want)

					writeFile(t, "new", data)
					if err := os.Rename("new", "t/a"); err != nil {
						t.Fatal(err)
					}
					rows, err := collect(frame.Batches(t.Context()))
					wantError(t, err, "t/a", "changed")
					if !errors.Is(err, reader.ErrChanged) || len(rows) > 0 {
						t.Errorf("got %v and %v", rows, err)
					}
				})
			}
		}
	}
}

func TestTextRewrittenInMidScan(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "t/a", []byte(strings.Repeat("old\n", 100_000)))
	frame := must(newSession(t).Load(t.Context(), scanexec.LoadOptions{Format: "text"}, "t"))
	for batch, err := range frame.Batches(t.Context()) {
		if errors.Is(err, reader.ErrChanged) {
			return
		}
		if last := must(batch, err).Row(batch.NumRows() - 1).Values()[0]; last != "old" {
			t.Fatalf("got the line %q", last)
		}
		writeFile(t, "t/a", []byte(strings.Repeat("new\n", 100_000)))
	}
	t.Error("the scan ended without an error")
}

// cp -p keeps the inode, and may give the file its old size and time.
func TestCachedFooterOfAFileRewrittenWithItsOldTime(t *testing.T) {
	if runtime.GOOS != "linux" && runtime.GOOS != "darwin" {
		t.Skip("this system has no ctime")
	}
	t.Chdir(t.TempDir())
	then := time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	rewrite := func(id int64) {
		writeFile(t, "t/a", parquet(idSchema, ids(id)...).Data)
		if err := os.Chtimes("t/a", then, then); err != nil {
			t.Fatal(err)
		}
	}
	rewrite(1)
	frame := must(newSession(t).Load(t.Context(), scanexec.LoadOptions{}, "t"))
	if err := os.Chmod("t/a", 0o640); err != nil {
		t.Fatal(err)
	}
	wantRows(t, frame, ids(1))
	rewrite(2)
	if n, err := where(frame, "id = 2").Count(t.Context()); !errors.Is(err, reader.ErrChanged) {
		t.Errorf("counted %d rows, with the error %v", n, err)
	}
}

func TestSplitCarriesALocalVersion(t *testing.T) {
	t.Chdir(t.TempDir())
	then := time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)
	replace := func(id int64) {
		writeFile(t, "new", parquet(idSchema, ids(id)...).Data)
		if err := errors.Join(os.Chtimes("new", then, then), os.MkdirAll("t", 0o700), os.Rename("new", "t/a")); err != nil {
			t.Fatal(err)
		}
	}
	replace(1)
	var split scanexec.Split
	splits := must(must(newSession(t).Load(t.Context(), scanexec.LoadOptions{}, "t")).Splits(t.Context()))
	if err := json.Unmarshal(must(json.Marshal(splits[0])), &split); err != nil {
		t.Fatal(err)
	}
	run := func() error {
		return failure(collect(split.Batches(t.Context(), scanexec.SplitOptions{FS: storage.Local()})))
	}
	if err := run(); err != nil {
		t.Fatal(err)
	}
	sizeAndTime, _, hasInode := strings.Cut(split.Pieces[0].FileVersion, "@")
	if !hasInode {
		t.Skip("this system has no inodes")
	}
	replace(2)
	if err := run(); !errors.Is(err, reader.ErrChanged) {
		t.Errorf("another file of the same size and time gave %v", err)
	}
	split.Pieces[0].FileVersion = sizeAndTime + "@elsewhere:7"
	if err := run(); err != nil {
		t.Errorf("the inode of another machine gave %v", err)
	}
}
