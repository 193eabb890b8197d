package scanexec_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A deletingIndex stands for a table format. It deletes every third row of each file, and notes the filter that it is given.
type deletingIndex struct {
	dataset.Index
	where *string
}

func (x deletingIndex) Files(ctx context.Context, where *filter.Predicate) ([]dataset.File, error) {
	*x.where = fmt.Sprint(where)
	files, err := x.Index.Files(ctx, where)
	for i := range files {
		for row := int64(0); row < 90; row += 3 {
			files[i].Deleted = append(files[i].Deleted, reader.RowRange{Start: row, End: row + 1})
		}
	}
	return files, err
}

func TestAnIndexDeletesRows(t *testing.T) {
	files := fstest.MapFS{}
	var want [][]any
	for k := range int64(2) {
		var rows [][]any
		for row := range int64(100) {
			if rows = append(rows, ids(100*k+row)...); row%3 != 0 || row >= 90 {
				want = append(want, []any{100*k + row, int32(k)})
			}
		}
		files[fmt.Sprintf("t/k=%d/a", k)] = &fstest.MapFile{Data: testfile.Write(idSchema, rows, testfile.Options{RowGroupRows: 70})}
	}
	s, given := newSession(t, "spark.sql.files.maxPartitionBytes=400"), new(string)
	err := s.Register("deleting", dataset.Format(func(ctx context.Context, r dataset.Request) (dataset.Index, error) {
		index, err := dataset.OpenFolders(ctx, r)
		return deletingIndex{index, given}, err
	}))
	table := load(t, s, must(files, err), scanexec.LoadOptions{Format: "deleting"})
	wantRows(t, table, want)
	wantRows(t, must(must(table.Offset(65)).Limit(10)), want[65:75])
	if diff := testfile.Diff(want, must(viaSplits(t, table, files))); diff != "" {
		t.Error(diff)
	}
	const condition = "k = 1 AND id < 105 OR id = 1"
	wantRows(t, where(table, condition), slices.Concat(want[:1], want[70:73]))
	if *given != must(filter.Parse(condition)).String() {
		t.Errorf("the index was given the filter %s", *given)
	}
}

// A tailCountingFS counts the reads that reach the end of a file, which are those of footers.
type tailCountingFS struct {
	storage.FS
	tails *atomic.Int64
}

type tailCountingSource struct {
	reader.Source
	size  int64
	tails *atomic.Int64
}

func (c tailCountingFS) Open(ctx context.Context, path, version string) (reader.Source, error) {
	source, err := c.FS.Open(ctx, path, version)
	return tailCountingSource{source, must(c.Stat(ctx, path)).Size, c.tails}, err
}

func (s tailCountingSource) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	if offset+int64(len(p)) == s.size {
		s.tails.Add(1)
	}
	return s.Source.ReadAt(ctx, p, offset)
}

func TestFootersAreReadOnce(t *testing.T) {
	for bound, wantTails := range map[string]int64{"64m": 3, "1": 9} {
		files := numbered("a", "b", "c")
		fsys := tailCountingFS{storage.FromFS(files), new(atomic.Int64)}
		s := newSession(t, "parqvec.threads=1", "parqvec.footerCacheBytes="+bound)
		table := must(s.Load(t.Context(), scanexec.LoadOptions{FS: fsys}, "t"))
		for range 2 {
			must(collect(table.Batches(t.Context())))
		}
		if got := fsys.tails.Load(); got != wantTails {
			t.Errorf("with a cache of %s, a load and two scans read %d footers", bound, got)
		}
		// Both of these are answered by footers alone.
		files["t/b/x.parquet"] = parquet(idSchema, ids(9)...)
		files["t/b/x.parquet"].ModTime = time.Unix(1e9, 0)
		for _, frame := range []*scanexec.Frame{table, where(table, "id = 9")} {
			if n, err := frame.Count(t.Context()); !errors.Is(err, reader.ErrChanged) {
				t.Errorf("a changed file gave %d, %v", n, err)
			}
		}
	}
}
