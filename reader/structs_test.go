package reader_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
)

func TestRowsAsMapsOfRandomFiles(t *testing.T) {
	for seed := range uint64(30) {
		schema, want, file := randomFile(rand.New(rand.NewPCG(seed, 7)))
		var got [][]any
		for row, err := range reader.Rows[map[string]any](t.Context(), open(t, file), reader.Options{}) {
			if err != nil {
				t.Fatal(err)
			}
			var values []any
			for _, f := range schema.Fields {
				values = append(values, row[f.Name])
			}
			got = append(got, values)
		}
		if diff := testfile.Diff(want, got); diff != "" {
			t.Fatalf("seed %d: %s", seed, diff)
		}
	}
}

func TestStructsOutliveTheirBufferAndScan(t *testing.T) {
	type row struct {
		Few   string
		Bytes []byte
		Words []string
		Long  *string
	}
	schema := schemaOf(field("few", stringType), field("bytes", stringType), field("words", listOf(stringType)), field("long", stringType))
	for seed := range uint64(20) {
		rng := rand.New(rand.NewPCG(seed, 8))
		want := make([]row, 1+rng.IntN(700))
		rows := makeRows(len(want), func(i int) []any {
			word, long := fmt.Sprint(rng.Int()), strings.Repeat(fmt.Sprint(rng.IntN(3)), 500*rng.IntN(3))
			want[i] = row{fmt.Sprint(i / 100), []byte(word), []string{word, ""}, &long}
			if i%7 > 0 {
				return []any{want[i].Few, word, []any{word, ""}, long}
			}
			want[i] = row{Few: want[i].Few}
			return []any{want[i].Few, nil, nil, nil}
		})
		f := open(t, testfile.Write(schema, rows, testfile.RandomOptions(rng, schema)))
		buffer, opts := make([]row, 1+rng.IntN(400)), reader.Options{BatchSize: rng.IntN(500), KeepDictionaries: true}
		var got []row
		for filled, err := range reader.RowsInto(t.Context(), f, opts, buffer) {
			if err != nil || len(filled) != min(len(buffer), len(want)-len(got)) {
				t.Fatalf("seed %d: got %d rows of %d, and the error %v", seed, len(filled), len(buffer), err)
			}
			got = append(got, filled...)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: the kept rows differ from those written", seed)
		}
	}
}

func TestRowsReadOnlyTheirColumns(t *testing.T) {
	item := structOf(field("sku", int32Type), field("note", stringType))
	schema := schemaOf(field("other", stringType), field("items", listOf(item)))
	file := testfile.Write(schema, [][]any{{"poison", []any{map[string]any{"sku": int32(7), "note": "poison"}}}},
		testfile.Options{Default: testfile.ColumnOptions{CRC: true}})
	f := open(t, []byte(strings.ReplaceAll(string(file), "poison", "damage")))

	type row struct{ Items []struct{ SKU int } }
	var got []int
	for r, err := range reader.Rows[row](t.Context(), f, reader.Options{}) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, r.Items[0].SKU)
	}
	if !slices.Equal(got, []int{7}) {
		t.Errorf("got %v, want [7]", got)
	}
	wantMessage(t, lastError(reader.Rows[struct{ Other string }](t.Context(), f, reader.Options{})), "checksum")
	wantMessage(t, lastError(reader.Rows[row](t.Context(), f, reader.Options{Columns: []string{"other"}})), `"Items" does not exist`)
	wantMessage(t, lastError(reader.RowsInto(t.Context(), f, reader.Options{}, []row{})), "length 0")
}

func lastError[T any](seq iter.Seq2[T, error]) (last error) {
	for _, err := range seq {
		last = err
	}
	return last
}

func TestRowsNameTheRowInTheFile(t *testing.T) {
	f, _ := openSpy(t, countingFile(300, testfile.Options{RowGroupRows: 100}))
	rows := reader.Rows[struct{ N uint8 }](t.Context(), f, reader.Options{Filter: filter.Gt("n", 200)})
	wantMessage(t, lastError(rows), `spy.parquet: row 256, column "n": field row.N (uint8) cannot hold 256`)

	// The loop may end at the last good row, with the error still pending.
	for row := range rows {
		if row.N == 255 {
			break
		}
	}
}
