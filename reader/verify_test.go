package reader_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func faultsOf(t *testing.T, file []byte) []error {
	t.Helper()
	return slices.Collect(open(t, file).Verify(t.Context()))
}

func TestVerifyPassesRandomFiles(t *testing.T) {
	for seed := range uint64(60) {
		_, _, file := randomFile(rand.New(rand.NewPCG(seed, 6)))
		if faults := faultsOf(t, file); len(faults) > 0 {
			t.Errorf("seed %d: %v", seed, errors.Join(faults...))
		}
	}
}

func TestVerifyPassesQuirksUnlessTheyMiscount(t *testing.T) {
	miscounts := []string{"chunks count no nulls", "wrong total of rows", "v2 pages count -1 nulls, and values for rows"}
	for name, parts := range quirks {
		t.Run(name, func(t *testing.T) {
			_, _, file := fileWithQuirk(rand.New(rand.NewPCG(1, 6)), parts)
			if faults := faultsOf(t, file); len(faults) > 0 != slices.Contains(miscounts, name) {
				t.Errorf("got the faults %q", faults)
			}
		})
	}
}

// A flaw is a change to one column of the second row group of a sound file.
type flaw struct {
	column string
	page   func(*testfile.Page) // of the third data page
	index  func(statistics, offsets testfile.Struct)
	chunk  func(chunk testfile.Struct)
}

const (
	flawedGroup = 1
	flawedPage  = 2
	wholeChunk  = -1
	tagsLeaf    = "tags.list.element"
)

// write returns a file of two row groups of 100 rows in pages of 25 values, and
// the offsets of the flawed chunk's data pages. Column n counts the rows, but for every tenth.
func (f flaw) write() (file []byte, offsets []int64) {
	leaves := []string{"n", "x", "word", tagsLeaf}
	schema := schemaOf(field("n", int64Type), field("x", vector.Type{Kind: vector.KindFloat64}), field("word", stringType), field("tags", listOf(int32Type)))
	rows := makeRows(200, func(i int) []any {
		if i%10 == 9 {
			return []any{nil, math.NaN(), nil, []any{nil}}
		}
		return []any{int64(i), float64(-i), fmt.Sprintf("w%03d", i), []any{int32(i)}}
	})
	plain := testfile.ColumnOptions{PageValues: 25, PageV2: true, CRC: true, Statistics: true, EncodingStats: true, PageIndex: true, BloomFilter: true}
	fallback := plain
	fallback.PageV2, fallback.Encoding, fallback.DictionaryLimit = false, testfile.RLEDictionary, 30
	file = testfile.Write(schema, rows, testfile.Options{
		RowGroupRows: 100, Default: plain, Columns: map[string]testfile.ColumnOptions{"word": fallback},
		BendPage: func(p *testfile.Page) {
			if f.page != nil && p.Column == f.column && p.RowGroup == flawedGroup && p.Index == flawedPage {
				f.page(p)
			}
		},
		BendIndex: func(column string, rowGroup int, statistics, locations testfile.Struct) {
			if column != f.column || rowGroup != flawedGroup {
				return
			}
			for _, location := range locations[1].(testfile.List) {
				offsets = append(offsets, location.(testfile.Struct)[1].(int64))
			}
			if f.index != nil {
				f.index(statistics, locations)
			}
		},
		BendFooter: func(footer testfile.Struct) {
			if f.chunk != nil {
				f.chunk(footer.At(4, flawedGroup, 1, slices.Index(leaves, f.column)))
			}
		},
	})
	return file, offsets
}

func TestVerifyPlacesEachKindOfFault(t *testing.T) {
	inPage := func(column string, bend func(*testfile.Page)) flaw { return flaw{column: column, page: bend} }
	inHeader := func(column string, id int16, value any, path ...int) flaw {
		return inPage(column, func(p *testfile.Page) { p.TypeHeader().At(path...)[id] = value })
	}
	inChunk := func(column string, id int16, value any, path ...int) flaw {
		return flaw{column: column, chunk: func(c testfile.Struct) { c.At(path...)[id] = value }}
	}
	inIndex := func(column string, bend func(statistics, offsets testfile.Struct)) flaw {
		return flaw{column: column, index: bend}
	}
	inEntry := func(column string, id int16, value any) flaw {
		return inIndex(column, func(s, _ testfile.Struct) { s[id].(testfile.List)[flawedPage] = value })
	}
	inLocation := func(id int16, value any) flaw {
		return inIndex("n", func(_, o testfile.Struct) { o.At(1, flawedPage)[id] = value })
	}
	for _, c := range []struct {
		flaw flaw
		page int
		want string
	}{
		{inPage("n", func(p *testfile.Page) { p.Header[4] = int32(1) }), 2, "checksum mismatch"},
		{inPage("n", func(p *testfile.Page) { p.Values = p.Values[:80] }), 2, "PLAIN"},
		{inPage("n", func(p *testfile.Page) { p.Header[1] = nil }), 2, "lacks the required field type"},
		{inHeader("n", 2, int32(3)), 2, "has 2 nulls, but its header states 3"},
		{inHeader(tagsLeaf, 3, int32(26)), 2, "has 25 rows, but its header states 26"},
		{inHeader("n", 6, stored64(151), 8), 2, "150 is below the minimum 151 in the page's statistics"},
		{inHeader("word", 5, "w17", 5), 2, `"w174" is above the maximum "w17" in the page's statistics`},
		{inHeader("n", 3, int64(0), 8), 2, "2 nulls, but the count in the page's statistics is 0"},

		{inChunk("n", 9, int64(1)<<40, 3), wholeChunk, "outside the file's data"},
		{inChunk("n", 7, int64(100), 3), wholeChunk, "bytes, but the column chunk states 100"},
		{inChunk("n", 5, int64(99), 3), wholeChunk, "have 100 values, but the column chunk states 99"},
		{inChunk("n", 5, stored64(150), 3, 12), 2, "174 is above the maximum 150 in the column chunk's statistics"},
		{inChunk("n", 2, stored64(101), 3, 12), 0, "100 is below the deprecated minimum 101"},
		{inChunk("n", 6, []byte{1}, 3, 12), 0, "has the length 1, but a value takes 8 bytes"},
		{inChunk("n", 3, int64(9), 3, 12), wholeChunk, "10 nulls, but the count in the column chunk's statistics is 9"},
		{inChunk(tagsLeaf, 3, int64(11), 3, 12), wholeChunk, "10 nulls, but the count in the column chunk's statistics is 11"},
		{inChunk("x", 9, int64(0), 3, 12), wholeChunk, "10 NaNs, but the count in the column chunk's statistics is 0"},
		{inChunk("word", 13, testfile.List{testfile.Struct{1: int32(0), 2: int32(8), 3: int32(4)}}, 3), 2, "all values are in its dictionary"},

		{inLocation(1, int64(4)), 2, "at byte 4"},
		{inLocation(2, int32(7)), 2, "the offset index states 7 at"},
		{inLocation(3, int64(49)), 2, "starts at row 50, but the offset index states 49"},
		{inIndex("n", func(_, o testfile.Struct) { o[1] = o[1].(testfile.List)[:3] }), wholeChunk, "4 data pages, but the offset index lists 3"},
		{inChunk("n", 4, int64(1)<<40), wholeChunk, "the offset index at byte 1099511627776"},
		{inEntry("n", 1, true), 2, "23 values that are not null"},
		{inEntry("n", 2, stored64(151)), 2, "150 is below the minimum 151 in the column index"},
		{inEntry("n", 3, stored64(173)), 2, "174 is above the maximum 173 in the column index"},
		{inEntry("n", 5, int64(1)), 2, "2 nulls, but the count in the column index is 1"},
		{inEntry("x", 8, int64(0)), 2, "2 NaNs, but the count in the column index is 0"},
		{inEntry("n", 2, stored64(0)), wholeChunk, "ascend, but the minimum 0 of entry 2 follows the minimum 125"},
		{inEntry("x", 3, stored64(0)), wholeChunk, "descend, but the maximum 0 of entry 2 follows the maximum -125"},
		{inIndex("n", func(s, _ testfile.Struct) { s[2] = s[2].(testfile.List)[1:] }), wholeChunk, "differ in length"},
		{inIndex("n", func(s, _ testfile.Struct) {
			for _, id := range []int16{1, 2, 3, 5} {
				s[id] = s[id].(testfile.List)[:3]
			}
		}), wholeChunk, "4 data pages, but the column index lists 3"},

		{inPage("n", func(p *testfile.Page) { copy(p.Values[8:], stored64(159)) }), 2, "159 is missing from the Bloom filter"},
		{inChunk("n", 15, int32(33), 3), wholeChunk, "but the footer states 33"},
	} {
		t.Run(c.want, func(t *testing.T) {
			file, offsets := c.flaw.write()
			faults := faultsOf(t, file)
			if len(faults) != 1 {
				t.Fatalf("got %q, want one fault", faults)
			}
			want := reader.Error{RowGroup: flawedGroup, Column: c.flaw.column}
			if c.page != wholeChunk {
				want.Offset = offsets[c.page]
			}
			got, ok := errors.AsType[*reader.Error](faults[0])
			if !ok || !errors.Is(got, reader.ErrCorrupt) || got.RowGroup != want.RowGroup || got.Column != want.Column || got.Offset != want.Offset {
				t.Errorf("got %v, want corruption in column %q at byte %d", faults[0], want.Column, want.Offset)
			}
			wantMessage(t, faults[0], c.want)
		})
	}
}

func wantFaults(t *testing.T, file []byte, want ...string) {
	t.Helper()
	faults := faultsOf(t, file)
	if !slices.EqualFunc(faults, want, func(fault error, part string) bool { return strings.Contains(fault.Error(), part) }) {
		t.Errorf("got the faults %q, want %q", faults, want)
	}
}

func TestVerifyChecksHeadAndRowCounts(t *testing.T) {
	file := countingFile(10, bendFooter(func(f testfile.Struct) { f.At(4, 0)[3] = int64(9) }))
	file[0] = 'Q'
	wantFaults(t, file, `starts with "QAR1"`, "have 9 rows, but the footer states 10", "has 10 rows, but its row group states 9")
	wantFaults(t, countingFile(10, bendFooter(func(f testfile.Struct) { f[3] = int64(0) })))
}

// badChecksums returns a file with wrong checksums on its dictionary and on two of its four data pages.
func badChecksums() []byte {
	return countingFile(100, testfile.Options{
		Default: testfile.ColumnOptions{PageValues: 25, CRC: true, Encoding: testfile.RLEDictionary, Statistics: true, PageIndex: true},
		BendPage: func(p *testfile.Page) {
			if p.Index%2 != 0 {
				p.Header[4] = int32(p.Index + 2)
			}
		},
	})
}

func TestVerifyGoesOnAfterBadPages(t *testing.T) {
	wantFaults(t, badChecksums(), "says 00000001", "says 00000003", "says 00000005")
}

func TestVerifyPutsRowsTogether(t *testing.T) {
	pairs := testfile.Group(testfile.Repeated, "pairs", testfile.Leaf(testfile.Required, "a", int32Type), testfile.Leaf(testfile.Required, "b", int32Type))
	file := testfile.WriteColumns([]testfile.Node{pairs}, []testfile.Column{
		{Rep: []uint16{0, 1}, Values: []int32{1, 2}}, {Values: []int32{1}},
	}, testfile.Options{})
	wantFaults(t, file, `row group 0, column "pairs.b"`)
}

func TestVerifyAllowsSplitRowsOnlyWithoutAnIndex(t *testing.T) {
	write := func(pageIndex bool) []byte {
		opts := testfile.Options{Default: testfile.ColumnOptions{PageValues: 2, SplitRows: true, PageIndex: pageIndex}}
		return testfile.Write(schemaOf(field("c", listOf(stringType))), [][]any{{[]any{"a", "b", "c"}}}, opts)
	}
	wantFaults(t, write(false))
	wantFaults(t, write(true), "starts in the middle of a row")
}

func TestVerifyJudgesBoundsInTheirOwnOrder(t *testing.T) {
	fixed := vector.Type{Kind: vector.KindFixedBinary, Size: 3}
	for name, c := range map[string]struct {
		typ        vector.Type
		value      any
		statistics testfile.Struct
		want       []string
	}{
		"deprecated, of bytes": {stringType, "é", testfile.Struct{2: "a", 1: "b"}, nil},
		"unsigned":             {vector.Type{Kind: vector.KindUint64}, uint64(5), testfile.Struct{6: stored64(-1)}, []string{"below"}},
		"NaN":                  {vector.Type{Kind: vector.KindFloat64}, 1.0, testfile.Struct{6: stored64(-1)}, nil},
		"the other zero":       {vector.Type{Kind: vector.KindFloat64}, 0.0, testfile.Struct{5: stored64(math.MinInt64)}, nil},
		"cut and rounded up":   {fixed, []byte("abc"), testfile.Struct{6: "ab", 5: "ac"}, nil},
		"only cut":             {fixed, []byte("abc"), testfile.Struct{6: "ab", 5: "ab"}, []string{"above"}},
	} {
		t.Run(name, func(t *testing.T) {
			wantFaults(t, testfile.Write(schemaOf(field("c", c.typ)), [][]any{{c.value}}, setInChunk(12, c.statistics)), c.want...)
		})
	}
}

func TestVerifyLeavesTheCalendarAlone(t *testing.T) {
	day := testfile.Leaf(testfile.Required, "day", vector.Type{Kind: vector.KindDate})
	wantFaults(t, testfile.WriteColumns([]testfile.Node{day}, []testfile.Column{{Values: []int32{-700_000, -141_430}}}, testfile.Options{
		Default:  testfile.ColumnOptions{Statistics: true, PageIndex: true, BloomFilter: true},
		Metadata: map[string]string{"org.apache.spark.version": "2.4.8"},
	}))
}

func TestVerifyStops(t *testing.T) {
	f := open(t, badChecksums())
	for fault := range f.Verify(t.Context()) {
		wantMessage(t, fault, "says 00000001")
		break
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var faults []error
	for fault := range f.Verify(ctx) {
		faults = append(faults, fault)
		cancel()
	}
	if len(faults) != 2 || !errors.Is(faults[1], context.Canceled) {
		t.Errorf("got %q, want a fault and then the cancellation", faults)
	}
}

func TestVerifyWrapsAFailedRead(t *testing.T) {
	f, source := openSpy(t, countingFile(10, testfile.Options{}))
	source.spoil = func(int) (int, error) { return 0, io.ErrClosedPipe }
	faults := slices.Collect(f.Verify(t.Context()))
	if len(faults) == 0 || slices.ContainsFunc(faults, func(fault error) bool { return !errors.Is(fault, io.ErrClosedPipe) }) {
		t.Errorf("got %q", faults)
	}
}

func TestVerifyFindsWhateverFailsAScan(t *testing.T) {
	for seed := range uint64(15) {
		rng := rand.New(rand.NewPCG(seed, 7))
		_, _, sound := randomFile(rng)
		for range 10 {
			file := slices.Clone(sound)
			file[rng.IntN(len(file))] ^= 1 << rng.IntN(8)
			f, err := reader.OpenSource(t.Context(), &spySource{file: file}, reader.OpenOptions{})
			if err != nil {
				continue
			}
			faults := slices.Collect(f.Verify(t.Context()))
			if _, _, err := scanRows(f, reader.Options{}); err != nil && len(faults) == 0 {
				t.Errorf("seed %d: no fault, but a scan fails: %v", seed, err)
			}
		}
	}
}
