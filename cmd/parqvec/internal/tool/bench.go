package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

// A Timing has the minimum of each measure over several runs of a scan. Noise only
// ever adds time, and the first run pays for filling the buffer pool.
type Timing struct {
	Rows       int64   `json:"rows"`
	CPUMillis  float64 `json:"cpu_ms"`
	WallMillis float64 `json:"wall_ms"`
	Allocs     uint64  `json:"allocs"`
	AllocBytes uint64  `json:"alloc_bytes"`
	Kernels    string  `json:"kernels"`
	Runs       int     `json:"runs"`
}

// Bench opens, scans and closes the files again and again until that many
// seconds have passed, and at least once.
func (s Scan) Bench(ctx context.Context, seconds float64, work Work) (Timing, error) {
	var best Timing
	meter, metered := progress.From(ctx), time.Duration(0)
	for start, runs := time.Now(), 1; ; runs++ {
		run, err := s.timeOnce(ctx, work)
		if err != nil {
			return Timing{}, err
		}
		if runs == 1 {
			// The progress bar showed the first run's work. From here on it shows the elapsed time.
			best, s, ctx = run, s.quiet(), progress.With(ctx, nil)
			meter.Reset()
			meter.Expect(int64(seconds * float64(time.Second)))
		}
		elapsed := time.Since(start)
		meter.Advance(int64(elapsed - metered))
		metered = elapsed
		best.CPUMillis, best.WallMillis = min(best.CPUMillis, run.CPUMillis), min(best.WallMillis, run.WallMillis)
		best.Allocs, best.AllocBytes = min(best.Allocs, run.Allocs), min(best.AllocBytes, run.AllocBytes)
		if elapsed.Seconds() >= seconds {
			best.Runs = runs
			return best, nil
		}
	}
}

func (s Scan) timeOnce(ctx context.Context, work Work) (Timing, error) {
	// Reading these stops the world, so it stays outside both clocks.
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	cpuStart, startErr := processTime()
	start := time.Now()
	numRows, err := s.consume(ctx, work)
	wall := time.Since(start)
	cpuEnd, endErr := processTime()
	runtime.ReadMemStats(&after)
	return Timing{
		Rows:       numRows,
		CPUMillis:  millis(cpuEnd - cpuStart),
		WallMillis: millis(wall),
		Allocs:     after.Mallocs - before.Mallocs,
		AllocBytes: after.TotalAlloc - before.TotalAlloc,
		Kernels:    cpu.Kernels(),
	}, cmp.Or(err, startErr, endErr)
}

// Work says what a run does besides decoding.
type Work struct {
	Ordered bool // keeps the rows in order
	AsRows  bool // converts them to UnsafeRows
}

// consume runs the scan, and counts its rows.
func (s Scan) consume(ctx context.Context, work Work) (int64, error) {
	var numRows atomic.Int64
	var projections sync.Map // by worker
	use := func(batch *vector.Batch, worker int) error {
		numRows.Add(int64(batch.NumRows()))
		if !work.AsRows {
			return nil
		}
		projection, ok := projections.Load(worker)
		if !ok {
			var err error
			if projection, err = rowconv.NewProjection(batch.Schema()); err != nil {
				return err
			}
			projections.Store(worker, projection)
		}
		return each(projection.(*rowconv.Projection).Rows(batch), func(rowconv.UnsafeRow) error { return nil })
	}
	var err error
	if work.Ordered {
		err = s.withBatches(ctx, func(_ *vector.Schema, seq batches) error {
			return each(seq, func(batch *vector.Batch) error { return use(batch, 0) })
		})
	} else {
		err = s.forEach(ctx, use)
	}
	return numRows.Load(), err
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// WriteJSON prints the timing as one line of JSON.
func (t Timing) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(t) }

// WriteText prints the timing for people.
func (t Timing) WriteText(w io.Writer) error {
	_, err := fmt.Fprintf(w, `rows         %d
runs         %d
wall time    %.3f ms
CPU time     %.3f ms
allocations  %d, of %d bytes in all
kernels      %s
`, t.Rows, t.Runs, t.WallMillis, t.CPUMillis, t.Allocs, t.AllocBytes, t.Kernels)
	return err
}
