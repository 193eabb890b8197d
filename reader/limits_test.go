package reader_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func readWithin(t *testing.T, file []byte, limits reader.Limits, opts reader.Options) error {
	t.Helper()
	f, err := reader.OpenSource(t.Context(), &spySource{file: file}, reader.OpenOptions{Limits: limits})
	if err != nil {
		return err
	}
	_, _, err = scanRows(f, opts)
	return err
}

func wantWithin(t *testing.T, file []byte, limits reader.Limits, opts reader.Options, want [][]any) {
	t.Helper()
	wantRows(t, openWith(t, file, reader.OpenOptions{Limits: limits}), opts, want)
}

// wantPastLimit wants an error that names the limit, after at most that many bytes were allocated.
func wantPastLimit(t *testing.T, file []byte, limits reader.Limits, opts reader.Options, name string, maxAllocated uint64) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC() // the pools are empty now, and hide no allocation
	runtime.ReadMemStats(&before)
	err := readWithin(t, file, limits, opts)
	runtime.ReadMemStats(&after)
	wantMessage(t, err, "past the limit "+name+"=")
	if !errors.Is(err, reader.ErrLimit) {
		t.Errorf("the error %v does not match ErrLimit", err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > maxAllocated {
		t.Errorf("allocated %d bytes before the error, want at most %d", allocated, maxAllocated)
	}
}

const mebibyte = 1 << 20

func TestFooterBytes(t *testing.T) {
	file := countingFile(1, testfile.Options{Metadata: map[string]string{"k": strings.Repeat("v", 4*mebibyte)}})
	size := int64(binary.LittleEndian.Uint32(file[len(file)-8:]))
	wantPastLimit(t, file, reader.Limits{FooterBytes: size - 1}, reader.Options{}, "FooterBytes", mebibyte)
	wantWithin(t, file, reader.Limits{FooterBytes: size}, reader.Options{}, numbers(0))
}

func TestSchemaDepth(t *testing.T) {
	file, rows := deepFile(501)
	wantPastLimit(t, file, reader.Limits{}, reader.Options{}, "SchemaDepth", mebibyte)
	wantPastLimit(t, file, reader.Limits{SchemaDepth: 1001}, reader.Options{}, "SchemaDepth", mebibyte)
	wantWithin(t, file, reader.Limits{SchemaDepth: 1002}, reader.Options{}, rows)
}

func TestDeepestSchemaThatCanBeAllowed(t *testing.T) {
	const depth = 10_000
	file := countingFile(1, bendFooter(func(footer testfile.Struct) {
		group := testfile.Struct{3: int32(testfile.Required), 4: "n", 5: int32(1)}
		footer[2] = slices.Insert(footer[2].(testfile.List), 1, slices.Repeat(testfile.List{group}, depth)...)
	}))
	var value any = int64(0)
	for range depth {
		value = map[string]any{"n": value}
	}
	wantWithin(t, file, reader.Limits{SchemaDepth: depth}, reader.Options{}, [][]any{{value}})
}

func TestColumnsLimit(t *testing.T) {
	// The root and a million and one leaves, of which none is read.
	file := countingFile(0, testfile.Options{})
	footer := binary.AppendUvarint([]byte{0x29, 0xfc}, 1_000_002)
	footer = append(footer, bytes.Repeat([]byte{0x48, 0, 0}, 1_000_002)...)
	footer = append(footer, 0x29, 0x0c, 0)
	file = append(binary.LittleEndian.AppendUint32(append(file[:4], footer...), uint32(len(footer))), "PAR1"...)
	wantPastLimit(t, file, reader.Limits{}, reader.Options{}, "Columns", 3*uint64(len(file)))

	rows := [][]any{{int32(1), []any{int32(2)}}}
	file = testfile.Write(schemaOf(field("a", int32Type), field("l", listOf(int32Type))), rows, testfile.Options{})
	wantPastLimit(t, file, reader.Limits{Columns: 3}, reader.Options{}, "Columns", mebibyte)
	wantWithin(t, file, reader.Limits{Columns: 4}, reader.Options{}, rows)
}

func TestPageBytes(t *testing.T) {
	rows := [][]any{{int64(0), strings.Repeat("x", 4*mebibyte)}}
	for name, column := range map[string]testfile.ColumnOptions{
		"stored":     {},
		"compressed": {Codec: testfile.Zstd},
		"version 2":  {Codec: testfile.Zstd, PageV2: true},
		"dictionary": {Codec: testfile.Zstd, Encoding: testfile.RLEDictionary},
	} {
		t.Run(name, func(t *testing.T) {
			file := testfile.Write(schemaOf(field("n", int64Type), field("s", stringType)), rows, testfile.Options{Default: column})
			low := reader.Limits{PageBytes: 4 * mebibyte}
			wantPastLimit(t, file, low, reader.Options{}, "PageBytes", 2*mebibyte)
			wantWithin(t, file, low, reader.Options{Columns: []string{"n"}}, numbers(0))
			wantWithin(t, file, reader.Limits{PageBytes: 4*mebibyte + 20}, reader.Options{}, rows)
		})
	}
}

// A scan is refused if and only if it returns a row that is too long, wherever pages and batches end.
func TestListLengthIsExact(t *testing.T) {
	eachSeed(t, 20, func(t *testing.T, rng *rand.Rand) {
		scale, isNested := []int{5, 15_000}[rng.IntN(2)], rng.IntN(2) == 0
		lengths := make([]int, 6)
		rows := makeRows(len(lengths), func(i int) []any {
			lengths[i] = 2 + rng.IntN(scale)
			list := slices.Repeat([]any{int32(i)}, lengths[i])
			if isNested {
				list = []any{list[:1], list[1:]}
			}
			return []any{int64(i), list}
		})
		list := listOf(int32Type)
		if isNested {
			list = listOf(list)
		}
		column := testfile.ColumnOptions{PageValues: 1 + rng.IntN(4*scale), SplitRows: rng.IntN(2) == 0}
		file := testfile.Write(schemaOf(field("n", int64Type), field("l", list)), rows, testfile.Options{Default: column})
		opts := reader.Options{}
		if rng.IntN(2) == 0 {
			opts = where(t, "n != 2")
			rows, lengths = slices.Delete(rows, 2, 3), slices.Delete(lengths, 2, 3)
		}
		opts.BatchSize = rng.IntN(5)
		longest := int64(slices.Max(lengths))
		wantWithin(t, file, reader.Limits{ListLength: longest}, opts, rows)
		err := readWithin(t, file, reader.Limits{ListLength: longest - 1}, opts)
		wantMessage(t, err, fmt.Sprint("ListLength=", longest-1))
	})
}

// nullListsFile has lists of null elements, which runs of levels hold in a few bytes. Each row is one run.
func nullListsFile(numRows, firstLength int) []byte {
	run := func(count int, level byte) []byte { return append(binary.AppendUvarint(nil, uint64(count)<<1), level) }
	numValues := firstLength + numRows - 1
	opts := setInChunk(5, int64(numValues))
	opts.BendPage = func(p *testfile.Page) {
		p.Rep, p.Def = slices.Concat(run(1, 0), run(firstLength-1, 1), run(numRows-1, 0)), run(numValues, 2)
		p.TypeHeader()[1] = int32(numValues)
	}
	return testfile.Write(schemaOf(field("l", listOf(int64Type))), slices.Repeat([][]any{{[]any{nil}}}, numRows), opts)
}

func TestEndlessListIsRefusedBeforeItIsDecoded(t *testing.T) {
	for _, numRows := range []int{1, 100} {
		wantPastLimit(t, nullListsFile(numRows, 100_000_001), reader.Limits{}, reader.Options{}, "ListLength", 8*mebibyte)
	}
	wantPastLimit(t, nullListsFile(1, 50_000_000), reader.Limits{ScanBytes: mebibyte}, reader.Options{}, "ScanBytes", 8*mebibyte)
}

func TestScanBytes(t *testing.T) {
	const numRows, size = 128, 128 << 10 // 16 MiB in all
	fixedType := vector.Type{Kind: vector.KindFixedBinary, Size: size}
	text := func(i int) []any { return []any{fmt.Sprint(strings.Repeat("x", size), i)} }
	same := func(int) []any { return []any{make([]byte, size)} }
	null := func(int) []any { return []any{nil} }
	whole, filtered := reader.Options{BatchSize: numRows}, where(t, "c != ''")
	filtered.RowRanges = []reader.RowRange{{Start: 0, End: numRows}}
	filtered.BatchSize = numRows
	for name, c := range map[string]struct {
		t      vector.Type
		row    func(int) []any
		column testfile.ColumnOptions
		opts   reader.Options
	}{
		"a read":             {stringType, text, testfile.ColumnOptions{}, whole},
		"a page":             {stringType, text, testfile.ColumnOptions{Codec: testfile.Zstd}, whole},
		"a dictionary":       {stringType, text, testfile.ColumnOptions{Codec: testfile.Zstd, Encoding: testfile.RLEDictionary}, whole},
		"many pages":         {stringType, text, testfile.ColumnOptions{Codec: testfile.Zstd, PageValues: 1}, whole},
		"shared prefixes":    {stringType, text, testfile.ColumnOptions{Encoding: testfile.DeltaByteArray}, whole},
		"one repeated entry": {fixedType, same, testfile.ColumnOptions{Encoding: testfile.RLEDictionary}, whole},
		"a filter's column":  {fixedType, same, testfile.ColumnOptions{Encoding: testfile.RLEDictionary}, filtered},
		"wide nulls":         {fixedType, null, testfile.ColumnOptions{}, whole},
	} {
		t.Run(name, func(t *testing.T) {
			rows := makeRows(numRows, c.row)
			file := testfile.Write(schemaOf(field("c", c.t)), rows, testfile.Options{Default: c.column})
			c.opts.Threads = 1
			wantPastLimit(t, file, reader.Limits{ScanBytes: size - 1}, c.opts, "ScanBytes", 8*mebibyte)
			if isOnePage := name == "a read" || name == "a page" || name == "a dictionary"; isOnePage {
				wantPastLimit(t, file, reader.Limits{ScanBytes: mebibyte}, c.opts, "ScanBytes", 8*mebibyte)
			} else {
				wantWithin(t, file, reader.Limits{ScanBytes: mebibyte}, c.opts, rows)
			}
			wantWithin(t, file, reader.Limits{ScanBytes: 40 * mebibyte}, c.opts, rows)
		})
	}
}

func TestScanBytesCoversIndexes(t *testing.T) {
	file := countingFile(100, testfile.Options{
		Default:   testfile.ColumnOptions{PageValues: 10, Statistics: true, PageIndex: true},
		BendIndex: func(_ string, _ int, columnIndex, _ testfile.Struct) { columnIndex[50] = make([]byte, 4*mebibyte) },
	})
	wantPastLimit(t, file, reader.Limits{ScanBytes: mebibyte}, where(t, "n = 7"), "ScanBytes", mebibyte)
	wantWithin(t, file, reader.Limits{ScanBytes: 5 * mebibyte}, where(t, "n = 7"), numbers(7))
}

// What one row group or page held is free for the next, and the batches shrink to fit.
func TestLargeFileFitsInLowScanBytes(t *testing.T) {
	rows := makeRows(12_000, func(i int) []any { return []any{int64(i), fmt.Sprintf("%01000d", i)} })
	for _, column := range []testfile.ColumnOptions{{PageValues: 50}, {Codec: testfile.Snappy, Encoding: testfile.RLEDictionary, DictionaryLimit: 50, PageValues: 50}} {
		for _, groupRows := range []int{0, 50} {
			file := testfile.Write(schemaOf(field("n", int64Type), field("s", stringType)), rows, testfile.Options{Default: column, RowGroupRows: groupRows})
			for _, threads := range []int{1, 2} {
				wantWithin(t, file, reader.Limits{ScanBytes: mebibyte}, reader.Options{Threads: threads}, rows)
			}
		}
	}
}

func TestLimitsThatCannotBeSet(t *testing.T) {
	for message, limits := range map[string]reader.Limits{
		"PageBytes=-1 is negative":                 {PageBytes: -1},
		"SchemaDepth cannot be raised above 10000": {SchemaDepth: 10_001},
	} {
		err := readWithin(t, countingFile(1, testfile.Options{}), limits, reader.Options{})
		wantMessage(t, err, message)
	}
}
