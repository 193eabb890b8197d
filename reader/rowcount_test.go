package reader_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// countedRows has a number n, and a list l that holds it twice.
func countedRows(numRows int) (*vector.Schema, [][]any) {
	return schemaOf(field("n", int64Type), field("l", listOf(int64Type))),
		makeRows(numRows, func(i int) []any { return []any{int64(i), []any{int64(i), int64(i)}} })
}

// miscounted has two row groups of 100 rows, the first of which states another number.
func miscounted(schema *vector.Schema, rows [][]any, stated int64, also func(footer testfile.Struct)) []byte {
	opts := inflated(testfile.Options{RowGroupRows: 100, Default: testfile.ColumnOptions{PageValues: 10, Statistics: true, PageIndex: true}}, 1<<20)
	inflate := opts.BendFooter
	opts.BendFooter = func(footer testfile.Struct) {
		inflate(footer)
		footer.At(4, 0)[3] = stated
		also(footer)
	}
	return testfile.Write(schema, rows, opts)
}

func TestEveryScanNoticesAWrongRowCount(t *testing.T) {
	schema, rows := countedRows(200)
	listsOnly := makeRows(200, func(i int) []any { return rows[i][1:] })
	for stated, message := range map[int64]string{0: "states no rows", 90: "more rows", 99: "more rows", 101: "fewer rows", 1 << 60: "fewer rows"} {
		for name, opts := range map[string]reader.Options{
			"all":       {},
			"no column": {Columns: []string{}},
			"lists":     {Columns: []string{"l"}},
			"limit":     {Limit: new(int64(5))},
			"offset":    {Offset: 150},
			"ranges":    {RowRanges: []reader.RowRange{{Start: 150, End: 160}}},
			"indexes":   {RowGroups: []int{1}, RowIndexes: true},
			"filter":    where(t, "l IS NULL"),
		} {
			for _, opts.Threads = range []int{1, 3} {
				t.Run(fmt.Sprint(stated, " ", name, " ", opts.Threads), func(t *testing.T) {
					_, err := readAll(miscounted(schema, rows, stated, func(testfile.Struct) {}), opts)
					wantMessage(t, err, "row group 0", message)
					_, err = readAll(miscounted(schemaOf(schema.Fields[1]), listsOnly, stated, func(testfile.Struct) {}), opts)
					wantMessage(t, err, "row group 0", message)
				})
			}
		}
	}
}

func TestOneColumnRevealsAWrongRowCount(t *testing.T) {
	schema, rows := countedRows(200)
	file := miscounted(schema, rows, 90, func(footer testfile.Struct) { footer[3] = int64(190) })
	for _, opts := range []reader.Options{{Columns: []string{}}, {Limit: new(int64(1))}, where(t, "n = 3"), where(t, "n = 95")} {
		_, err := readAll(file, opts)
		wantMessage(t, err, `column "n"`, "more rows")
	}
}

func TestPagesBeyondAllCountsAreNoticed(t *testing.T) {
	schema, rows := countedRows(200)
	file := miscounted(schema, rows, 90, func(footer testfile.Struct) {
		footer[3], footer.At(4, 0, 1, 0, 3)[5], footer.At(4, 0, 1, 1, 3)[5] = int64(190), int64(90), int64(180)
	})
	for _, column := range []string{"n", "l"} {
		for _, threads := range []int{1, 3} {
			_, err := readAll(file, reader.Options{Columns: []string{column}, Threads: threads})
			wantMessage(t, err, "more rows")
		}
	}
}

func TestPlausibleButWrongIndexOfAList(t *testing.T) {
	schema, rows := countedRows(100)
	for _, firstRow := range []int64{49, 51} {
		file := testfile.Write(schema, rows, testfile.Options{
			Default: testfile.ColumnOptions{PageValues: 50, PageIndex: true},
			BendIndex: func(column string, _ int, _, offsets testfile.Struct) {
				if column != "n" {
					offsets.At(1, 2)[3] = firstRow
				}
			},
		})
		for _, opts := range []reader.Options{{Offset: 60, Limit: new(int64(1))}, where(t, "n = 60")} {
			_, err := readAll(file, opts)
			wantMessage(t, err, "not what the page index says")
			opts.DisablePruning = reader.PrunePageIndex
			wantRows(t, open(t, file), opts, rows[60:61])
		}
	}
}

// damagePage corrupts a page before it is compressed, so that the codec cannot detect it.
func damagePage(rng *rand.Rand, p *testfile.Page) {
	part := []*[]byte{&p.Rep, &p.Def, &p.Values}[rng.IntN(3)]
	switch b := *part; {
	case len(b) == 0 || rng.IntN(4) == 0:
		numValues := p.TypeHeader()[1].(int32)
		p.TypeHeader()[1] = []int32{0, numValues / 2, numValues - 1, numValues + 1, 2 * numValues}[rng.IntN(5)]
	case rng.IntN(3) == 0:
		*part = b[:rng.IntN(len(b))]
	default:
		b[rng.IntN(len(b))] ^= 1 << rng.IntN(8)
	}
}

// damageBytes spoils the stored pages of a file, headers and all.
func damageBytes(rng *rand.Rand, pages []byte) {
	span := pages[rng.IntN(len(pages)):]
	span = span[:min(len(span), 1+rng.IntN(16))]
	switch rng.IntN(4) {
	case 0:
		clear(span)
	case 1:
		copy(span, pages[rng.IntN(len(pages)):])
	default:
		span[0] ^= 1 << rng.IntN(8)
	}
}

// Whichever bit of a footer flips, and whichever byte is cleared, the rows are all there or the scan fails.
func TestDamagedFooterNeverShortensAScan(t *testing.T) {
	const numRows = 9
	sound := countingFile(numRows, testfile.Options{RowGroupRows: 3, Default: testfile.ColumnOptions{Statistics: true}})
	end := len(sound) - 8
	for at := end - int(binary.LittleEndian.Uint32(sound[end:])); at < end; at++ {
		for _, flip := range []byte{1, 2, 4, 8, 16, 32, 64, 128, sound[at]} {
			damaged := slices.Clone(sound)
			damaged[at] ^= flip
			for _, columns := range [][]string{nil, {}} {
				if got, err := readAll(damaged, reader.Options{Columns: columns}); err == nil && len(got) != numRows {
					t.Errorf("byte %d ^ %#x, columns %#v: got %d rows and no error", at, flip, columns, len(got))
				}
			}
		}
	}
}

func TestGarbledRowGroupDoesNotPassForEmpty(t *testing.T) {
	opts := bendFooter(func(f testfile.Struct) { f.At(4, 0)[3], f.At(4, 0, 1, 0)[3] = int64(0), nil })
	wantRefusal(t, countingFile(10, opts), reader.ErrCorrupt, "it states 10 rows, but its row groups have 0")
}

// Without checksums damage to values can go unnoticed, but no row is ever lost quietly.
func TestDamagedPagesNeverShortenAScan(t *testing.T) {
	var numRefused, numRead int
	eachSeed(t, 60, func(t *testing.T, rng *rand.Rand) {
		schema := testfile.RandomSchema(rng)
		rows := testfile.RandomRows(rng, schema, 1+rng.IntN(300))
		opts := inflated(testfile.RandomOptions(rng, schema), 1<<17)
		inColumns(func(c *testfile.ColumnOptions) { c.CRC = false })(&opts)
		var numPages int
		opts.BendPage = func(*testfile.Page) { numPages++ }
		sound := testfile.Write(schema, rows, opts)
		f := open(t, sound)
		group, _ := f.RowGroup(f.NumRowGroups() - 1)
		last := group.Columns[len(group.Columns)-1]

		for i := range 20 {
			damaged := slices.Clone(sound)
			if i < 6 {
				pagesBefore := rng.IntN(numPages)
				opts.BendPage = func(p *testfile.Page) {
					pagesBefore--
					if pagesBefore == -1 {
						damagePage(rng, p)
					}
				}
				damaged = testfile.Write(schema, rows, opts)
			} else {
				damageBytes(rng, damaged[4:last.Offset+last.CompressedSize])
			}
			scan := randomBatching(rng)
			scan.Threads = 1 + rng.IntN(3)
			if rng.IntN(4) == 0 {
				chooseRows(rng, &scan, len(rows))
			}
			got, err := readAll(damaged, scan)
			if err != nil {
				wantKnownKind(t, err)
				numRefused++
				continue
			}
			numRead++
			if len(got) != len(chosen(scan, len(rows), everyRow)) {
				t.Fatalf("copy %d: got %d of %d rows and no error, with %+v", i, len(got), len(rows), scan)
			}
		}
	})
	if !testing.Short() && min(numRefused, numRead) < 100 {
		t.Errorf("%d scans failed and %d did not: too few of one to show anything", numRefused, numRead)
	}
}

// A page whose values stop short is always noticed, however few are missing.
func TestPageThatLacksAValueIsRefused(t *testing.T) {
	for _, typ := range []vector.Type{int64Type, stringType, {Kind: vector.KindBool}} {
		for _, encoding := range testfile.Encodings() {
			schema := schemaOf(vector.Field{Name: "c", Type: typ})
			rows := testfile.RandomRows(rand.New(rand.NewPCG(1, 0)), schema, 9)
			var short []byte
			column := testfile.ColumnOptions{Encoding: encoding}
			testfile.Write(schema, rows[:8], testfile.Options{Default: column, BendPage: func(p *testfile.Page) { short = p.Values }})
			for _, column.PageV2 = range []bool{false, true} {
				opts := bendPages(encoding, 0, func(p *testfile.Page) { p.Values = short })
				opts.Default = column
				wantRefusal(t, testfile.Write(schema, rows, opts), reader.ErrCorrupt, "ends early")
			}
		}
	}
}
