package reader_test

import (
	"bytes"
	"errors"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// Damaged metadata can lose rows, but it never makes a filtered scan panic or fail without a reason.
func TestFiltersSurviveDamage(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, rng *rand.Rand) {
		schema, rows, file := randomFile(rng)
		if len(rows) == 0 {
			return
		}
		maker := conditionMaker{rng, rows, targetsOf(schema)}
		for range 20 {
			damaged := slices.Clone(file)
			for range 1 + rng.IntN(3) { // mostly near the end, where the indexes are
				damaged[len(file)-1-rng.IntN(1+rng.IntN(len(file)))] ^= 1 << rng.IntN(8)
			}
			f, err := reader.New(bytes.NewReader(damaged), int64(len(damaged)))
			if err != nil {
				wantKnownKind(t, err)
				continue
			}
			opts := randomBatching(rng)
			opts.Filter, opts.SkipChecksums = maker.condition(rng.IntN(3)).predicate, true
			s, err := f.Scan(t.Context(), opts)
			if err != nil { // a name or a type was hit
				continue
			}
			s.Close()
			if _, _, err := scanRows(f, opts); err != nil && f.Schema().String() == open(t, file).Schema().String() {
				wantKnownKind(t, err)
			}
		}
	})
}

func TestDamagedFixedLengthAllocatesLittle(t *testing.T) {
	schema := schemaOf(field("c", vector.Type{Kind: vector.KindFixedBinary, Size: 1}))
	for length, kind := range map[int32]error{1 << 20: reader.ErrCorrupt, 1<<31 - 1: reader.ErrLimit} {
		opts := bendFooter(func(footer testfile.Struct) { footer.At(2, 1)[2] = length })
		opts.Default = testfile.ColumnOptions{PageValues: 1, Statistics: true, PageIndex: true}
		f := open(t, testfile.Write(schema, slices.Repeat([][]any{{[]byte{1}}}, 300), opts))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, metadataErr := f.RowGroup(0)
		_, _, err := scanRows(f, where(t, "c IS NOT NULL"))
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; metadataErr != nil || !errors.Is(err, kind) || allocated > 16<<20 {
			t.Errorf("length %d: allocated %d bytes, with the errors %v and %v", length, allocated, metadataErr, err)
		}
	}
}

// A local file's large filter is read a block at a time, and its small one whole.
func TestBlankBloomFilterProvesNothing(t *testing.T) {
	for _, numRows := range []int{100, 20_000} {
		var end int
		opts := bendFooter(func(footer testfile.Struct) {
			chunk := footer.At(4, 0, 1, 0, 3)
			end = int(chunk[14].(int64)) + int(chunk[15].(int32))
		})
		opts.Default.BloomFilter = true
		file := countingFile(numRows, opts)
		clear(file[end-32<<bits.Len(uint(numRows/16)) : end])
		path := filepath.Join(t.TempDir(), "blank.parquet")
		if err := os.WriteFile(path, file, 0o600); err != nil {
			t.Fatal(err)
		}
		f, err := reader.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { f.Close() })
		wantRows(t, f, reader.Options{Filter: filter.Eq("n", 7)}, numbers(7))
	}
}

func TestPageIndexThatSplitsARowIsNamed(t *testing.T) {
	rows := makeRows(4, func(i int) []any { return []any{[]any{int64(i), int64(i), int64(i)}} })
	file := testfile.Write(schemaOf(field("l", listOf(int64Type))), rows, testfile.Options{
		Default: testfile.ColumnOptions{PageValues: 4, SplitRows: true, PageIndex: true},
	})
	opts := reader.Options{Offset: 2}
	_, err := readAll(file, opts)
	wantMessage(t, err, "not what the page index says")
	opts.DisablePruning = reader.PrunePageIndex
	wantRows(t, open(t, file), opts, rows[2:])
}
