package scanexec_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A subject is a table in the folder t, with the rows that it holds. Its first column is a unique id.
type subject struct {
	files fstest.MapFS
	rows  [][]any
}

var wordSchema = schemaOf(fieldOfID(1, "id", int64Type), fieldOfID(2, "word", stringType))

// smallPages has several row groups and pages in a few rows. Its footer is so long that the first read holds no page.
var smallPages = testfile.Options{
	RowGroupRows: 6, Default: testfile.ColumnOptions{PageValues: 3, Statistics: true},
	Metadata: map[string]string{"padding": string(make([]byte, 66_000))},
}

// wordRows returns the ids from start up to end, but those that are deleted.
func wordRows(start, end int64, deleted ...int64) (rows [][]any) {
	for id := start; id < end; id++ {
		if !slices.Contains(deleted, id) {
			rows = append(rows, []any{id, fmt.Sprint("word ", id)})
		}
	}
	return rows
}

func wordFile(start, end int64) *fstest.MapFile {
	return &fstest.MapFile{Data: testfile.Write(wordSchema, wordRows(start, end), smallPages)}
}

func datasetSubject() subject {
	s := subject{fstest.MapFS{}, wordRows(0, 80)}
	for i := range int64(16) { // enough for several workers
		s.files[fmt.Sprintf("t/k=%d/%02d", i/8, i)] = &fstest.MapFile{Data: testfile.Write(wordSchema, wordRows(5*i, 5*i+5), testfile.Options{})}
	}
	s.files["t/k=1/15"] = wordFile(75, 80)
	for i := range s.rows {
		s.rows[i] = append(s.rows[i], int32(i/40))
	}
	return s
}

func deltaSubject() subject {
	table := testtable.New(schemaOf(field("id", int64Type), field("word", stringType)))
	table.Options = smallPages
	first, second := table.Append(wordRows(0, 10)), table.Append(wordRows(10, 20))
	table.Commit()
	table.Delete(first, testtable.ByUUID, 1, 7)
	table.Commit()
	table.Checkpoint(testtable.V2ParquetWithSidecars)
	table.Delete(second, testtable.Inline, 2)
	table.Append(wordRows(20, 30))
	table.Commit()
	return subject{table.Files, wordRows(0, 30, 1, 7, 12)}
}

func icebergSubject() subject {
	table := testtable.NewIceberg(wordSchema)
	table.Options = smallPages
	first, second := table.Append(wordRows(0, 10)), table.Append(wordRows(10, 20))
	table.Commit()
	table.DeletePositions(map[*testtable.Entry][]uint64{first: {1, 7}})
	table.DeleteByVector(second, 2)
	table.DeleteEqual(testtable.Partition{}, []int32{1}, wordRows(9, 11))
	table.Append(wordRows(20, 30))
	table.Commit()
	return subject{table.Files, wordRows(0, 30, 1, 7, 9, 10, 12)}
}

// A collector runs a frame, and passes on the rows of each batch. It may do so on several goroutines.
type collector func(ctx context.Context, frame *scanexec.Frame, add func([][]any)) error

func rowsOfBatch(batch *vector.Batch) (rows [][]any) {
	for row := range batch.Rows() {
		rows = append(rows, row.Values())
	}
	return rows
}

var collectors = map[string]collector{
	"Batches": func(ctx context.Context, frame *scanexec.Frame, add func([][]any)) error {
		for batch, err := range frame.Batches(ctx) {
			if err != nil {
				return err
			}
			add(rowsOfBatch(batch))
		}
		return nil
	},
	"ForEach": func(ctx context.Context, frame *scanexec.Frame, add func([][]any)) error {
		return frame.ForEach(ctx, func(batch *vector.Batch, _ scanexec.Origin) error {
			add(rowsOfBatch(batch))
			return nil
		})
	},
}

// A trial is one way to scan a subject.
type trial struct {
	subject
	session  *scanexec.Session
	collect  collector
	isRemote bool
}

// eachTrial runs test in a synctest bubble, which fails if a goroutine is left.
func eachTrial(t *testing.T, test func(*testing.T, trial)) {
	subjects := map[string]subject{
		"file": {fstest.MapFS{"t": wordFile(0, 30)}, wordRows(0, 30)}, "dataset": datasetSubject(),
		"Delta": deltaSubject(), "Iceberg": icebergSubject(), "sink": {compactedSink("fs:/t"), sinkRows(3, 4, 5, 6)},
	}
	for name, s := range subjects {
		for way, collect := range collectors {
			for _, threads := range []string{"1", "4"} {
				for _, isRemote := range []bool{false, true} {
					t.Run(fmt.Sprintf("%s/%s/threads=%s/remote=%v", name, way, threads, isRemote), func(t *testing.T) {
						session := newSession(t, "parqvec.threads="+threads, "spark.sql.parquet.columnarReaderBatchSize=4",
							"spark.sql.files.minPartitionNum="+threads)
						synctest.Test(t, func(t *testing.T) { test(t, trial{s, session, collect, isRemote}) })
					})
				}
			}
		}
	}
}

// run loads and scans the subject, calls onBatch for each batch, and returns the first error. It fails the test on a wrong
// row, on a missing one without an error, and on a leak. A frame that has failed must then scan as a new one does.
func (tr trial) run(t *testing.T, ctx context.Context, flaky *flakyFS, onBatch func()) error { //nolint:revive // t comes first
	t.Helper()
	var fs storage.FS = flaky
	if tr.isRemote {
		fs = &distantFS{FS: flaky}
	}
	leaked := mem.Track()
	frame, err := tr.session.Load(ctx, scanexec.LoadOptions{FS: fs}, "t")
	if err == nil {
		frame = where(frame, "id IS NOT NULL")
		err = tr.scan(t, ctx, frame, onBatch)
	}
	if n := leaked(); n > 0 || flaky.open.Load() != 0 {
		t.Fatalf("%d buffers and %d files leaked, and the error is %v", n, flaky.open.Load(), err)
	}
	if err != nil && frame != nil {
		if again := tr.scan(t, t.Context(), frame, func() {}); again != nil {
			t.Fatalf("the scan after %q gave %v", err, again)
		}
	}
	return err
}

func (tr trial) scan(t *testing.T, ctx context.Context, frame *scanexec.Frame, onBatch func()) error { //nolint:revive // t comes first
	t.Helper()
	var mu sync.Mutex
	var got [][]any
	err := tr.collect(ctx, frame, func(rows [][]any) {
		mu.Lock()
		defer mu.Unlock()
		got = append(got, rows...)
		onBatch()
	})
	byID := func(a, b []any) int { return cmp.Compare(a[0].(int64), b[0].(int64)) }
	slices.SortFunc(got, byID)
	want := tr.rows
	if err != nil {
		want = slices.DeleteFunc(slices.Clone(want), func(row []any) bool {
			_, found := slices.BinarySearchFunc(got, row, byID)
			return !found
		})
	}
	if diff := testfile.Diff(want, got); diff != "" {
		t.Fatalf("with the error %v: %s", err, diff)
	}
	return err
}

func TestAFailureAtEveryCall(t *testing.T) {
	eachTrial(t, func(t *testing.T, tr trial) {
		for call := int64(0); ; call++ {
			fs := newFlakyFS(tr.files, call)
			// A scan may succeed in spite of a call whose result it did not need.
			err := tr.run(t, t.Context(), fs, func() {})
			if err != nil && !errors.Is(err, errDisk) {
				t.Fatalf("a fault at call %d gave %v", call, err)
			}
			if fs.callsLeft.Load() >= 0 {
				if err != nil || call < 3 {
					t.Fatalf("%d sound calls gave %v", call, err)
				}
				return
			}
		}
	})
}

func TestACancellationAtEveryCallAndBatch(t *testing.T) {
	eachTrial(t, func(t *testing.T, tr trial) {
		for event := int64(1); ; event++ {
			ctx, cancel := context.WithCancel(t.Context())
			var events atomic.Int64
			count := func() {
				if events.Add(1) == event {
					cancel()
				}
			}
			fs := newFlakyFS(tr.files, math.MaxInt64)
			fs.onCall = count
			err := tr.run(t, ctx, fs, count)
			wasCancelled := ctx.Err() != nil
			cancel()
			if err != nil && (!wasCancelled || !errors.Is(err, context.Canceled)) {
				t.Fatalf("a cancellation at event %d gave %v", event, err)
			}
			if !wasCancelled {
				return
			}
		}
	})
}
