package reader_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// roundTrip passes on the fake clock of a synctest bubble, so that the time of a scan counts its waits exactly.
const roundTrip = time.Second

// A distantSource takes a round trip for each read.
type distantSource struct {
	file     []byte
	parallel int
	failAt   int64 // a byte that cannot be read, unless it is 0

	mu                     sync.Mutex
	calls, bytes           int64
	inFlight, mostInFlight int
}

var errUnreadable = errors.New("unreadable")

func (s *distantSource) ParallelReads() int { return s.parallel }

func (s *distantSource) ReadTail(_ context.Context, p []byte) (int, int64, error) {
	return copy(p, s.file[max(0, len(s.file)-len(p)):]), int64(len(s.file)), nil
}

func (s *distantSource) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	s.count(1, int64(len(p)))
	defer s.count(-1, 0)
	select {
	case <-time.After(roundTrip):
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if s.failAt > 0 && offset <= s.failAt && s.failAt < offset+int64(len(p)) {
		return 0, errUnreadable
	}
	return bytes.NewReader(s.file).ReadAt(p, offset)
}

func (s *distantSource) count(step int, size int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls, s.bytes, s.inFlight = s.calls+int64(max(step, 0)), s.bytes+size, s.inFlight+step
	s.mostInFlight = max(s.mostInFlight, s.inFlight)
}

func inBubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func openDistant(t *testing.T, source *distantSource, limits reader.Limits) *reader.File {
	t.Helper()
	f, err := reader.OpenSource(t.Context(), source, reader.OpenOptions{Limits: limits})
	if err != nil {
		t.Fatal(err)
	}
	source.calls, source.bytes = 0, 0
	return f
}

// bulkyRows have a position, a number in no order, and 500 bytes.
func bulkyRows(n int) [][]any {
	return makeRows(n, func(i int) []any {
		return []any{int64(i), int64(i * 7919 % 1000), strings.Repeat(string(rune('a'+i%26)), 500)}
	})
}

func bulkyFile(rows [][]any, opts testfile.Options) []byte {
	return testfile.Write(schemaOf(field("n", int64Type), field("k", int64Type), field("s", stringType)), rows, opts)
}

func rowsWhere(rows [][]any, keep func(n, k int64) bool) (kept [][]any) {
	for _, row := range rows {
		if keep(row[0].(int64), row[1].(int64)) {
			kept = append(kept, row)
		}
	}
	return kept
}

func TestSlowSourceTakesFewRoundTrips(t *testing.T) {
	rows := bulkyRows(20_000)
	columns := testfile.ColumnOptions{PageValues: 100, Statistics: true}
	many := bulkyFile(rows, testfile.Options{RowGroupRows: 1000, Default: columns})
	one := bulkyFile(rows, testfile.Options{Default: columns})
	columns.PageIndex, columns.BloomFilter = true, true
	indexed := bulkyFile(rows, testfile.Options{RowGroupRows: 1000, Default: columns})
	for name, c := range map[string]struct {
		file                []byte
		opts                reader.Options
		want                [][]any
		mostWaits, mostRead int
	}{
		"many row groups":           {many, reader.Options{}, rows, 1, len(many)},
		"one row group":             {one, reader.Options{}, rows, 1, len(one)},
		"a wide filter":             {many, reader.Options{Filter: filter.Lt("k", 500)}, rowsWhere(rows, func(_, k int64) bool { return k < 500 }), 3, len(many)},
		"statistics":                {many, reader.Options{Filter: filter.Lt("n", 2000)}, rows[:2000], 2, len(many) / 9},
		"no survivor":               {many, reader.Options{Filter: filter.Like("s", "%!%"), Columns: []string{"n"}}, nil, 3, len(many)},
		"two tests that never meet": {many, reader.Options{Filter: filter.And(filter.Eq("k", 1), filter.In("n", 0, 5000, 10_000, 15_000))}, nil, 1, len(many) / 50},
		"a look-up":                 {indexed, reader.Options{Filter: filter.Eq("n", 7777)}, rows[7777:7778], 4, 256 << 10},
		"a limit":                   {one, reader.Options{Limit: new(int64(5))}, rows[:5], 1, 3 << 20},
		"an offset":                 {one, reader.Options{Offset: 19_000}, rows[19_000:], 1, len(one)},
		"a narrow selection":        {many, reader.Options{Columns: []string{"n"}}, makeRows(len(rows), func(i int) []any { return rows[i][:1] }), 1, len(many) / 50},
	} {
		for _, c.opts.Threads = range []int{1, 3} {
			inBubble(t, name, func(t *testing.T) {
				source := &distantSource{file: c.file, parallel: 32}
				f := openDistant(t, source, reader.Limits{})
				start := time.Now()
				stats := wantRows(t, f, c.opts, c.want)
				if waits := int(time.Since(start) / roundTrip); waits > c.mostWaits || source.bytes > int64(c.mostRead) {
					t.Errorf("%d waits and %d bytes, want at most %d and %d", waits, source.bytes, c.mostWaits, c.mostRead)
				}
				if stats.ReadCalls != source.calls || stats.BytesRead != source.bytes {
					t.Errorf("the stats are %+v, after %d reads of %d bytes", stats, source.calls, source.bytes)
				}
			})
		}
	}
}

func TestPrefetchKeepsToItsBounds(t *testing.T) {
	rows := bulkyRows(20_000)
	for _, groupRows := range []int{500, 0} {
		file := bulkyFile(rows, testfile.Options{RowGroupRows: groupRows, Default: testfile.ColumnOptions{PageValues: 100}})
		synctest.Test(t, func(t *testing.T) {
			const scanBytes = 8 << 20
			source := &distantSource{file: file, parallel: 3}
			f := openDistant(t, source, reader.Limits{ScanBytes: scanBytes})
			for _, err := range f.Batches(t.Context(), reader.Options{Threads: 1, BatchSize: 10}) {
				time.Sleep(100 * roundTrip)
				if err != nil {
					t.Fatal(err)
				}
				break
			}
			if source.bytes > scanBytes/2 || source.inFlight > 0 {
				t.Errorf("one batch fetched %d bytes, and left %d reads in flight", source.bytes, source.inFlight)
			}
			stats := wantRows(t, f, reader.Options{Threads: 1}, rows)
			// The worker may make a read of its own.
			if source.mostInFlight < 3 || source.mostInFlight > 4 || stats.BytesRead > int64(len(file))*11/10 {
				t.Errorf("%d reads were in flight, and %d bytes were read of %d", source.mostInFlight, stats.BytesRead, len(file))
			}
		})
	}
}

func TestWorkersShareTheRowGroupOfASlowSource(t *testing.T) {
	rows := bulkyRows(40_000)
	for _, hasIndex := range []bool{false, true} {
		file := bulkyFile(rows, testfile.Options{Default: testfile.ColumnOptions{PageValues: 300, PageIndex: hasIndex}})
		for scanBytes, wantWorkers := range map[int64]int{0: 3, 64 << 20: 1} { // the limit is too tight to hold the row group
			synctest.Test(t, func(t *testing.T) {
				source := &distantSource{file: file, parallel: 32}
				f := openDistant(t, source, reader.Limits{ScanBytes: scanBytes})
				var sums [3]int64
				err := f.ForEach(t.Context(), reader.Options{Threads: 3}, func(batch *vector.Batch, from reader.Origin) error {
					for row := range batch.Rows() {
						sums[from.Worker] += row.Values()[0].(int64)
					}
					return nil
				})
				workers := len(slices.DeleteFunc(slices.Clone(sums[:]), func(sum int64) bool { return sum == 0 }))
				if err != nil || workers != wantWorkers || sums[0]+sums[1]+sums[2] != 40_000*39_999/2 || source.bytes > int64(len(file)) {
					t.Errorf("the workers' sums are %v, after %d bytes of %d, and the error %v", sums, source.bytes, len(file), err)
				}
				wantRows(t, f, reader.Options{Threads: 3, Filter: filter.Lt("k", 900)}, rowsWhere(rows, func(_, k int64) bool { return k < 900 }))
			})
		}
	}
}

// A page index lets a worker start in the middle of a chunk, before the prefetcher has got there.
func TestAWorkerThatIsAheadLeavesThePrefetchesOfOthers(t *testing.T) {
	rows := bulkyRows(50_000)
	file := bulkyFile(rows, testfile.Options{Default: testfile.ColumnOptions{PageValues: 300, PageIndex: true, Statistics: true}})
	synctest.Test(t, func(t *testing.T) {
		var took [2]time.Duration
		for i, threads := range []int{1, 4} {
			source := &distantSource{file: file, parallel: 3}
			f, start := openDistant(t, source, reader.Limits{}), time.Now()
			var numRows atomic.Int64
			err := f.ForEach(t.Context(), reader.Options{Threads: threads, Filter: filter.Ge("n", 900)}, func(batch *vector.Batch, _ reader.Origin) error {
				numRows.Add(int64(batch.NumRows()))
				return nil
			})
			if took[i] = time.Since(start); err != nil || numRows.Load() != 50_000-900 || source.bytes > int64(len(file)) {
				t.Errorf("%d threads got %d rows from %d bytes of %d, and the error %v", threads, numRows.Load(), source.bytes, len(file), err)
			}
		}
		if took[1] > took[0] {
			t.Errorf("one thread took %v, and four took %v", took[0], took[1])
		}
	})
}

func TestPrefetchStartsBeforeTheFirstBatch(t *testing.T) {
	file := bulkyFile(bulkyRows(4000), testfile.Options{RowGroupRows: 1000})
	synctest.Test(t, func(t *testing.T) {
		s, err := openDistant(t, &distantSource{file: file, parallel: 8}, reader.Limits{}).Scan(t.Context(), reader.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		start := time.Now()
		s.Prefetch()
		time.Sleep(roundTrip)
		numRows := 0
		for batch, err := range s.Batches() {
			if err != nil {
				t.Fatal(err)
			}
			numRows += batch.NumRows()
		}
		if numRows != 4000 || time.Since(start) != roundTrip {
			t.Errorf("read %d rows in %v", numRows, time.Since(start))
		}
	})
}

func TestFailedPrefetchIsReportedOnlyWhenNeeded(t *testing.T) {
	rows := bulkyRows(4000)
	file := bulkyFile(rows, testfile.Options{RowGroupRows: 1000})
	synctest.Test(t, func(t *testing.T) {
		f := openDistant(t, &distantSource{file: file, parallel: 8, failAt: int64(len(file)) * 5 / 8}, reader.Limits{})
		got, _, err := scanRows(f, reader.Options{})
		if diff := testfile.Diff(rows[:2000], got); !errors.Is(err, errUnreadable) || diff != "" {
			t.Errorf("got the error %v: %s", err, diff)
		}
	})
}

func TestRandomScansOfASlowSource(t *testing.T) {
	rows := bulkyRows(3000)
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 7))
		columns := testfile.ColumnOptions{PageValues: 20 + rng.IntN(400), Statistics: true, PageIndex: rng.IntN(2) == 0, BloomFilter: rng.IntN(2) == 0}
		file := bulkyFile(rows, testfile.Options{RowGroupRows: 100 << rng.IntN(6), Default: columns})
		first, bound := rng.Int64N(3000), rng.Int64N(1000)
		opts := reader.Options{Threads: 1 + rng.IntN(3), RowRanges: []reader.RowRange{{Start: first / 4, End: 1500 + first}}}
		passes := func(int64) bool { return true }
		switch rng.IntN(3) {
		case 0:
			opts.Filter, passes = filter.Lt("k", bound), func(k int64) bool { return k < bound }
		case 1:
			opts.Filter, passes = filter.Eq("k", bound), func(k int64) bool { return k == bound }
		}
		want := rowsWhere(rows, func(n, k int64) bool { return first/4 <= n && n < 1500+first && passes(k) })
		synctest.Test(t, func(t *testing.T) {
			limits := reader.Limits{ScanBytes: int64(rng.IntN(3)) * 6 << 20}
			wantRows(t, openDistant(t, &distantSource{file: file, parallel: rng.IntN(6)}, limits), opts, want)
		})
	}
}
