package reader_test

import (
	"fmt"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// Every row group has the same rows, so that the first two warm every buffer for the rest.
const (
	steadyGroupRows = 1500
	steadyGroups    = 6
	steadyBatchRows = 250
)

// wantSteadyScan takes the least of three scans. The count is the whole process's, and the runtime
// adds to it now and then, whereas an allocation for a batch, page or row group shows in every scan.
func wantSteadyScan(t *testing.T, f *reader.File, opts reader.Options) {
	t.Helper()
	if allocs := min(warmAllocs(t, f, opts), warmAllocs(t, f, opts), warmAllocs(t, f, opts)); allocs != 0 {
		t.Errorf("%v allocations in two warm row groups", allocs)
	}
}

func warmAllocs(t *testing.T, f *reader.File, opts reader.Options) float64 {
	t.Helper()
	opts.BatchSize, opts.RowIndexes = steadyBatchRows, true
	s, err := f.Scan(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	// AllocsPerRun calls this once to warm up, and then counts every allocation of one more call.
	var end int64
	return testing.AllocsPerRun(1, func() {
		end += 2 * steadyGroupRows
		for {
			batch, err := s.Next()
			if err != nil {
				t.Fatal(err)
			}
			if batch.RowIndexes()[0] >= end {
				return
			}
		}
	})
}

func TestWarmScanAllocatesNothing(t *testing.T) {
	if kerneltest.PoolsLeak {
		t.Skip("the race detector empties pools at random; the other builds run this test")
	}
	orNull := func(i int, value any) any {
		if i%7 == 0 {
			return nil
		}
		return value
	}
	text := func(i int) any { return orNull(i, fmt.Sprint("value ", i%300)) }
	for name, c := range map[string]struct {
		schema *vector.Schema
		filter string
		row    func(i int) []any
	}{
		"numbers": {
			schemaOf(field("n", int64Type), field("x", vector.Type{Kind: vector.KindFloat64}), field("b", vector.Type{Kind: vector.KindBool}),
				field("small", vector.Type{Kind: vector.KindInt16})),
			"x > 10 AND (b OR small IN (1, 700))",
			func(i int) []any { return []any{int64(i), orNull(i, float64(i)), orNull(i, i%3 == 0), int16(i)} },
		},
		"strings": {schemaOf(field("s", stringType)), "s LIKE '%1_'", func(i int) []any { return []any{text(i)} }},
		"nested": {
			schemaOf(field("l", listOf(listOf(stringType))), field("m", mapOf(stringType, structOf(field("n", int64Type))))),
			"l IS NOT NULL",
			func(i int) []any {
				entry := vector.MapEntry{Key: "k", Value: orNull(i+1, object{"n": int64(i)})}
				return []any{orNull(i, []any{[]any{text(i + 2), text(i)}, nil}), []vector.MapEntry{entry}}
			},
		},
	} {
		rows := makeRows(steadyGroups*steadyGroupRows, func(i int) []any { return c.row(i % steadyGroupRows) })
		for _, codec := range []testfile.Codec{testfile.Uncompressed, testfile.Snappy, testfile.Zstd} {
			for i, encoding := range []testfile.Encoding{testfile.Plain, testfile.RLEDictionary, testfile.DeltaBinaryPacked, testfile.DeltaByteArray} {
				t.Run(fmt.Sprint(name, "/", codec, "/", encoding), func(t *testing.T) {
					column := testfile.ColumnOptions{Codec: codec, Encoding: encoding, PageValues: 170, PageV2: i > 1, CRC: true, DictionaryLimit: 200}
					file := testfile.Write(c.schema, rows, testfile.Options{Default: column, RowGroupRows: steadyGroupRows})
					wantSteadyScan(t, open(t, file), reader.Options{})
					opts := where(t, c.filter)
					opts.DisablePruning = reader.PruneAll // which allocates for each row group
					wantSteadyScan(t, open(t, file), opts)
				})
			}
		}
	}
}
