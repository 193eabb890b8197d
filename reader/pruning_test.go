package reader_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A pageMap has the byte ranges of each column's data pages, as the builder wrote them.
type pageMap map[string][][2]int64

// touched counts the pages of each column of which a byte was read.
func (m pageMap) touched(source *spySource) map[string]int {
	counts := map[string]int{}
	for column, pages := range m {
		for _, page := range pages {
			if slices.ContainsFunc(source.reads, func(r [2]int64) bool { return r[0] < page[0]+page[1] && page[0] < r[0]+r[1] }) {
				counts[column]++
			}
		}
	}
	return counts
}

// lookupFile has a sorted key, a scattered token, and columns whose pages end at other rows.
func lookupFile() (file []byte, rows [][]any, pages pageMap) {
	schema := schemaOf(field("key", int64Type), field("token", int64Type), field("kind", stringType), field("tags", listOf(stringType)))
	rows = makeRows(40_000, func(i int) []any {
		return []any{int64(2 * i), int64(i * 7919 % 40_009 * 2), fmt.Sprint("k", i%5*2), []any{"a", fmt.Sprint(i)}}
	})
	column := func(pageValues int, encoding testfile.Encoding) testfile.ColumnOptions {
		return testfile.ColumnOptions{PageValues: pageValues, Encoding: encoding, Statistics: true, EncodingStats: true, PageIndex: true}
	}
	token := column(700, testfile.Plain)
	token.BloomFilter = true
	pages = pageMap{}
	return testfile.Write(schema, rows, testfile.Options{
		RowGroupRows: 10_000,
		Columns: map[string]testfile.ColumnOptions{
			"key": column(2500, testfile.Plain), "token": token, "kind": column(90, testfile.RLEDictionary), "tags": column(333, testfile.Plain),
		},
		BendIndex: func(column string, _ int, _, offsets testfile.Struct) {
			for _, location := range offsets[1].(testfile.List) {
				location := location.(testfile.Struct)
				pages[column] = append(pages[column], [2]int64{location[1].(int64), int64(location[2].(int32))})
			}
		},
	}), rows, pages
}

func TestLookupBySortedKeyReadsTwoPagesOfEachColumnAtMost(t *testing.T) {
	file, rows, pages := lookupFile()
	for _, i := range []int{0, 166, 2499, 12_500, 23_456, 39_999} {
		f, source := openSpy(t, file)
		stats := wantRows(t, f, where(t, "key = ?", 2*i), rows[i:i+1])
		touched := pages.touched(source)
		for column := range pages {
			if touched[column] < 1 || touched[column] > 2 {
				t.Errorf("row %d: read %d pages of %s", i, touched[column], column)
			}
		}
		if stats.RowGroupsSkippedByStatistics != 3 || stats.PagesRead > 5 || stats.PagesSkippedByPageIndex < 100 || stats.RowsDecoded != 2500 {
			t.Errorf("row %d: got %+v", i, stats)
		}
	}
}

func TestAbsentValuesReadNoDataPage(t *testing.T) {
	file, _, pages := lookupFile()
	for text, want := range map[string]reader.Stats{
		"token = 40001":                {RowGroupsSkippedByBloomFilters: 4},
		"kind = 'k3'":                  {RowGroupsSkippedByDictionaries: 4},
		"kind LIKE '%3'":               {RowGroupsSkippedByDictionaries: 4},
		"key < 0 OR token = 40001":     {RowGroupsSkippedByBloomFilters: 4},
		"key = 4999":                   {RowGroupsSkippedByStatistics: 3, RowGroupsSkippedByPageIndex: 1},
		"key IS NULL OR kind IS NULL":  {RowGroupsSkippedByStatistics: 4},
		"kind LIKE 'j%x' OR key = 1.5": {RowGroupsSkippedByStatistics: 4},
	} {
		f, source := openSpy(t, file)
		stats := wantRows(t, f, where(t, text), nil)
		if stats.ReadCalls != int64(len(source.reads)) || len(pages.touched(source)) > 0 {
			t.Errorf("%s: %d calls counted, %d made, on the pages %v", text, stats.ReadCalls, len(source.reads), pages.touched(source))
		}
		stats.ReadCalls, stats.BytesRead = 0, 0
		if stats != want {
			t.Errorf("%s: got %+v", text, stats)
		}
		opts := where(t, text)
		opts.DisablePruning = reader.PruneAll
		if stats := wantRows(t, f, opts, nil); stats.RowGroupsRead != 4 || stats.RowsDecoded != 40_000 {
			t.Errorf("%s without pruning: got %+v", text, stats)
		}
	}
}

func TestOnlyPagesOfMatchingRowsAreRead(t *testing.T) {
	file, rows, pages := lookupFile()
	f, source := openSpy(t, file)
	wantRows(t, f, where(t, "token = ?", rows[15_000][1]), rows[15_000:15_001])
	if touched := pages.touched(source); touched["key"] != 1 || touched["kind"] != 1 || touched["tags.list.element"] > 2 {
		t.Errorf("read the pages %v", touched)
	}
}

func TestTwoNeighboursOfTwentyTakeFiveReads(t *testing.T) {
	schema := schemaOf()
	for i := range 20 {
		schema.Fields = append(schema.Fields, field(fmt.Sprint("c", i), int64Type))
	}
	columns := slices.Repeat([]testfile.Column{{Values: make([]int64, 240_000)}}, 20)
	var nodes []testfile.Node
	for _, f := range schema.Fields {
		nodes = append(nodes, testfile.Leaf(testfile.Required, f.Name, f.Type))
	}
	file := testfile.WriteColumns(nodes, columns, testfile.Options{RowGroupRows: 60_000, Default: testfile.ColumnOptions{Statistics: true}})
	for _, opts := range []reader.Options{{}, where(t, "c8 >= 0")} {
		f, source := openSpy(t, file)
		opts.Columns = []string{"c7", "c8"}
		if got := matchingIndexes(t, f, opts); len(got) != 240_000 || source.tails+len(source.reads) > 5 {
			t.Errorf("%d rows took %d tail reads and the reads %v", len(got), source.tails, source.reads)
		}
	}
}

func stored64(n int64) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(n)) }

// Each change to the metadata would lose the rows of n >= 50 if it were trusted.
func TestImpossibleMetadataPrunesNothing(t *testing.T) {
	statistics := func(s testfile.Struct) testfile.Options { return setInChunk(12, s) }
	low := testfile.Struct{6: stored64(0), 5: stored64(9)}
	alsoInFooter := func(bend func(footer testfile.Struct)) testfile.Options {
		return bendFooter(func(f testfile.Struct) { f.At(4, 0, 1, 0, 3)[12] = low; bend(f) })
	}
	index := func(bend func(bounds, offsets testfile.Struct)) testfile.Options {
		return testfile.Options{BendIndex: func(_ string, _ int, bounds, offsets testfile.Struct) {
			bounds[2].(testfile.List)[3], bounds[3].(testfile.List)[3] = stored64(0), stored64(1)
			bend(bounds, offsets)
		}}
	}
	byXitongsys := index(func(_, _ testfile.Struct) {})
	byXitongsys.CreatedBy = "parquet-go version latest"
	for name, opts := range map[string]testfile.Options{
		"minimum above maximum":    statistics(testfile.Struct{6: stored64(10), 5: stored64(9)}),
		"bound of the wrong size":  statistics(testfile.Struct{6: stored64(0), 5: []byte{9}}),
		"only a maximum":           statistics(testfile.Struct{5: stored64(9), 1: stored64(9)}),
		"more nulls than rows":     statistics(testfile.Struct{6: stored64(0), 5: stored64(9), 3: int64(101)}),
		"all null, but bounds":     statistics(testfile.Struct{6: stored64(0), 5: stored64(99), 3: int64(100)}),
		"unknown column order":     alsoInFooter(func(f testfile.Struct) { f[7] = testfile.List{testfile.Struct{77: testfile.Struct{}}} }),
		"unknown logical type":     alsoInFooter(func(f testfile.Struct) { f.At(2, 1)[10], f.At(2, 1)[6] = testfile.Struct{99: testfile.Struct{}}, nil }),
		"index past the file":      bendFooter(func(f testfile.Struct) { f.At(4, 0, 1, 0)[6] = int64(1) << 40 }),
		"Bloom filter in the data": setInChunk(14, int64(30)),
		"page bounds reversed":     index(func(b, _ testfile.Struct) { b[2].(testfile.List)[0] = stored64(99) }),
		"negative null count":      index(func(b, _ testfile.Struct) { b[5].(testfile.List)[0] = int64(-1) }),
		"null page with no null":   index(func(b, _ testfile.Struct) { b[1].(testfile.List)[2] = true }),
		"lists of uneven length":   index(func(b, _ testfile.Struct) { b[2] = b[2].(testfile.List)[1:] }),
		"rows out of order":        index(func(_, o testfile.Struct) { o.At(1, 1)[3] = int64(60) }),
		"sizes without headers":    index(func(_, o testfile.Struct) { o.At(1, 1)[2] = int32(200) }),
		"blank page bounds":        index(func(b, _ testfile.Struct) { b[2] = slices.Repeat(testfile.List{stored64(0)}, 4); b[3] = b[2] }),
		"a writer of bad indexes":  byXitongsys,
	} {
		t.Run(name, func(t *testing.T) {
			opts.Default = testfile.ColumnOptions{PageValues: 25, PageIndex: true, Statistics: true, BloomFilter: true}
			want := makeRows(50, func(i int) []any { return []any{int64(50 + i)} })
			wantRows(t, open(t, countingFile(100, opts)), where(t, "n BETWEEN 50 AND 99"), want)
		})
	}
}

func TestWritersKnownToGetItWrong(t *testing.T) {
	decimal := vector.Type{Kind: vector.KindDecimal, Precision: 20}
	five, _ := vector.ParseDecimal("5")
	one := append(make([]byte, 8), 1)
	for createdBy, c := range map[string]struct {
		typ        vector.Type
		value      any
		statistics testfile.Struct
		text       string
	}{
		"parquet-mr version 1.8.1":                               {stringType, "é", testfile.Struct{6: "a", 5: "b"}, "c = 'é'"},
		"any writer, in the deprecated fields":                   {stringType, "é", testfile.Struct{2: "a", 1: "b"}, "c = 'é'"},
		"parquet-cpp-arrow version 5.0.0":                        {int64Type, nil, testfile.Struct{3: int64(0)}, "c IS NULL"},
		"parquet-cpp version 1.5.1-SNAPSHOT":                     {decimal, five, testfile.Struct{6: one, 5: one}, "c = 5"},
		"github.com/parquet-go/parquet-go version 0.25.0":        {stringType, "abcd", testfile.Struct{6: "ab", 5: "ab"}, "c = 'abcd'"},
		"github.com/segmentio/parquet-go version 0":              {stringType, "abcd", testfile.Struct{6: "ab", 5: "ab"}, "c = 'abcd'"},
		"parquet-mr version 1.9.0":                               {int64Type, nil, testfile.Struct{3: int64(0)}, "c IS NULL"},
		"parquet-cpp-arrow version 25.0.0, in a list of structs": {listOf(structOf(field("x", int64Type))), nil, testfile.Struct{3: int64(0)}, "c IS NULL"},
		"github.com/parquet-go/parquet-go version 0.20.0":        {stringType, "", testfile.Struct{6: "a", 5: "b"}, "c = ''"},
		"any writer, with empty bounds for long values":          {stringType, "abcd", testfile.Struct{6: "", 5: ""}, "c = 'abcd'"},
		"parquet-rs version 56.0.0":                              {decimal, five, testfile.Struct{6: []byte{1}, 5: []byte{1}}, "c = 5"},
		"any writer, in a struct":                                {structOf(field("x", int64Type)), nil, testfile.Struct{3: int64(0)}, "c.x IS NULL"},
		"Polars":                                                 {vector.Type{Kind: vector.KindFloat64}, 2.0, testfile.Struct{6: stored64(1), 5: stored64(1)}, "c = 2"},
		"Polars, with its null count too high":                   {int64Type, int64(1), testfile.Struct{3: int64(1), 6: stored64(1), 5: stored64(1)}, "c IS NOT NULL"},
		"Polars, with unsigned bounds in signed order":           {vector.Type{Kind: vector.KindUint64}, uint64(0), testfile.Struct{6: stored64(-1), 5: stored64(0)}, "c = 0"},
		"any writer, outside an int8":                            {vector.Type{Kind: vector.KindInt8}, int8(100), testfile.Struct{6: []byte{0, 0, 0, 0}, 5: []byte{1, 1, 0, 0}}, "c = 100"},
	} {
		t.Run(createdBy, func(t *testing.T) {
			opts, rows := setInChunk(12, c.statistics), [][]any{{c.value}}
			opts.CreatedBy = createdBy
			if strings.HasPrefix(createdBy, "parquet-rs") {
				opts.Default.Decimal = testfile.DecimalByteArray
			}
			wantRows(t, open(t, testfile.Write(schemaOf(field("c", c.typ)), rows, opts)), where(t, c.text), rows)
		})
	}
}

// Early arrow-rs wrote no column orders, and put a shorter string first.
func TestBoundsOfBytesNeedAColumnOrder(t *testing.T) {
	rows := [][]any{{"b"}, {"z"}, {"ccc"}}
	file := testfile.Write(schemaOf(field("c", stringType)), rows, bendFooter(func(footer testfile.Struct) {
		footer.At(4, 0, 1, 0, 3)[12], footer[7] = testfile.Struct{6: "b", 5: "ccc"}, nil
	}))
	wantRows(t, open(t, file), where(t, "c = 'z'"), rows[1:2])
}

func TestPageIndexStandsInForBadChunkBounds(t *testing.T) {
	rows := makeRows(100, func(i int) []any { return []any{float64(i)} })
	file := testfile.Write(schemaOf(field("c", vector.Type{Kind: vector.KindFloat64})), rows, testfile.Options{
		CreatedBy: "Polars", RowGroupRows: 25, Default: testfile.ColumnOptions{Statistics: true, PageIndex: true},
	})
	if stats := wantRows(t, open(t, file), where(t, "c = 30"), rows[30:31]); stats.RowGroupsSkippedByPageIndex != 3 {
		t.Errorf("got %+v", stats)
	}
}

func TestPageThatContradictsItsIndexIsAnError(t *testing.T) {
	file := countingFile(100, testfile.Options{
		Default:   testfile.ColumnOptions{PageValues: 25, PageIndex: true},
		BendIndex: func(_ string, _ int, _, offsets testfile.Struct) { offsets.At(1, 2)[3] = int64(49) },
	})
	opts := reader.Options{Offset: 60, Limit: new(int64(1))}
	_, err := readAll(file, opts)
	wantMessage(t, err, "not what the page index says")
	opts.DisablePruning = reader.PrunePageIndex
	wantRows(t, open(t, file), opts, numbers(60))
}
