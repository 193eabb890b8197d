package reader_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A batch gets an eighth of its thread's share of ScanBytes. With this many threads that is a few bytes,
// while pages still fit. A small scan starts none of them.
const manyThreads = 4096

func withBatchBytes(n int) reader.Limits { return reader.Limits{ScanBytes: int64(n) * 8 * manyThreads} }

// A budget of a few hundred bytes forces rewinds at every kind of position in the pages.
func TestShortenedBatchesChangeNoRow(t *testing.T) {
	t.Parallel()
	eachSeed(t, 200, func(t *testing.T, rng *rand.Rand) {
		schema := testfile.RandomSchema(rng)
		rows := testfile.RandomRows(rng, schema, rng.IntN(700))
		schema.Fields = append(schema.Fields, field("text", stringType))
		passes := make([]bool, len(rows))
		for i := range rows {
			passes[i] = rng.IntN(3) > 0
			rows[i] = append(rows[i], fmt.Sprint(passes[i], strings.Repeat("x", 600*(i/20%2))))
		}
		written, opening := testfile.RandomOptions(rng, schema), reader.OpenOptions{}
		if rng.IntN(4) == 0 {
			opening.Decryption = encryptAtRandom(rng, &written)
		}
		file := testfile.Write(schema, rows, written)
		roomy := openWith(t, file, opening)
		opening.Limits = withBatchBytes(200 + rng.IntN(5000))
		tight := openWith(t, file, opening)

		opts := reader.Options{Threads: manyThreads}
		got, want := wantRows(t, tight, opts, rows), wantRows(t, roomy, opts, rows)
		if got.PagesRead != want.PagesRead || got.PagesSkipped != want.PagesSkipped || got.RowsDecoded != want.RowsDecoded {
			t.Errorf("got the statistics %+v, want the pages and rows of %+v", got, want)
		}
		for range 4 {
			opts, isKept := randomBatching(rng), everyRow
			opts.Threads = manyThreads
			if rng.IntN(2) == 0 {
				opts.Filter, isKept = where(t, "text LIKE 'true%'").Filter, func(i int) bool { return passes[i] }
			}
			chooseRows(rng, &opts, len(rows))
			wantChosen(t, tight, opts, rows, chosen(opts, len(rows), isKept))
		}
	})
}

func TestShortenedBatchesFromASlowSource(t *testing.T) {
	inBubble(t, "", func(t *testing.T) {
		rows := makeRows(4000, func(i int) []any { return []any{fmt.Sprint(strings.Repeat("x", 2000*(i/500%2)), i)} })
		column := testfile.ColumnOptions{PageValues: 30, PageIndex: true}
		file := testfile.Write(schemaOf(field("s", stringType)), rows, testfile.Options{Default: column, RowGroupRows: 1500})
		f := openDistant(t, &distantSource{file: file, parallel: 4}, withBatchBytes(20_000))
		wantRows(t, f, reader.Options{Threads: manyThreads, Offset: 100}, rows[100:])
	})
}

func TestShortenedBatchesOfChainedPrefixes(t *testing.T) {
	rows := makeRows(500, func(i int) []any { return []any{fmt.Sprint(strings.Repeat("x", 10+900*(i/50%2)), i)} })
	opts := testfile.Options{Default: testfile.ColumnOptions{Encoding: testfile.DeltaByteArray, PageValues: 7}, CreatedBy: "parquet-mr version 1.7.0"}
	chainedPrefixes(&opts)
	file := testfile.Write(schemaOf(field("s", stringType)), rows, opts)
	wantWithin(t, file, withBatchBytes(4000), reader.Options{Threads: manyThreads}, rows)
}

// bytesOf counts the bytes of a value as a user gets it.
func bytesOf(value any) (n int) {
	switch v := value.(type) {
	case string:
		return len(v)
	case []byte:
		return len(v)
	case int64:
		return 8
	case []any:
		for _, element := range v {
			n += bytesOf(element)
		}
	case interface{ String() string }:
		return len(v.String())
	}
	return n
}

func TestBatchesEndAtTheirBytes(t *testing.T) {
	const (
		numRows, firstLarge, numLarge = 20_000, 5000, 300
		size, batchBytes              = 8 << 10, 128 << 10
	)
	long, longList := strings.Repeat("x", size), slices.Repeat([]any{int64(7)}, size/8)
	fixedType := vector.Type{Kind: vector.KindFixedBinary, Size: 1 << 10}
	prefixed, indexed := testfile.ColumnOptions{Encoding: testfile.DeltaByteArray}, testfile.ColumnOptions{Encoding: testfile.RLEDictionary, PageValues: 100}
	variantOf := func(text string) any { return object{"metadata": []byte{1, 0, 0}, "typed_value": text} }
	variantType := structOf(vector.Field{Name: "metadata", Type: vector.Type{Kind: vector.KindBinary}}, field("typed_value", stringType))
	for name, c := range map[string]struct {
		t            vector.Type
		small, large any
		column       testfile.ColumnOptions
	}{
		"shared prefixes":   {stringType, "", long, prefixed},
		"one page":          {stringType, "", long, testfile.ColumnOptions{Codec: testfile.Zstd}},
		"many pages":        {stringType, "", long, testfile.ColumnOptions{Codec: testfile.Zstd, PageValues: 5}},
		"a long entry":      {stringType, "", long, indexed},
		"long lists":        {listOf(int64Type), nil, longList, indexed},
		"nested lists":      {listOf(listOf(int64Type)), nil, []any{longList[:9], longList}, testfile.ColumnOptions{PageValues: 777, SplitRows: true}},
		"lists of prefixes": {listOf(stringType), nil, []any{long[:size/2], long[:size/2]}, prefixed},
		"wide values":       {fixedType, nil, make([]byte, fixedType.Size), indexed},
		"variants":          {variantType, variantOf(""), variantOf(long), indexed},
	} {
		rows := makeRows(numRows, func(i int) []any {
			if i >= firstLarge && i < firstLarge+numLarge {
				return []any{int64(i), c.large}
			}
			return []any{int64(i), c.small}
		})
		written := testfile.Options{Default: c.column}
		if name == "variants" {
			written.BendFooter = testfile.MarkVariants
		}
		file := testfile.Write(schemaOf(field("n", int64Type), field("variant", c.t)), rows, written)
		f := openWith(t, file, reader.OpenOptions{Limits: reader.Limits{ScanBytes: 8 * 64 * batchBytes}})
		for scan, opts := range map[string]reader.Options{
			"all":               {},
			"a large BatchSize": {BatchSize: 1 << 30},
			"an offset":         {Offset: firstLarge + 3},
			"a filter on it":    where(t, "variant IS NOT NULL OR n >= 0"),
			"a filter beside":   where(t, "n >= 0"),
		} {
			t.Run(name+"/"+scan, func(t *testing.T) {
				opts.Threads = 64
				next, numBatches := opts.Offset, 0
				for batch, err := range f.Batches(t.Context(), opts) {
					if err != nil {
						t.Fatal(err)
					}
					total := 0
					for _, row := range rowsOf(batch) {
						if want := rows[next]; row[0] != want[0] || name != "variants" && testfile.Diff([][]any{want}, [][]any{row}) != "" {
							t.Fatalf("row %d is wrong", next)
						}
						total += bytesOf(row)
						next++
					}
					numBatches++
					if total > batchBytes {
						t.Fatalf("a batch of %d bytes ends at row %d", total, next)
					}
				}
				if next != numRows || numBatches > 500 {
					t.Errorf("got rows up to %d in %d batches, want %d, and long batches after the large rows", next, numBatches, numRows)
				}
			})
		}
	}
}

func TestOnlyASingleRowIsRefused(t *testing.T) {
	const size = 100 << 10
	rows := makeRows(50, func(i int) []any {
		row := slices.Repeat([]any{[]any{}}, 20)
		row[i%20] = make([]any, size/8)
		if i == 40 {
			row[0] = make([]any, 2*mebibyte/8)
		}
		return row
	})
	schema := schemaOf()
	for i := range rows[0] {
		schema.Fields = append(schema.Fields, field(fmt.Sprint("l", i), listOf(int64Type)))
	}
	f := openWith(t, testfile.Write(schema, rows, testfile.Options{}), reader.OpenOptions{Limits: reader.Limits{ScanBytes: mebibyte}})
	got, _, err := scanRows(f, reader.Options{Threads: 1})
	if diff := testfile.Diff(rows[:40], got); diff != "" || !errors.Is(err, reader.ErrLimit) {
		t.Errorf("got %v and %s, want the rows before the large one, and then ErrLimit", err, diff)
	}
	wantRows(t, f, reader.Options{Threads: 1, Offset: 41}, rows[41:])
}

func TestVerifyTakesSharedPrefixesInParts(t *testing.T) {
	rows := slices.Repeat([][]any{{strings.Repeat("x", 100<<10)}}, 1000)
	file := testfile.Write(schemaOf(field("s", stringType)), rows, testfile.Options{Default: testfile.ColumnOptions{Encoding: testfile.DeltaByteArray}})
	for fault := range openWith(t, file, reader.OpenOptions{Limits: reader.Limits{ScanBytes: 64 * mebibyte}}).Verify(t.Context()) {
		t.Error(fault)
	}
}

func TestDefaultBatchesOfLongValuesStayInCache(t *testing.T) {
	const numRows, valueBytes = 1000, 8 << 10
	rows := makeRows(numRows, func(i int) []any { return []any{fmt.Sprintf("%*d", valueBytes, i)} })
	f := open(t, testfile.Write(schemaOf(field("s", stringType)), rows, testfile.Options{}))
	longest := func(opts reader.Options) (most int) {
		for batch, err := range f.Batches(t.Context(), opts) {
			if err != nil {
				t.Fatal(err)
			}
			most = max(most, batch.NumRows())
		}
		return most
	}
	if bytes := valueBytes * longest(reader.Options{}); bytes < 256<<10 || bytes > 1<<20 {
		t.Errorf("the largest default batch has %d bytes", bytes)
	}
	if n := longest(reader.Options{BatchSize: numRows}); n != numRows {
		t.Errorf("asked for batches of %d rows, and got %d", numRows, n)
	}
	wantRows(t, f, reader.Options{}, rows)
}
