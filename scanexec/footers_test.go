package scanexec_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
)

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
