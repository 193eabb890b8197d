package render_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/text/render"
	"github.com/parqvec/parqvec/vector"
)

func kind(k vector.Kind) vector.Type { return vector.Type{Kind: k} }

func decimalType(precision, scale int) vector.Type {
	return vector.Type{Kind: vector.KindDecimal, Precision: precision, Scale: scale}
}

func clockType(k vector.Kind, unit time.Duration, utc bool) vector.Type {
	return vector.Type{Kind: k, Unit: unit, UTC: utc}
}

// nested returns a list, map or struct whose fields are named a, b and so on.
func nested(k vector.Kind, types ...vector.Type) vector.Type {
	t := kind(k)
	for i, child := range types {
		t.Fields = append(t.Fields, vector.Field{Name: string(rune('a' + i)), Type: child, Nullable: true})
	}
	return t
}

func schemaOf(types ...vector.Type) *vector.Schema {
	return &vector.Schema{Fields: nested(vector.KindStruct, types...).Fields}
}

func decimal(text string) vector.Decimal {
	d, err := vector.ParseDecimal(text)
	if err != nil {
		panic(err)
	}
	return d
}

func build(t testing.TB, schema *vector.Schema, rows ...[]any) *vector.Batch {
	t.Helper()
	builder, err := vector.NewBuilder(schema)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		if err := builder.Append(row...); err != nil {
			t.Fatal(err)
		}
	}
	return builder.Batch()
}

func write(t testing.TB, w io.Writer, batches ...*vector.Batch) {
	t.Helper()
	j := render.NewJSON(w, batches[0].Schema())
	for _, batch := range batches {
		if err := j.Write(batch); err != nil {
			t.Fatal(err)
		}
	}
	if err := j.Flush(); err != nil {
		t.Fatal(err)
	}
}

func lines(t testing.TB, batches ...*vector.Batch) string {
	t.Helper()
	var text strings.Builder
	write(t, &text, batches...)
	return text.String()
}

func valueText(t testing.TB, typ vector.Type, value any) string {
	t.Helper()
	line := lines(t, build(t, schemaOf(typ), []any{value}))
	return strings.TrimSuffix(strings.TrimPrefix(line, `{"a":`), "}\n")
}

type valueCase struct {
	typ   vector.Type
	value any
	want  string
}

var (
	stringType = kind(vector.KindString)
	int32Type  = kind(vector.KindInt32)
	nines      = strings.Repeat("9", 38)
)

var scalarCases = []valueCase{
	{kind(vector.KindBool), true, `true`},
	{kind(vector.KindBool), false, `false`},
	{kind(vector.KindInt8), int8(-128), `-128`},
	{kind(vector.KindInt16), int16(-32768), `-32768`},
	{int32Type, int32(math.MinInt32), `-2147483648`},
	{kind(vector.KindInt64), int64(math.MinInt64), `-9223372036854775808`},
	{kind(vector.KindUint8), uint8(255), `255`},
	{kind(vector.KindUint16), uint16(65535), `65535`},
	{kind(vector.KindUint32), uint32(math.MaxUint32), `4294967295`},
	{kind(vector.KindUint64), uint64(math.MaxUint64), `18446744073709551615`},

	{kind(vector.KindFloat16), vector.Float16(0x2e66), `0.099975586`},
	{kind(vector.KindFloat16), vector.Float16(0xfc00), `"-Infinity"`},
	{kind(vector.KindFloat32), float32(0.1), `0.1`},
	{kind(vector.KindFloat32), float32(math.MaxFloat32), `3.4028235e+38`},
	{kind(vector.KindFloat64), 1234567.5, `1234567.5`},
	{kind(vector.KindFloat64), 5e-324, `5e-324`},
	{kind(vector.KindFloat64), math.Copysign(0, -1), `-0`},
	{kind(vector.KindFloat64), math.NaN(), `"NaN"`},
	{kind(vector.KindFloat64), math.Inf(1), `"Infinity"`},

	{decimalType(9, 0), decimal("-12"), `-12`},
	{decimalType(9, 2), decimal("0"), `0.00`},
	{decimalType(18, 4), decimal("-0.005"), `-0.0050`},
	{decimalType(38, 1), decimal("-1844674407370955161.6"), `-1844674407370955161.6`},
	{decimalType(38, 0), decimal("100000000000000000001"), `100000000000000000001`},
	{decimalType(76, 38), decimal("-" + nines + "." + nines), "-" + nines + "." + nines},

	{stringType, "", `""`},
	{stringType, "a\"b\\c/<é世😀", `"a\"b\\c/<é世😀"`},
	{stringType, "\n\r\t\x00\x1b\x7f\u0080\u009f\u00a0", `"\n\r\t\u0000\u001b\u007f\u0080\u009f` + "\u00a0\""},
	{stringType, "a\xff\xe4\xb8b\xed\xa0\x80\ufffd", "\"a\ufffd\ufffd\ufffdb\ufffd\ufffd\ufffd\ufffd\""},
	{kind(vector.KindBinary), []byte{}, `""`},
	{kind(vector.KindBinary), []byte{0xfb, 0xff}, `"+/8="`},
	{vector.Type{Kind: vector.KindFixedBinary, Size: 3}, []byte("abc"), `"YWJj"`},
	{
		kind(vector.KindUUID), [16]byte([]byte("\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff")),
		`"00112233-4455-6677-8899-aabbccddeeff"`,
	},

	{kind(vector.KindDate), time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC), `"2024-01-31"`},
	{kind(vector.KindDate), time.Date(0, 2, 29, 0, 0, 0, 0, time.UTC), `"0000-02-29"`},
	{kind(vector.KindDate), time.Date(-1, 12, 31, 0, 0, 0, 0, time.UTC), `"-0001-12-31"`},
	{kind(vector.KindDate), time.Unix(math.MinInt32*86400, 0), `"-5877641-06-23"`},
	{kind(vector.KindDate), time.Unix(math.MaxInt32*86400, 0), `"5881580-07-11"`},
	{clockType(vector.KindTime, time.Millisecond, true), 45005250 * time.Millisecond, `"12:30:05.25"`},
	{clockType(vector.KindTime, time.Microsecond, false), time.Duration(0), `"00:00:00"`},
	{clockType(vector.KindTime, time.Nanosecond, false), time.Nanosecond, `"00:00:00.000000001"`},
	{clockType(vector.KindTime, time.Microsecond, false), 24 * time.Hour, `"24:00:00"`},
	{clockType(vector.KindTime, time.Millisecond, false), -1500 * time.Millisecond, `"-00:00:01.5"`},
	{clockType(vector.KindTimestamp, time.Microsecond, false), time.Unix(0, 0), `"1970-01-01T00:00:00"`},
	{clockType(vector.KindTimestamp, time.Millisecond, true), time.UnixMilli(-1), `"1969-12-31T23:59:59.999Z"`},
	{clockType(vector.KindTimestamp, time.Millisecond, true), time.UnixMilli(math.MinInt64), `"-292275055-05-16T16:47:04.192Z"`},
	{clockType(vector.KindTimestamp, time.Millisecond, true), time.UnixMilli(math.MaxInt64), `"292278994-08-17T07:12:55.807Z"`},
	{clockType(vector.KindTimestamp, time.Microsecond, true), time.UnixMicro(math.MaxInt64), `"294247-01-10T04:00:54.775807Z"`},
	{clockType(vector.KindTimestamp, time.Nanosecond, false), time.Unix(0, math.MinInt64), `"1677-09-21T00:12:43.145224192"`},
	{kind(vector.KindInterval), vector.Interval{Months: 1, Days: 2, Millis: 3}, `{"months":1,"days":2,"millis":3}`},
}

var nestedCases = []valueCase{
	{nested(vector.KindList, int32Type), []any{}, `[]`},
	{nested(vector.KindList, nested(vector.KindList, int32Type)), []any{[]any{int32(1), nil}, nil, []any{}}, `[[1,null],null,[]]`},
	{nested(vector.KindStruct), map[string]any{}, `{}`},
	{nested(vector.KindStruct, int32Type, stringType), map[string]any{"b": "x"}, `{"a":null,"b":"x"}`},
	{nested(vector.KindMap, stringType, int32Type), []vector.MapEntry{}, `{}`},
	{nested(vector.KindMap, stringType, int32Type), []vector.MapEntry{{Key: "z", Value: int32(1)}, {Key: "z"}}, `{"z":1,"z":null}`},
	{nested(vector.KindMap, int32Type, stringType), []vector.MapEntry{}, `[]`},
	{
		nested(vector.KindMap, int32Type, stringType), []vector.MapEntry{{Key: int32(1), Value: "x"}, {Key: int32(2)}},
		`[{"key":1,"value":"x"},{"key":2,"value":null}]`,
	},
	{
		nested(vector.KindList, nested(vector.KindMap, stringType, int32Type)),
		[]any{[]vector.MapEntry{{Key: "x"}}, []vector.MapEntry{{Key: "y"}, {Value: int32(1)}}, []vector.MapEntry{{Key: "z"}}},
		`[{"x":null},[{"key":"y","value":null},{"key":null,"value":1}],{"z":null}]`,
	},
}

func TestValues(t *testing.T) {
	for _, c := range append(nestedCases, scalarCases...) {
		got := lines(t, build(t, schemaOf(c.typ), []any{c.value}, []any{nil}, []any{c.value}))
		if row := `{"a":` + c.want + "}\n"; got != row+`{"a":null}`+"\n"+row {
			t.Errorf("%v: got\n%swant %s around a null", c.typ, got, c.want)
		}
	}
}

func TestRows(t *testing.T) {
	schema := &vector.Schema{Fields: []vector.Field{{Name: "z\"\n", Type: int32Type}, {Name: "", Type: stringType}}}
	got := lines(t, build(t, schema, []any{int32(1), "x"}), build(t, schema), build(t, schema, []any{int32(2), "y"}))
	if want := `{"z\"\n":1,"":"x"}` + "\n" + `{"z\"\n":2,"":"y"}` + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := lines(t, build(t, schemaOf(), nil, nil)); got != "{}\n{}\n" {
		t.Errorf("two rows of no column: got %q", got)
	}
}

func TestKeptDictionary(t *testing.T) {
	dictionary := column.New(column.Spans, column.SpanWidth)
	if err := errors.Join(column.AppendSpan(dictionary, "no"), column.AppendSpan(dictionary, "yes")); err != nil {
		t.Fatal(err)
	}
	data := &column.Data{
		Layout: column.Spans, Width: column.SpanWidth, Len: 3, Nulls: 1, Valid: []uint64{0b101},
		Indexed: true, Dictionary: dictionary, Values: []byte{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0},
	}
	schema := schemaOf(stringType)
	kept := batchdata.View(schema, &column.Batch{Rows: 3, Columns: []*column.Data{data}})
	got := lines(t, kept, build(t, schema, []any{"plain"}))
	if want := "{\"a\":\"yes\"}\n{\"a\":null}\n{\"a\":\"no\"}\n{\"a\":\"plain\"}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBatchOfAnotherSchema(t *testing.T) {
	batch := build(t, schemaOf(int32Type), []any{int32(1)})
	for _, schema := range []*vector.Schema{schemaOf(), schemaOf(stringType), schemaOf(nested(vector.KindList, int32Type))} {
		if err := render.NewJSON(io.Discard, schema).Write(batch); err == nil {
			t.Errorf("a writer for %q took a batch of int32", schema)
		}
	}
}

// recorder remembers the largest write.
type recorder struct {
	bytes.Buffer
	largest int
}

func (r *recorder) Write(p []byte) (int, error) {
	r.largest = max(r.largest, len(p))
	return r.Buffer.Write(p)
}

func TestLongValuesAreWrittenInPieces(t *testing.T) {
	const n = 200_000
	// Seven bytes a repeat, so that pieces end inside characters.
	text := strings.Repeat("😀é\x01", n)
	for _, c := range []valueCase{
		{stringType, text, `"` + strings.Repeat(`😀é\u0001`, n) + `"`},
		{kind(vector.KindBinary), []byte(text), `"` + base64.StdEncoding.EncodeToString([]byte(text)) + `"`},
		{nested(vector.KindList, int32Type), make([]any, n+1), "[null" + strings.Repeat(",null", n) + "]"},
		{
			nested(vector.KindMap, int32Type, int32Type), make([]vector.MapEntry, n+1),
			`[{"key":null,"value":null}` + strings.Repeat(`,{"key":null,"value":null}`, n) + "]",
		},
	} {
		var got recorder
		write(t, &got, build(t, schemaOf(c.typ), []any{c.value}))
		if got.String() != `{"a":`+c.want+"}\n" {
			t.Errorf("%v: the text is wrong", c.typ)
		}
		if got.largest > 256<<10 {
			t.Errorf("%v: %d bytes were buffered", c.typ, got.largest)
		}
	}
}

func TestFailedWrite(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	batch := build(t, schemaOf(stringType), []any{strings.Repeat("x", 1<<20)})
	j := render.NewJSON(w, batch.Schema())
	for _, err := range []error{j.Write(batch), j.Write(batch), j.Flush()} {
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v, want the writer's error", err)
		}
	}
}

func TestWarmWriteDoesNotAllocate(t *testing.T) {
	for _, c := range append(nestedCases, scalarCases...) {
		batch := build(t, schemaOf(c.typ), []any{c.value})
		j := render.NewJSON(io.Discard, batch.Schema())
		allocs := testing.AllocsPerRun(10, func() {
			if err := errors.Join(j.Write(batch), j.Flush()); err != nil {
				t.Fatal(err)
			}
		})
		if allocs > 0 {
			t.Errorf("%v: %v allocations", c.typ, allocs)
		}
	}
}
