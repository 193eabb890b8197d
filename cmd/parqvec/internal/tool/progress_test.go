package tool

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// hundredRows returns the path of a file whose column n counts from 0, in row groups of 50.
func hundredRows(t *testing.T) string {
	rows := make([][]any, 100)
	for i := range rows {
		rows[i] = []any{int32(i)}
	}
	schema := &vector.Schema{Fields: []vector.Field{{Name: "n", Type: vector.Type{Kind: vector.KindInt32}}}}
	file := testfile.Write(schema, rows, testfile.Options{RowGroupRows: 50, Default: testfile.ColumnOptions{Statistics: true}})
	path := filepath.Join(t.TempDir(), "n.parquet")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func percentOf(meter *progress.Meter) int {
	done, total := meter.Read()
	return int(100*done/total + 0.5)
}

func TestScansAdvanceTheMeter(t *testing.T) {
	path := hundredRows(t)
	for name, c := range map[string]struct {
		numFiles int
		opts     reader.Options
		want     []int // at each batch, and at the end
	}{
		"file":    {1, reader.Options{BatchSize: 25}, []int{25, 50, 75, 100, 100}},
		"window":  {1, reader.Options{BatchSize: 10, Offset: 40, Limit: new(int64(20))}, []int{50, 100, 100}},
		"pruned":  {1, reader.Options{Filter: filter.Eq("n", 3)}, []int{50, 100}},
		"dataset": {2, reader.Options{}, []int{25, 50, 75, 100, 100}},
	} {
		var meter progress.Meter
		var got []int
		c.opts.Threads = 1
		scan := Scan{Input: NewInput(slices.Repeat([]string{path}, c.numFiles)), Options: c.opts}
		err := scan.withBatches(progress.With(t.Context(), &meter), func(_ *vector.Schema, seq batches) error {
			return each(seq, func(*vector.Batch) error {
				got = append(got, percentOf(&meter))
				return nil
			})
		})
		if got = append(got, percentOf(&meter)); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c.want)
		}
	}
}

func TestVerifyAdvancesTheMeter(t *testing.T) {
	var meter progress.Meter
	ctx, in := progress.With(context.Background(), &meter), Input{}
	for fault := range in.faultsOf(ctx, hundredRows(t)) {
		t.Error(fault)
	}
	if got := percentOf(&meter); got != 100 {
		t.Errorf("ended at %d%%", got)
	}
}

func TestProgressBar(t *testing.T) {
	var screen strings.Builder
	start := time.Now().Add(time.Hour) // far from the real time of other output
	bar := NewProgressBar(&screen, 29, start)
	step := func(work int64, after time.Duration, want string) {
		t.Helper()
		bar.Meter.Advance(work)
		bar.Tick(start.Add(after))
		if got := strings.TrimRight(screen.String(), " "); got != want {
			t.Errorf("after %v: got %q, want %q", after, got, want)
		}
		screen.Reset()
	}
	bar.Meter.Expect(32)
	step(1, 0, "")
	step(8, 45*time.Second, "\r|█▏  | 28%  1:55 left")
	step(0, time.Minute, "") // it has not moved
	other := bar.Above(&screen)
	_, _ = io.WriteString(other, "half a")
	step(1, time.Minute, "\r"+strings.Repeat(" ", 28)+"\rhalf a")
	_, _ = io.WriteString(other, " line\n")
	step(99, time.Minute, " line\n\r|████| 100%  0:00 left")
	bar.Meter.Reset()
	step(3<<19, time.Minute, "\r1.5 MiB read")
}

func TestProgressBarAllocatesNothing(t *testing.T) {
	bar := NewProgressBar(io.Discard, 80, time.Time{})
	bar.Meter.Expect(1000)
	if n := testing.AllocsPerRun(10, func() { bar.Meter.Advance(1); bar.Tick(time.Now()) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
