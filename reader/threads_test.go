package reader_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// inflated overstates the sizes of chunks, so that a small file is split into many tasks.
func inflated(opts testfile.Options, bytesPerRow int64) testfile.Options {
	opts.BendFooter = func(footer testfile.Struct) {
		for i := range footer[4].(testfile.List) {
			footer.At(4, i, 1, 0, 3)[6] = footer.At(4, i)[3].(int64) * bytesPerRow
		}
	}
	return opts
}

func TestThreadsGiveTheSameRows(t *testing.T) {
	t.Parallel()
	var numShared atomic.Int64
	eachSeed(t, 80, func(t *testing.T, rng *rand.Rand) {
		schema := testfile.RandomSchema(rng)
		rows := testfile.RandomRows(rng, schema, 1+rng.IntN(700))
		f := open(t, testfile.Write(schema, rows, inflated(testfile.RandomOptions(rng, schema), 1<<17)))
		for range 3 {
			opts, passes := randomBatching(rng), everyRow
			opts.Threads, opts.ReadAhead, opts.RowIndexes = 2+rng.IntN(3), []int64{0, 1, 1 << 30}[rng.IntN(3)], true
			if rng.IntN(2) == 0 {
				chooseRows(rng, &opts, len(rows))
			}
			if rng.IntN(2) == 0 {
				c := conditionMaker{rng, rows, targetsOf(schema)}.condition(2)
				opts.Filter, passes = c.predicate, func(i int) bool { return c.eval(rows[i]) == yes }
			}
			indexes := chosen(opts, len(rows), passes)
			wantChosen(t, f, opts, rows, indexes)

			busy, found := make([]atomic.Bool, opts.Threads), make([][]int64, opts.Threads)
			err := f.ForEach(t.Context(), opts, func(batch *vector.Batch, from reader.Origin) error {
				defer busy[from.Worker].Store(false)
				group, _ := f.RowGroup(from.RowGroup)
				if first := batch.RowIndexes()[0]; busy[from.Worker].Swap(true) || first < group.FirstRow || first >= group.FirstRow+group.NumRows {
					return fmt.Errorf("row %d came from %+v, or calls overlap", first, from)
				}
				for i, index := range batch.RowIndexes() {
					if diff := testfile.Diff(rows[index:index+1], [][]any{batch.Row(i).Values()}); diff != "" {
						return errors.New(diff)
					}
				}
				found[from.Worker] = append(found[from.Worker], batch.RowIndexes()...)
				numShared.Add(int64(from.Worker))
				return nil
			})
			if got := slices.Sorted(slices.Values(slices.Concat(found...))); err != nil || !slices.Equal(got, indexes) {
				t.Fatalf("ForEach gave %v and the rows %v, want %v", err, got, indexes)
			}

			_, several, _ := scanRows(f, opts)
			opts.Threads = 1
			_, one, _ := scanRows(f, opts)
			if several.RowsReturned != one.RowsReturned || several.RowGroupsRead != one.RowGroupsRead || several.RowsSkippedByOffset != one.RowsSkippedByOffset {
				t.Errorf("one thread counts %+v, and several %+v", one, several)
			}
		}
	})
	if numShared.Load() == 0 {
		t.Error("only worker 0 ever ran")
	}
}

// largeFile has one row group of 10,000 numbers, whose footer states 1.3 GB.
func largeFile(t *testing.T, opts testfile.Options) *reader.File {
	opts.Default.PageValues = 100
	return open(t, countingFile(10_000, inflated(opts, 1<<17)))
}

func numWorkers() int {
	var profile bytes.Buffer
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1)
	return strings.Count(profile.String(), `"parqvec.worker":`)
}

// Each test in a bubble also shows that no goroutine is left when it ends.

func TestWorkersShareOneRowGroup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var all sync.WaitGroup
		all.Add(3)
		arrived := make([]sync.Once, 3)
		var rows atomic.Int64
		err := largeFile(t, testfile.Options{}).ForEach(t.Context(), reader.Options{Threads: 3}, func(batch *vector.Batch, from reader.Origin) error {
			arrived[from.Worker].Do(all.Done)
			all.Wait()
			rows.Add(int64(batch.NumRows()))
			return nil
		})
		if err != nil || rows.Load() != 10_000 {
			t.Errorf("got %v and %d rows", err, rows.Load())
		}
	})
}

func TestReadAheadIsBoundedAndStopsWithTheLoop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, err := largeFile(t, testfile.Options{}).Scan(t.Context(), reader.Options{Threads: 3, BatchSize: 4, ReadAhead: 3000})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		if _, err := s.Next(); err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		// A copy of four numbers counts as 288 bytes, and each worker holds one batch more.
		if ahead := s.Stats().RowsReturned / 4; ahead < 11 || ahead > 11+2*3+2 || numWorkers() != 3 {
			t.Errorf("%d workers are %d batches ahead", numWorkers(), ahead)
		}
	})
}

func TestSmallScansStartNoWorker(t *testing.T) {
	large := largeFile(t, testfile.Options{RowGroupRows: 2000, Default: testfile.ColumnOptions{Statistics: true}})
	lookup := where(t, "n = 5")
	fields := make([]vector.Field, 2000)
	for i := range fields {
		fields[i] = field(fmt.Sprint("c", i), int64Type)
	}
	nulls := makeRows(100, func(int) []any { return make([]any, len(fields)) })
	wide := open(t, testfile.Write(schemaOf(fields...), nulls, inflated(testfile.Options{}, 1<<17)))
	for name, c := range map[string]struct {
		f    *reader.File
		opts reader.Options
	}{
		"small file": {open(t, countingFile(10_000, testfile.Options{RowGroupRows: 100})), reader.Options{Threads: 4}},
		"one thread": {large, reader.Options{Threads: 1}},
		"few rows":   {large, reader.Options{Threads: 4, Limit: new(int64(10))}},
		"no column":  {large, reader.Options{Threads: 4, Columns: []string{}}},
		"wide file":  {wide, reader.Options{Threads: 4}},
		"look-up":    {large, reader.Options{Threads: 4, Filter: lookup.Filter}},
	} {
		err := c.f.ForEach(t.Context(), c.opts, func(*vector.Batch, reader.Origin) error { return fmt.Errorf("%d workers", numWorkers()) })
		if err == nil || err.Error() != "0 workers" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFailuresStopAllWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := reader.Options{Threads: 3, BatchSize: 10}
		damaged := largeFile(t, testfile.Options{BendPage: func(p *testfile.Page) {
			if p.Index == 50 || p.Index == 70 {
				p.Values = nil
			}
		}})
		if rows, _, err := scanRows(damaged, opts); !errors.Is(err, reader.ErrCorrupt) || len(rows) < 4991 || len(rows) > 5000 {
			t.Errorf("got %v after %d rows, want the first fault after the rows before it", err, len(rows))
		}

		f, errMine := largeFile(t, testfile.Options{}), errors.New("mine")
		if err := f.ForEach(t.Context(), opts, func(*vector.Batch, reader.Origin) error { return errMine }); !errors.Is(err, errMine) {
			t.Errorf("got %v", err)
		}
		s, _ := damaged.Scan(t.Context(), opts)
		defer s.Close()
		wantKnownKind(t, s.ForEach(func(*vector.Batch, reader.Origin) error { return nil }))
		_, err := s.Next()
		wantMessage(t, err, "run by ForEach")
		ctx, cancel := context.WithCancel(t.Context())
		if err := f.ForEach(ctx, opts, func(*vector.Batch, reader.Origin) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		defer func() {
			if got := recover(); got != "mine" {
				t.Errorf("the caller saw the panic %v", got)
			}
		}()
		_ = f.ForEach(t.Context(), opts, func(*vector.Batch, reader.Origin) error { panic("mine") })
	})
}
