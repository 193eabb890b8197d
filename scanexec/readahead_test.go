package scanexec_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// roundTrip passes on the fake clock of a synctest bubble, so that the time of a scan counts its waits exactly.
const roundTrip = time.Second

// A gauge records the most of something that there was at once.
type gauge struct {
	mu        sync.Mutex
	now, most int
}

func (g *gauge) add(n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.now += n
	g.most = max(g.most, g.now)
}

// A distantFS is a ParallelFS that delays each read.
type distantFS struct {
	storage.FS
	delay       time.Duration
	open, reads gauge
}

func (*distantFS) ParallelReads() int { return 32 }

func (f *distantFS) Open(ctx context.Context, path, version string) (reader.Source, error) {
	source, err := f.FS.Open(ctx, path, version)
	if err != nil {
		return nil, err
	}
	f.open.add(1)
	return distantSource{source, f}, nil
}

type distantSource struct {
	reader.Source
	fs *distantFS
}

func (distantSource) ParallelReads() int { return 32 }

func (s distantSource) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	s.fs.reads.add(1)
	defer s.fs.reads.add(-1)
	if s.fs.delay == 0 { // in a synctest bubble, concurrent timers that are due at once crash Go's race detector
		return s.Source.ReadAt(ctx, p, offset)
	}
	select {
	case <-time.After(s.fs.delay):
		return s.Source.ReadAt(ctx, p, offset)
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s distantSource) Close() error {
	s.fs.open.add(-1)
	if closer, ok := s.Source.(interface{ Close() error }); ok {
		return closer.Close()
	}
	return nil
}

var paddedSchema = schemaOf(field("id", int64Type), field("padding", stringType))

// paddedFiles has a file of about each size, in KiB. Its ids are 0 and up, with a row for every 4 KiB.
func paddedFiles(sizes ...int) (files fstest.MapFS, numRows []int) {
	files = fstest.MapFS{}
	bySize := map[int]*fstest.MapFile{}
	for i, size := range sizes {
		if bySize[size] == nil {
			rows := make([][]any, size/4)
			for id := range rows {
				rows[id] = []any{int64(id), strings.Repeat("x", 4<<10)}
			}
			bySize[size] = &fstest.MapFile{Data: testfile.Write(paddedSchema, rows, testfile.Options{Default: testfile.ColumnOptions{PageValues: 16}})}
		}
		files[fmt.Sprintf("t/%03d", i)], numRows = bySize[size], append(numRows, size/4)
	}
	return files, numRows
}

func repeated(n int, sizes ...int) (all []int) {
	for range n {
		all = append(all, sizes...)
	}
	return all
}

func TestRemoteFilesOverlapTheirRoundTrips(t *testing.T) {
	for name, c := range map[string]struct {
		sizes               []int
		where               string
		mostWaits, mostOpen int
	}{
		"small files":        {repeated(96, 200), "id >= 0", 3 * 3, 32},
		"without a filter":   {repeated(96, 200), "", 3 * 2, 32},
		"large files":        {repeated(18, 9<<10), "", 10, 7},
		"small ones between": {repeated(6, 9<<10, 200, 200), "", 3, 18},
	} {
		files, numRows := paddedFiles(c.sizes...)
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fs := &distantFS{FS: storage.FromFS(files), delay: roundTrip}
				s := newSession(t, "parqvec.threads=1", "spark.sql.files.minPartitionNum=1")
				frame := must(s.Load(t.Context(), scanexec.LoadOptions{FS: fs, Schema: paddedSchema}, "t"))
				if c.where != "" {
					frame = where(frame, c.where)
				}
				start, file, next := time.Now(), 0, int64(0)
				for batch, err := range frame.Batches(t.Context()) {
					for _, id := range must(vector.Values[int64](must(batch, err).Column(0))) {
						if id != next {
							t.Fatalf("file %d has the id %d, want %d", file, id, next)
						}
						if next++; int(next) == numRows[file] {
							file, next = file+1, 0
						}
					}
				}
				waits := int(time.Since(start) / roundTrip)
				// Footers have as many requests in flight as data has.
				if file != len(files) || waits > c.mostWaits || fs.open.most > c.mostOpen || fs.open.now > 0 || fs.reads.most > 2*32 {
					t.Errorf("read %d files in %d round trips, with up to %d open and %d reads in flight", file, waits, fs.open.most, fs.reads.most)
				}
			})
		})
	}
}

func TestRemoteFilesDecodeOnNoMoreThreadsThanAllowed(t *testing.T) {
	files, _ := paddedFiles(repeated(2, append(repeated(20, 200), 9<<10)...)...)
	synctest.Test(t, func(t *testing.T) {
		var decoders gauge
		slow := filter.Func("id", func(vector.Vector, vector.Bitmap) error {
			decoders.add(1)
			defer decoders.add(-1)
			time.Sleep(roundTrip / 10)
			return nil
		})
		s := newSession(t, "parqvec.threads=3", "spark.sql.files.minPartitionNum=1")
		frame := must(s.Load(t.Context(), scanexec.LoadOptions{FS: &distantFS{FS: storage.FromFS(files), delay: roundTrip}}, "t"))
		if err := loop(must(frame.Where(slow)).Batches(t.Context()), func() error { return nil }); err != nil || decoders.most != 3 {
			t.Errorf("up to %d goroutines decoded, and the error is %v", decoders.most, err)
		}
	})
}

// A replacedFS gives its files a new version and fails their reads, once isReplaced is set.
type replacedFS struct {
	distantFS
	isReplaced atomic.Bool
}

func (f *replacedFS) Stat(ctx context.Context, path string) (storage.Entry, error) {
	entry, err := f.distantFS.Stat(ctx, path)
	entry.Version = fmt.Sprint(f.isReplaced.Load())
	return entry, err
}

func (f *replacedFS) Open(ctx context.Context, path, _ string) (reader.Source, error) {
	source, err := f.distantFS.Open(ctx, path, "")
	if err != nil {
		return nil, err
	}
	return replacedSource{source.(distantSource), &f.isReplaced}, nil
}

type replacedSource struct {
	distantSource
	isReplaced *atomic.Bool
}

func (s replacedSource) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	n, err := s.distantSource.ReadAt(ctx, p, offset)
	if s.isReplaced.Load() {
		return 0, reader.ErrChanged
	}
	return n, err
}

// The page index, which is cached with the footer, rules out all rows while the column is still being prefetched.
func TestAnUnusedPrefetchDoesNotVouchForACachedFooter(t *testing.T) {
	rows := make([][]any, 40_000)
	for i := range rows {
		rows[i] = []any{int64(i + i/20_000*1000)}
	}
	columns := testfile.ColumnOptions{PageValues: 1000, Statistics: true, PageIndex: true}
	file := &fstest.MapFile{Data: testfile.Write(schemaOf(field("id", int64Type)), rows, testfile.Options{Default: columns})}
	for _, paths := range [][]string{{"a"}, {"a", "b"}} {
		synctest.Test(t, func(t *testing.T) {
			fs := &replacedFS{distantFS: distantFS{FS: storage.FromFS(fstest.MapFS{"a": file, "b": file}), delay: roundTrip}}
			s := newSession(t, "spark.sql.files.minPartitionNum=1")
			frame := where(must(s.Load(t.Context(), scanexec.LoadOptions{FS: fs}, paths...)), "id > 20100 AND id < 20200")
			scan := func() error {
				return loop(frame.Batches(t.Context()), func() error { return errors.New("a row matches") })
			}
			if err := scan(); err != nil {
				t.Fatal(err)
			}
			fs.isReplaced.Store(true)
			if err := scan(); !errors.Is(err, reader.ErrChanged) {
				t.Errorf("%v were replaced, and the error is %v", paths, err)
			}
		})
	}
}
