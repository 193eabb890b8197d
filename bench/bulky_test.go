package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

const bulkyRows = 8192

// bulkyFiles are small, and decode to some thousand times size. Each has a column c0.
var bulkyFiles = []struct {
	name string
	fill func(t *table, size int)
}{
	{"prefixes", func(t *table, size int) { longTexts(t, 1, testfile.DeltaByteArray, size, 0, bulkyRows/2) }},
	{"prefixes.twice", func(t *table, size int) { longTexts(t, 2, testfile.DeltaByteArray, size, 0, bulkyRows/4) }},
	{"prefixes.in_turn", func(t *table, size int) { longTexts(t, 64, testfile.DeltaByteArray, size, 128, 48) }},
	{"entries", func(t *table, size int) { longTexts(t, 1, testfile.RLEDictionary, size, 0, bulkyRows/2) }},
	{"lists", longLists},
}

// longTexts adds columns that each have one stretch of long values, which starts step rows after that of the last.
func longTexts(t *table, numColumns int, encoding testfile.Encoding, size, step, numLong int) {
	long := bytes.Repeat([]byte("x"), size)
	for c := range numColumns {
		flat(t, fmt.Sprint("c", c), vector.Type{Kind: vector.KindString}, encoding, func(row int) []byte {
			if row >= c*step && row < c*step+numLong {
				return long
			}
			return long[:1]
		})
	}
}

// longLists has long lists of nulls in the middle of empty ones.
func longLists(t *table, size int) {
	var levels testfile.Column
	for row := range t.numRows {
		levels.Rep, levels.Def = append(levels.Rep, 0), append(levels.Def, 1)
		if row >= 3000 && row < 3500 {
			levels.Def[len(levels.Def)-1] = 2
			levels.Rep, levels.Def = append(levels.Rep, slices.Repeat([]uint16{1}, size/8)...), append(levels.Def, slices.Repeat([]uint16{2}, size/8)...)
		}
	}
	levels.Values = []int64{}
	element := testfile.Leaf(testfile.Optional, "element", vector.Type{Kind: vector.KindInt64})
	t.add("c0", testfile.ListGroup(testfile.Optional, "c0", testfile.Group(testfile.Repeated, "list", element)), testfile.Plain, levels)
}

func writeBulky(tb testing.TB, fill func(*table, int), size int) string {
	t := &table{
		Rand: rand.New(rand.NewPCG(1, 1)), numRows: bulkyRows, codec: testfile.Zstd,
		options: testfile.Options{Columns: map[string]testfile.ColumnOptions{}},
	}
	fill(t, size)
	for name, column := range t.options.Columns {
		column.Statistics = false
		t.options.Columns[name] = column
	}
	path := filepath.Join(tb.TempDir(), "bulky.parquet")
	t.write(tb, path)
	return path
}

var bulkyScans = map[string]reader.Options{"all": {}, "filter": {Filter: filter.IsNotNull("c0")}}

// scanBulky calls each after every batch.
func scanBulky(tb testing.TB, path string, opts reader.Options, each func()) {
	f := open(tb, path)
	defer f.Close()
	numRows := 0
	for batch, err := range f.Batches(tb.Context(), opts) {
		numRows += must(batch, err).NumRows()
		each()
	}
	if numRows != bulkyRows {
		tb.Fatalf("got %d rows, want %d", numRows, bulkyRows)
	}
}

// BenchmarkBulky scans files of very large rows. peak-MiB is the most that the
// runtime holds of the system's memory during a scan that starts with empty pools.
func BenchmarkBulky(b *testing.B) {
	for _, file := range bulkyFiles {
		path := sync.OnceValue(func() string { return writeBulky(b, file.fill, 500_000) })
		for _, scan := range []string{"all", "filter"} {
			b.Run(fmt.Sprintf("file=%s/scan=%s", file.name, scan), func(b *testing.B) {
				path, opts := path(), bulkyScans[scan]
				runtime.GC() // a pool outlives one collection
				debug.FreeOSMemory()
				var peak uint64
				var stats runtime.MemStats
				scanBulky(b, path, opts, func() {
					runtime.ReadMemStats(&stats)
					peak = max(peak, stats.Sys-stats.HeapReleased)
				})
				for b.Loop() {
					scanBulky(b, path, opts, func() {})
				}
				b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
			})
		}
	}
}

// TestBulkyFilesScan keeps the benchmark working, on short values.
func TestBulkyFilesScan(t *testing.T) {
	for _, file := range bulkyFiles {
		for _, opts := range bulkyScans {
			scanBulky(t, writeBulky(t, file.fill, 100), opts, func() {})
		}
	}
}
