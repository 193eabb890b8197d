package reader_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

const faultRows = 3000

func faultRow(i int) []any { return []any{int64(i), fmt.Sprint("w", i%7), []any{int32(i), nil}} }

// faultFile has every structure that a scan may read. It is large enough for several workers, and its
// footer is so long that it takes two reads, which include no index.
func faultFile() []byte {
	all := testfile.ColumnOptions{PageValues: 250, Statistics: true, PageIndex: true, BloomFilter: true, EncodingStats: true}
	words := all
	words.Encoding, words.BloomFilter = testfile.RLEDictionary, false
	schema := schemaOf(field("n", int64Type), field("word", stringType), field("list", listOf(int32Type)))
	return testfile.Write(schema, makeRows(faultRows, faultRow), inflated(testfile.Options{
		RowGroupRows: 1000, Default: all, Columns: map[string]testfile.ColumnOptions{"word": words},
		Metadata: map[string]string{"padding": string(make([]byte, 70_000))},
	}, 1<<13))
}

// A flakySource fails one of its reads, and no later one, so that a retry would hide the failure.
type flakySource struct {
	file      []byte
	spoil     func(n int) (int, error)
	readsLeft atomic.Int64
}

func (s *flakySource) ReadAt(_ context.Context, p []byte, offset int64) (int, error) {
	if s.readsLeft.Add(-1) == -1 {
		return s.spoil(len(p))
	}
	return bytes.NewReader(s.file).ReadAt(p, offset)
}

func (s *flakySource) ReadTail(ctx context.Context, p []byte) (int, int64, error) {
	n, err := s.ReadAt(ctx, p, int64(len(s.file)-len(p)))
	return n, int64(len(s.file)), err
}

// A scanFunc scans to the end, and calls use for each batch.
type scanFunc func(ctx context.Context, f *reader.File, opts reader.Options, use func()) error

func drain(ctx context.Context, f *reader.File, opts reader.Options, use func()) error {
	for _, err := range f.Batches(ctx, opts) {
		if err != nil {
			return err
		}
		use()
	}
	return nil
}

func forEach(ctx context.Context, f *reader.File, opts reader.Options, use func()) error {
	return f.ForEach(ctx, opts, func(*vector.Batch, reader.Origin) error { use(); return nil })
}

// eachWayToScan runs test in a synctest bubble, which fails if a goroutine is left. With the build tag parqvec_poison,
// it also fails if a buffer is.
func eachWayToScan(t *testing.T, test func(t *testing.T, scan scanFunc)) {
	for name, way := range map[string]scanFunc{"Batches": drain, "ForEach": forEach} {
		for _, threads := range []int{1, 3} {
			t.Run(fmt.Sprint(name, "/threads=", threads), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					test(t, func(ctx context.Context, f *reader.File, opts reader.Options, use func()) error {
						opts.Threads = threads
						leaked := mem.Track()
						defer func() {
							if n := leaked(); n > 0 {
								t.Errorf("%d buffers leaked", n)
							}
						}()
						return way(ctx, f, opts, use)
					})
				})
			})
		}
	}
}

func TestEveryFailedReadIsReported(t *testing.T) {
	file, errDisk := faultFile(), errors.New("disk on fire")
	queries := []reader.Options{
		{}, {Offset: 1600}, {RowRanges: []reader.RowRange{{10, 20}, {900, 1100}}},
		where(t, "n IN (5, 1700, 2999)"), where(t, "n > 1400"), where(t, "word = 'w35'"),
		where(t, "word = 'w3' AND n < 1300"), where(t, "n = 7 OR word = 'w35' OR n = 2500 OR list IS NULL"),
	}
	faults := []struct{ given, want error }{{errDisk, errDisk}, {io.EOF, io.ErrUnexpectedEOF}, {nil, io.ErrUnexpectedEOF}}
	eachWayToScan(t, func(t *testing.T, scan scanFunc) {
		for i, opts := range queries {
			for read := int64(0); ; read++ {
				fault := faults[(int(read)+i)%len(faults)]
				source := &flakySource{file: file, spoil: func(n int) (int, error) { return n / 2, fault.given }}
				source.readsLeft.Store(read)
				f, err := reader.OpenSource(t.Context(), source, reader.OpenOptions{})
				if err == nil {
					err = scan(t.Context(), f, opts, func() {})
				}
				if source.readsLeft.Load() >= 0 {
					if err != nil || read < 4 {
						t.Errorf("query %d gave %v in %d sound reads", i, err, read)
					}
					break
				}
				if !errors.Is(err, fault.want) || errors.Is(err, reader.ErrCorrupt) {
					t.Errorf("query %d: half of read %d, with %v, gave %v", i, read, fault.given, err)
				}
			}
		}
	})
}

// An eagerSource reports the end of the file along with its last bytes, as an io.ReaderAt may.
type eagerSource struct{ flakySource }

func (s *eagerSource) ReadTail(ctx context.Context, p []byte) (int, int64, error) {
	n, size, _ := s.flakySource.ReadTail(ctx, p)
	return n, size, io.EOF
}

func TestWholeTailMayComeWithEOF(t *testing.T) {
	source := &eagerSource{flakySource{file: faultFile()}}
	source.readsLeft.Store(math.MaxInt64)
	if f, err := reader.OpenSource(t.Context(), source, reader.OpenOptions{}); err != nil || f.NumRows() != faultRows {
		t.Errorf("got %v", err)
	}
}

func TestLocalFileShrinksInMidScan(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shrinking.parquet")
	if err := os.WriteFile(path, faultFile(), 0o600); err != nil {
		t.Fatal(err)
	}
	f, err := reader.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	err = drain(t.Context(), f, reader.Options{Threads: 1}, func() {
		if err := os.Truncate(path, 100); err != nil {
			t.Fatal(err)
		}
	})
	wantMessage(t, err, path, "row group 1")
	if !errors.Is(err, reader.ErrChanged) {
		t.Errorf("got %v", err)
	}
}

// calling returns options whose filter calls do for each batch of 10 rows, and matches nothing.
func calling(do func() error) reader.Options {
	return reader.Options{BatchSize: 10, Filter: filter.Func("n", func(vector.Vector, vector.Bitmap) error { return do() })}
}

func TestCancellationIsSeenWithinABatch(t *testing.T) {
	f := open(t, faultFile())
	eachWayToScan(t, func(t *testing.T, scan scanFunc) {
		for _, inFilter := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			var calls atomic.Int64
			use, opts := func() { cancel(); calls.Add(1) }, reader.Options{BatchSize: 10}
			if inFilter {
				opts = calling(func() error { use(); return nil })
			}
			// Each worker may have begun one batch.
			if err := scan(ctx, f, opts, use); !errors.Is(err, context.Canceled) || calls.Load() > 3 {
				t.Errorf("got %v after %d calls; in the filter: %v", err, calls.Load(), inFilter)
			}
			cancel()
		}
	})
}

func TestACancellationAtEveryBatch(t *testing.T) {
	f := open(t, faultFile())
	eachWayToScan(t, func(t *testing.T, scan scanFunc) {
		for last := int64(1); ; last++ {
			ctx, cancel := context.WithCancel(t.Context())
			var batches atomic.Int64
			err := scan(ctx, f, reader.Options{BatchSize: 125}, func() {
				if batches.Add(1) == last {
					cancel()
				}
			})
			cancel()
			if err == nil && batches.Load() < faultRows/125 || err != nil && (batches.Load() < last || !errors.Is(err, context.Canceled)) {
				t.Fatalf("a cancellation at batch %d gave %v after %d batches", last, err, batches.Load())
			}
			if batches.Load() < last {
				return
			}
		}
	})
}

func TestUsersFailuresLeaveNoWorker(t *testing.T) {
	f, errMine := open(t, faultFile()), errors.New("mine")
	eachWayToScan(t, func(t *testing.T, scan scanFunc) {
		if err := scan(t.Context(), f, calling(func() error { return errMine }), nil); !errors.Is(err, errMine) {
			t.Errorf("a filter's error gave %v", err)
		}
		for _, opts := range []reader.Options{{BatchSize: 10}, calling(func() error { panic(errMine) })} {
			func() {
				defer func() {
					if got := recover(); got != any(errMine) {
						t.Errorf("the caller saw the panic %v", got)
					}
				}()
				_ = scan(t.Context(), f, opts, func() { panic(errMine) })
			}()
		}
		wantRows(t, f, reader.Options{}, makeRows(faultRows, faultRow))
	})
}

func TestGoroutinesShareAFile(t *testing.T) {
	f, lookup := open(t, faultFile()), where(t, "n IN (5, 2999) AND word <> 'x'")
	var wg sync.WaitGroup
	for i := range 6 {
		wg.Go(func() {
			opts, want := reader.Options{Offset: int64(500 * i)}, makeRows(faultRows, faultRow)[500*i:]
			if i%2 == 0 {
				opts, want = lookup, [][]any{faultRow(5), faultRow(2999)}
			}
			opts.Threads = 1 + i%3
			rows, _, err := scanRows(f, opts)
			if diff := testfile.Diff(want, rows); err != nil || diff != "" {
				t.Error(err, diff)
			}
			if group, err := f.RowGroup(1); err != nil || group.Columns[0].Statistics.Min != int64(1000) {
				t.Error(err, group)
			}
		})
	}
	wg.Wait()
}

func TestWithSourceReadsNoFooter(t *testing.T) {
	file := countingFile(3, testfile.Options{})
	f, first := openSpy(t, file)
	second := &spySource{file: file}
	f.Close()
	if !first.closed {
		t.Error("the first source stayed open")
	}
	again := f.WithSource(second)
	wantRows(t, again, reader.Options{}, numbers(0, 1, 2))
	again.Close()
	if len(first.reads) != 0 || len(second.reads) != 1 || second.tails != 0 || !second.closed {
		t.Errorf("the sources are %+v and %+v", first, second)
	}
}
