package scanexec_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

var errDisk, errMine = errors.New("disk on fire"), errors.New("mine")

// A flakyFS fails one of its calls, and counts open files and bytes read.
type flakyFS struct {
	storage.FS
	callsLeft, open, bytesRead atomic.Int64
	onCall                     func() // may be nil
}

func newFlakyFS(files fstest.MapFS, soundCalls int64) *flakyFS {
	f := &flakyFS{FS: storage.FromFS(files)}
	f.callsLeft.Store(soundCalls)
	return f
}

func (f *flakyFS) fails() bool {
	if f.onCall != nil {
		f.onCall()
	}
	return f.callsLeft.Add(-1) == -1
}

func (f *flakyFS) Stat(ctx context.Context, path string) (storage.Entry, error) {
	if f.fails() {
		return storage.Entry{}, errDisk
	}
	return f.FS.Stat(ctx, path)
}

func (f *flakyFS) List(ctx context.Context, dir string) ([]storage.Entry, error) {
	if f.fails() {
		return nil, errDisk
	}
	return f.FS.List(ctx, dir)
}

func (f *flakyFS) Open(ctx context.Context, path, version string) (reader.Source, error) {
	if f.fails() {
		return nil, errDisk
	}
	source, err := f.FS.Open(ctx, path, version)
	if err == nil {
		f.open.Add(1)
	}
	return flakySource{source, f}, err
}

type flakySource struct {
	reader.Source
	fs *flakyFS
}

func (s flakySource) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	if s.fs.fails() {
		return 0, errDisk
	}
	s.fs.bytesRead.Add(int64(len(p)))
	return s.Source.ReadAt(ctx, p, offset)
}

func (s flakySource) ReadTail(ctx context.Context, p []byte) (int, int64, error) {
	if s.fs.fails() {
		return 0, 0, errDisk
	}
	return s.Source.ReadTail(ctx, p)
}

func (s flakySource) Close() error {
	s.fs.open.Add(-1)
	return nil
}

func countUpTo(n int64) (rows [][]any) {
	for i := range n {
		rows = append(rows, []any{i})
	}
	return rows
}

// mixedFiles has enough small files to be read concurrently, and one that is cut into pieces.
func mixedFiles() fstest.MapFS {
	files := fstest.MapFS{"t/k=2/large": parquet(idSchema, countUpTo(130)...)}
	for i := range int64(16) {
		files[fmt.Sprintf("t/k=1/%02d", i)] = parquet(idSchema, ids(i)...)
	}
	return files
}

// A runFunc runs a frame until use fails.
type runFunc func(ctx context.Context, frame *scanexec.Frame, use func() error) error

func loop[T any](seq iter.Seq2[T, error], use func() error) error {
	for _, err := range seq {
		if err == nil {
			err = use()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var waysToRun = map[string]runFunc{
	"Batches": func(ctx context.Context, f *scanexec.Frame, use func() error) error { return loop(f.Batches(ctx), use) },
	"Rows": func(ctx context.Context, f *scanexec.Frame, use func() error) error {
		return loop(f.UnsafeRows(ctx), use)
	},
	"ForEach": func(ctx context.Context, f *scanexec.Frame, use func() error) error {
		return f.ForEach(ctx, func(*vector.Batch, scanexec.Origin) error { return use() })
	},
}

// eachWayToRun runs test in a synctest bubble, which fails if a goroutine is left.
func eachWayToRun(t *testing.T, test func(t *testing.T, s *scanexec.Session, run runFunc)) {
	for name, run := range waysToRun {
		for _, threads := range []string{"1", "6"} {
			t.Run(name+"/threads="+threads, func(t *testing.T) {
				s := newSession(t, "parqvec.threads="+threads, "spark.sql.files.maxPartitionBytes=5000",
					"spark.sql.files.openCostInBytes=0", "spark.sql.files.minPartitionNum=1")
				synctest.Test(t, func(t *testing.T) { test(t, s, run) })
			})
		}
	}
}

func TestEveryFailedCallIsReported(t *testing.T) {
	files := mixedFiles()
	eachWayToRun(t, func(t *testing.T, s *scanexec.Session, run runFunc) {
		for call := int64(0); ; call++ {
			fs := newFlakyFS(files, call)
			frame, err := s.Load(t.Context(), scanexec.LoadOptions{FS: fs}, "t")
			if err == nil {
				err = run(t.Context(), where(frame, "id < 20 OR id > 120"), func() error { return nil })
			}
			if failed := fs.callsLeft.Load() < 0; fs.open.Load() != 0 || failed != errors.Is(err, errDisk) || !failed && err != nil {
				t.Fatalf("a fault at call %d gave %v, and left %d files open", call, err, fs.open.Load())
			} else if !failed {
				return
			}
		}
	})
}

func TestAFailedLookForALogDoesNotHideTheTable(t *testing.T) {
	files := fstest.MapFS{"t/_delta_log/00000000000000000000.json": {}, "t/k=1/removed": parquet(idSchema, ids(1)...)}
	for call := range int64(20) {
		_, err := newSession(t).Load(t.Context(), scanexec.LoadOptions{FS: newFlakyFS(files, call)}, "t/k=1")
		if !errors.Is(err, errDisk) && !errors.Is(err, reader.ErrUnsupported) {
			t.Errorf("a fault at call %d gave %v", call, err)
		}
	}
}

func TestUsersFailuresLeaveNothingOpen(t *testing.T) {
	eachWayToRun(t, func(t *testing.T, s *scanexec.Session, run runFunc) {
		fs := newFlakyFS(mixedFiles(), math.MaxInt64)
		all := must(s.Load(t.Context(), scanexec.LoadOptions{FS: fs}, "t"))
		for _, frame := range []*scanexec.Frame{all, where(all, "k = 2")} {
			for _, inFilter := range []bool{false, true} {
				for _, how := range []string{"error", "panic", "cancel"} {
					ctx, cancel := context.WithCancel(t.Context())
					var calls atomic.Int64
					fail := func() error {
						switch how {
						case "error":
							return errMine
						case "panic":
							panic(errMine)
						}
						cancel()
						calls.Add(1)
						return nil
					}
					want := errMine
					if how == "cancel" {
						want = context.Canceled
					}
					failing := frame
					if inFilter {
						failing = must(frame.Where(filter.Func("id", func(vector.Vector, vector.Bitmap) error { return fail() })))
					}
					panicked, err := caught(func() error { return run(ctx, failing, fail) })
					cancel()
					if !errors.Is(err, want) || panicked != (how == "panic") || fs.open.Load() != 0 || calls.Load() > 6 {
						t.Errorf("%s, in the filter: %v: got %v after %d calls, with %d files open", how, inFilter, err, calls.Load(), fs.open.Load())
					}
				}
			}
		}
	})
}

// caught returns the error that run returns or panics with.
func caught(run func() error) (panicked bool, err error) {
	defer func() {
		if value := recover(); value != nil {
			panicked, err = true, value.(error)
		}
	}()
	return false, run()
}

func TestPiecesShareAFooter(t *testing.T) {
	files := fstest.MapFS{"t/a": parquet(idSchema, countUpTo(2000)...)}
	fs, size := newFlakyFS(files, math.MaxInt64), int64(len(files["t/a"].Data))
	frame := must(newSession(t, "spark.sql.files.maxPartitionBytes=2000").Load(t.Context(), scanexec.LoadOptions{FS: fs, Schema: idSchema}, "t"))
	if n := must(frame.Count(t.Context())); n != 2000 || fs.bytesRead.Load() > size {
		t.Errorf("counted %d rows, and read %d bytes of %d", n, fs.bytesRead.Load(), size)
	}
}

func TestFileThatChangesBetweenItsPieces(t *testing.T) {
	for _, numRows := range []int64{100, 300} {
		files := fstest.MapFS{"t/a": parquet(idSchema, countUpTo(200)...)}
		frame := load(t, newSession(t, "spark.sql.files.maxPartitionBytes=2000"), files, scanexec.LoadOptions{})
		other := parquet(idSchema, countUpTo(numRows)...)
		err := loop(frame.Batches(t.Context()), func() error { files["t/a"] = other; return nil })
		wantError(t, err, "t/a")
		if !errors.Is(err, reader.ErrChanged) {
			t.Errorf("%d rows in place of 200 gave %v", numRows, err)
		}
	}
}
