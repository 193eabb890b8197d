package reader_test

import (
	"bytes"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// prunable has a row group for each row, with all that a scan prunes by.
var prunable = testfile.Options{RowGroupRows: 1, Default: testfile.ColumnOptions{Statistics: true, BloomFilter: true, PageIndex: true}}

// withArrowType returns a file of one column c, whose ARROW:schema states that type.
func withArrowType(t *testing.T, stored vector.Type, stated arrow.DataType, values ...any) *reader.File {
	var message bytes.Buffer
	if err := ipc.NewWriter(&message, ipc.WithSchema(arrow.NewSchema([]arrow.Field{{Name: "c", Type: stated}}, nil))).Close(); err != nil {
		t.Fatal(err)
	}
	opts := prunable
	opts.Metadata = map[string]string{"ARROW:schema": base64.StdEncoding.EncodeToString(message.Bytes())}
	return open(t, testfile.Write(schemaOf(field("c", stored)), makeRows(len(values), func(i int) []any { return values[i : i+1] }), opts))
}

func columnAs[T any](t *testing.T, f *reader.File) (values []T, err error) {
	for row, err := range reader.Rows[struct{ C T }](t.Context(), f, reader.Options{}) {
		if err != nil {
			return values, err
		}
		values = append(values, row.C)
	}
	return values, nil
}

// wantMatches also tries the predicate after a trip through its text, and one through JSON.
func wantMatches(t *testing.T, f *reader.File, p *filter.Predicate, want ...int64) {
	t.Helper()
	stored, err := json.Marshal(p)
	restored := new(filter.Predicate)
	if err = errors.Join(err, json.Unmarshal(stored, restored)); err != nil {
		t.Fatal(err)
	}
	for i, form := range []*filter.Predicate{p, where(t, p.String()).Filter, restored} {
		if got := matchingIndexes(t, f, reader.Options{Filter: form}); !slices.Equal(got, want) {
			t.Errorf("%v, form %d: got rows %v, want %v", p, i, got, want)
		}
	}
}

func TestDurations(t *testing.T) {
	f := withArrowType(t, int64Type, arrow.FixedWidthTypes.Duration_ms, int64(90_000), int64(-1250), int64(172_800_000), int64(math.MaxInt64))
	want := []time.Duration{90 * time.Second, -1250 * time.Millisecond, 48 * time.Hour}
	wantRows(t, f, reader.Options{}, [][]any{{want[0]}, {want[1]}, {want[2]}, {vector.NewDecimal(math.MaxInt64, 3)}})
	if got, err := columnAs[time.Duration](t, f); !slices.Equal(got, want) || err == nil {
		t.Errorf("got %v, %v; want %v, and an error for the last", got, err, want)
	}
	if got, err := columnAs[int64](t, f); err != nil || !slices.Equal(got, []int64{90_000, -1250, 172_800_000, math.MaxInt64}) {
		t.Errorf("got the ticks %v, %v", got, err)
	}
	for i, length := range want {
		wantMatches(t, f, filter.Eq("c", length), int64(i))
		wantMatches(t, f, filter.Eq("c", length+1))
	}
	wantMatches(t, f, where(t, "c IN (DURATION 'PT1M30S', 'P2D', '-1.25s')").Filter, 0, 1, 2)
	wantMatches(t, f, where(t, "c BETWEEN DURATION '-PT1.2499S' AND 'P1DT23H'").Filter, 0)
	if stats := wantRows(t, f, reader.Options{Filter: filter.Lt("c", time.Duration(0))}, [][]any{{want[1]}}); stats.PagesRead != 1 {
		t.Errorf("read %d pages, want 1", stats.PagesRead)
	}
	_, err := f.Scan(t.Context(), reader.Options{Filter: filter.Gt("c", 90)})
	wantMessage(t, err, "duration(ms)", "DURATION '")
	_, err = filter.Parse("c = DURATION 'P1M'")
	wantMessage(t, err, "not a duration")
}

func TestTimestampsAreInTheirZone(t *testing.T) {
	noon := time.Date(2024, 7, 1, 12, 0, 0, 0, time.UTC)
	zones := map[string]string{"+05:30": "17:30", "-0100": "11:00", "Nowhere/Town": "12:00", "Local": "12:00", "../zoneinfo/CET": "12:00"}
	if _, err := time.LoadLocation("Europe/Paris"); err == nil {
		zones["Europe/Paris"] = "14:00"
	}
	for zone, want := range zones {
		f := withArrowType(t, instantType, &arrow.TimestampType{TimeZone: zone}, noon)
		typed, err := columnAs[time.Time](t, f)
		boxed, boxedErr := columnAs[any](t, f)
		if err != nil || boxedErr != nil || f.Schema().Fields[0].Type.Zone != zone {
			t.Fatalf("%s: got %v, %v, %v", zone, f.Schema(), err, boxedErr)
		}
		for _, got := range []time.Time{typed[0], boxed[0].(time.Time)} {
			if !got.Equal(noon) || got.Format("15:04") != want {
				t.Errorf("%s: got %v, want %s", zone, got, want)
			}
		}
	}
}

func TestNumbersAreRoundedToTheWidthOfAFloat(t *testing.T) {
	const doublyRounded = 7.038531e-26 // by way of a float64, this text gives another float32
	singles := []float32{0.7, 1, 1 << 24, math.MaxFloat32, float32(math.Inf(1)), 0, doublyRounded, 1e30}
	halves := []vector.Float16{0x399a, 0x3c00, 0x6800, 0x7bff, 0x7c00, 0, 1, 0xb99a} // 0.7, 1, 2048, 65504, Inf, 0, 2^-24, -0.7
	schema := schemaOf(field("f", vector.Type{Kind: vector.KindFloat32}), field("h", vector.Type{Kind: vector.KindFloat16}))
	f := open(t, testfile.Write(schema, makeRows(len(singles), func(i int) []any { return []any{singles[i], halves[i]} }), prunable))
	for text, want := range map[string][]int64{
		"f = 0.7": {0}, "f BETWEEN 0.7 AND 1": {0, 1}, "f < 0.7": {5, 6}, "f IN (0.7, 16777217)": {0, 2}, "f = 7.038531e-26": {6},
		"f = DOUBLE '0.7'": nil, "f < DOUBLE '0.7'": {0, 5, 6}, "f = DOUBLE '1'": {1}, "f = 1e-60": {5},
		"f = 3.4028235e38": {3}, "f = 1e39": nil, "f > 1e39": {4}, "f > 1e999": {4}, "f < -1e39": nil,
		"h = 0.7": {0}, "h <= -0.7": {7}, "h = FLOAT '0.7'": nil, "h = 2049": {2}, "h = 2049.001": nil,
		"h = 65519": {3}, "h = 65520": nil, "h > 65520": {4}, "h = 5e-8": {6},
	} {
		wantMatches(t, f, where(t, text).Filter, want...)
	}
	wantMatches(t, f, filter.In("f", 0.7, 1e30, 1e39, math.Inf(1)), 0, 4, 7)
	wantMatches(t, f, filter.Eq("f", 1+0x1p-24), 1) // halfway, where its shortest text is a little above
	wantMatches(t, f, filter.Eq("h", 0.7), 0)
	wantMatches(t, f, filter.Eq("f", where(t, "x = DOUBLE '0.7'").Filter.Values()[0]))
}

func TestColumnOfNullsSuitsAnyType(t *testing.T) {
	node := testfile.Leaf(testfile.Optional, "c", int32Type).With(testfile.Struct{10: testfile.Struct{11: testfile.Struct{}}})
	f := open(t, testfile.WriteColumns([]testfile.Node{node}, []testfile.Column{{Def: []uint16{0, 0}, Values: []int32{}}}, testfile.Options{}))
	for _, test := range []string{"= 'x'", "> DATE '2024-01-01'", "= 1", "LIKE 'a%b'", "IN (TRUE, 1.5)"} {
		wantMatches(t, f, where(t, "c "+test+" OR NOT c "+test).Filter)
	}
	wantMatches(t, f, where(t, "NOT c <=> 'x'").Filter, 0, 1)

	type point struct{ X int }
	wantZeros[*string](t, f)
	wantZeros[*point](t, f)
	wantZeros[*time.Duration](t, f)
	wantZeros[sql.NullTime](t, f)
	if lists, err := columnAs[[]point](t, f); err != nil || len(lists) != 2 || lists[0] != nil {
		t.Errorf("got %v, %v", lists, err)
	}
	_, err := columnAs[string](t, f)
	wantMessage(t, err, "cannot hold null")
}

func wantZeros[T comparable](t *testing.T, f *reader.File) {
	t.Helper()
	if got, err := columnAs[T](t, f); err != nil || !slices.Equal(got, make([]T, f.NumRows())) {
		t.Errorf("%T: got %v, %v", got, got, err)
	}
}

func TestDecimalsOfOver76Digits(t *testing.T) {
	const size = 40
	digits := func(text string) any {
		n, _ := new(big.Int).SetString(text, 10)
		return n.Mod(n, new(big.Int).Lsh(big.NewInt(1), 8*size)).FillBytes(make([]byte, size))
	}
	nines := strings.Repeat("9", 76)
	for _, c := range []struct {
		unscaled string
		scale    int32
		want     string
	}{
		{"-12345", 2, "-123.45"}, {nines, 0, nines}, {"-" + nines, 76, "-0." + nines},
		{"1" + strings.Repeat("0", 76), 0, ""}, {"-" + nines + "9999", 2, ""}, {"5", 80, ""},
	} {
		opts := prunable
		opts.BendFooter = func(footer testfile.Struct) {
			element := footer.At(2, 1)
			element[6], element[7], element[8] = int32(5), c.scale, int32(90)
		}
		schema := schemaOf(field("c", vector.Type{Kind: vector.KindFixedBinary, Size: size}), field("n", int64Type))
		file := testfile.Write(schema, [][]any{{digits(c.unscaled), int64(1)}}, opts)
		f := open(t, file)
		wantRows(t, f, reader.Options{Columns: []string{"n"}}, [][]any{{int64(1)}})
		if faults := faultsOf(t, file); len(faults) > 0 {
			t.Errorf("%+v: %v", c, faults)
		}
		rows, _, err := scanRows(f, reader.Options{Filter: filter.Ne("c", 0)})
		if c.want == "" && !errors.Is(err, reader.ErrUnsupported) || c.want != "" && (err != nil || rows[0][0].(vector.Decimal).String() != c.want) {
			t.Errorf("%+v: got %v, %v", c, rows, err)
		}
	}
}
