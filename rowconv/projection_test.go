package rowconv_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

func openBytes(file []byte) *reader.File {
	return must(reader.New(bytes.NewReader(file), int64(len(file))))
}

func TestRoundTrip(t *testing.T) {
	for seed := range testfile.Seeds(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		schema, want := randomTable(rng, rng.IntN(400))
		built := must(rowsOf(build(t, schema, want...)))
		f := openBytes(testfile.Write(schema, want, testfile.Options{Default: testfile.ColumnOptions{
			Encoding: []testfile.Encoding{testfile.Plain, testfile.RLEDictionary}[rng.IntN(2)], PageValues: 1 + rng.IntN(500),
		}}))
		scanned, _ := convertFile(t, f, reader.Options{KeepDictionaries: rng.IntN(3) > 0, BatchSize: rng.IntN(400)})
		if !slices.EqualFunc(built, scanned, rowconv.UnsafeRow.Equal) {
			t.Fatalf("seed %d: the bytes depend on the batches", seed)
		}
		rows := must(readAll(must(rowconv.NewReader(bytes.NewReader(streamOf(t, scanned)), schema))))
		if diff := testfile.Diff(want, getAll(schema, rows...)); diff != "" {
			t.Fatalf("seed %d: getters: %s", seed, diff)
		}
		if diff := testfile.Diff(want, valuesOf(batchOf(t, schema, rows))); diff != "" {
			t.Fatalf("seed %d: the way back: %s", seed, diff)
		}
	}
}

// Wide moves overshoot, which must leave nothing in the padding or in the next row.
func TestStringsOfEveryLength(t *testing.T) {
	schema := schemaOf(stringType, stringType)
	p := must(rowconv.NewProjection(schema))
	for longest := 80; longest >= 0; longest-- {
		var values [][]any
		for i := range 300 {
			values = append(values, []any{strings.Repeat("x", longest), strings.Repeat("y", i%(longest+1))})
		}
		for i, row := range must(convert(p, build(t, schema, values...))) {
			want := make([]byte, 8)
			var parts []byte
			for _, value := range values[i] {
				text := value.(string)
				want = append(want, byte(len(text)), 0, 0, 0, byte(24+len(parts)), 0, 0, 0)
				parts = append(append(parts, text...), make([]byte, -len(text)&7)...)
			}
			if want = append(want, parts...); !bytes.Equal(row.Bytes(), want) {
				t.Fatalf("got %x, want %x", row.Bytes(), want)
			}
		}
	}
}

func TestChosenColumns(t *testing.T) {
	schema := schemaOf(int64Type, stringType, int16Type)
	p := must(rowconv.NewProjection(schema, 1, 0, 1))
	rows := must(convert(p, build(t, schema, []any{int64(7), "a", nil})))
	if diff := testfile.Diff([][]any{{"a", int64(7), "a"}}, getAll(p.Schema(), rows...)); diff != "" {
		t.Error(diff)
	}
	for _, index := range []int{-1, 3} {
		_, err := rowconv.NewProjection(schema, index)
		wantError(t, err, nil, "no column")
	}
}

func TestNoColumns(t *testing.T) {
	schema := schemaOf()
	stream := streamOf(t, must(rowsOf(build(t, schema, make([][]any, 5000)...))))
	rows := must(readAll(must(rowconv.NewReader(bytes.NewReader(stream), schema))))
	if n := batchOf(t, schema, rows).NumRows(); n != 5000 || len(stream) != 4*n {
		t.Errorf("got %d rows from %d bytes", n, len(stream))
	}
}

func TestBatchOfOtherTypes(t *testing.T) {
	p := must(rowconv.NewProjection(schemaOf(typeOf(vector.KindList, decimal(5)))))
	for _, schema := range []*vector.Schema{schemaOf(), schemaOf(stringType), schemaOf(typeOf(vector.KindList, decimal(6)))} {
		_, err := convert(p, build(t, schema))
		wantError(t, err, nil, "projection")
	}
	alike := &vector.Schema{Fields: []vector.Field{{Name: "required", Type: typeOf(vector.KindList, decimal(5))}}}
	if rows, err := convert(p, build(t, alike, []any{[]any{}})); len(rows) != 1 || err != nil {
		t.Errorf("got %d rows and the error %v", len(rows), err)
	}
}

func TestInvalidTypes(t *testing.T) {
	for _, typ := range []vector.Type{{}, decimal(77), typeOf(vector.KindList), typeOf(vector.KindMap, int64Type), typeOf(vector.KindFixedBinary)} {
		_, err := rowconv.NewProjection(schemaOf(typeOf(vector.KindStruct, typ)))
		wantError(t, err, nil, "not a valid type")
	}
}

func TestOverflow(t *testing.T) {
	const most = math.MaxInt64 / 1000
	schema := schemaOf(int64Type, typeOf(vector.KindList, millisType))
	for _, sign := range []int64{1, -1} {
		_, err := rowsOf(build(t, schema, []any{nil, []any{time.UnixMilli(sign * most)}}))
		check(t, err)
		_, err = rowsOf(build(t, schema, []any{nil, []any{time.UnixMilli(sign * (most + 1))}}))
		wantError(t, err, reader.ErrLimit, `column "c1": "c0": a timestamp`)
	}
	for _, precision := range []int{19, 37, 39, 75} {
		for _, sign := range []string{"", "-"} {
			// The builder checks digits, so it gets a type with one more.
			batch := build(t, schemaOf(decimal(precision+1)), []any{must(vector.ParseDecimal(sign + "1" + strings.Repeat("0", precision)))})
			_, err := rowsOf(batchdata.View(schemaOf(decimal(precision)), batchdata.Of(batch)))
			wantError(t, err, reader.ErrLimit, `column "c0": `+sign+"1000")
		}
	}
}

func TestRowTooLarge(t *testing.T) {
	const size = 1 << 20
	batch := build(t, schemaOf(stringType, typeOf(vector.KindList, stringType)),
		[]any{"small", append(slices.Repeat([]any{""}, 2048), strings.Repeat("x", size))})
	spans := batchdata.Of(batch).Columns[1].Children[0].Spans()
	for i := range spans {
		spans[i] = decode.Span{Length: size}
	}
	_, err := rowsOf(batch)
	wantError(t, err, reader.ErrLimit, `column "c1"`)
}
