package reader_test

import (
	"slices"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
)

// everyOther has 80 rows, of which the even ones are null.
var everyOther = makeRows(80, func(i int) []any {
	if i%2 == 0 {
		return []any{nil}
	}
	return []any{int64(i)}
})

func TestOverstatedNullCounts(t *testing.T) {
	// As Polars writes without bounds: each page of 40 rows has the chunk's 40 nulls, and the chunk their sum.
	inChunk := func(s testfile.Struct) func(testfile.Struct) {
		return func(footer testfile.Struct) { footer.At(4, 0, 1, 0, 3)[12] = s }
	}
	nullPages := func(pages ...int) func(string, int, testfile.Struct, testfile.Struct) {
		return func(_ string, _ int, index, _ testfile.Struct) {
			for _, i := range pages {
				index[1].(testfile.List)[i], index[5].(testfile.List)[i] = true, int64(40)
				index[2].(testfile.List)[i], index[3].(testfile.List)[i] = []byte{0}, []byte{0}
			}
		}
	}
	allNull := testfile.Struct{3: int64(80)}
	for name, opts := range map[string]testfile.Options{
		"Polars, in the chunk":           {CreatedBy: "Polars", BendFooter: inChunk(allNull)},
		"Polars, in all pages":           {CreatedBy: "Polars", BendFooter: inChunk(allNull), BendIndex: nullPages(0, 1)},
		"Polars, in one page":            {CreatedBy: "Polars", BendFooter: inChunk(testfile.Struct{3: int64(60)}), BendIndex: nullPages(1)},
		"pages that outnumber the chunk": {BendIndex: nullPages(1)},
		"null pages under bounds":        {BendFooter: inChunk(testfile.Struct{3: int64(80), 6: stored64(1), 5: stored64(79)}), BendIndex: nullPages(0, 1)},
		"a null chunk with a dictionary": {BendFooter: inChunk(allNull), Default: testfile.ColumnOptions{Encoding: testfile.RLEDictionary}},
		"pages that fall short of chunk": {BendIndex: func(_ string, _ int, index, _ testfile.Struct) { index[5].(testfile.List)[0] = int64(0) }},
	} {
		t.Run(name, func(t *testing.T) {
			opts.Default.PageValues, opts.Default.Statistics, opts.Default.PageIndex = 40, true, true
			f := open(t, testfile.Write(schemaOf(field("c", int64Type)), everyOther, opts))
			for text, passes := range map[string]func(value any) bool{
				"c IS NOT NULL": func(value any) bool { return value != nil },
				"c IS NULL":     func(value any) bool { return value == nil },
				"c = 61":        func(value any) bool { return value == int64(61) },
				"NOT c <=> 61":  func(value any) bool { return value != int64(61) },
			} {
				wantRows(t, f, where(t, text), slices.DeleteFunc(slices.Clone(everyOther), func(row []any) bool { return !passes(row[0]) }))
			}
		})
	}
}

func TestZeroNullCountOfPolarsIsTrusted(t *testing.T) {
	rows := makeRows(80, func(i int) []any { return []any{int64(i)} })
	file := testfile.Write(schemaOf(field("c", int64Type)), rows, testfile.Options{CreatedBy: "Polars", Default: testfile.ColumnOptions{Statistics: true}})
	if stats := wantRows(t, open(t, file), where(t, "c IS NULL"), nil); stats.RowGroupsSkippedByStatistics != 1 {
		t.Errorf("got %+v", stats)
	}
}
