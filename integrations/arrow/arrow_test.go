package arrow_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/parqvec/parqvec/integrations/arrow"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/variant"
	"github.com/parqvec/parqvec/vector"
)

var (
	stringType = vector.Type{Kind: vector.KindString}
	int32Type  = vector.Type{Kind: vector.KindInt32}
)

// inArrow returns the nearest value that Arrow holds as it is.
func inArrow(value any) any {
	switch v := value.(type) {
	case string:
		return string([]rune(v))
	case vector.Interval:
		return vector.Interval{Months: v.Months & math.MaxInt32, Days: v.Days & math.MaxInt32, Millis: v.Millis}
	case []any:
		for i := range v {
			v[i] = inArrow(v[i])
		}
	case []vector.MapEntry:
		for i := range v {
			v[i] = vector.MapEntry{Key: inArrow(v[i].Key), Value: inArrow(v[i].Value)}
		}
	case map[string]any:
		for name := range v {
			v[name] = inArrow(v[name])
		}
	}
	return value
}

// The records are read only once the scan is closed and a second one has reused its buffers.
func TestRandomFiles(t *testing.T) {
	for seed := range testfile.Seeds(200) {
		rng := rand.New(rand.NewPCG(seed, 7))
		schema := testfile.RandomSchema(rng)
		rows := testfile.RandomRows(rng, schema, rng.IntN(200))
		for _, row := range rows {
			inArrow(row)
		}
		file := testfile.Write(schema, rows, testfile.RandomOptions(rng, schema))
		opts := reader.Options{BatchSize: 1 + rng.IntN(150), KeepDictionaries: seed%2 == 0}

		scanner := scan(t, file, opts)
		var recordOpts arrow.Options // by default records share the scan's buffers
		if seed%3 == 0 {
			recordOpts = counting(t)
		}
		records, err := arrow.NewRecordReader(scanner.Schema(), scanner.Batches(), recordOpts)
		check(t, err)
		kept := retainAll(t, records)
		scanner.Close()

		var stream bytes.Buffer
		scanner = scan(t, file, opts)
		check(t, arrow.WriteStream(&stream, scanner.Schema(), scanner.Batches(), arrow.Options{}))
		streamed, err := ipc.NewReader(&stream)
		check(t, err)

		if diff := testfile.Diff(rows, rowsOf(t, kept)) + testfile.Diff(rows, rowsOf(t, retainAll(t, streamed))); diff != "" {
			t.Fatalf("seed %d, %v: %s", seed, schema, diff)
		}
	}
}

func TestTypes(t *testing.T) {
	element := vector.Field{Name: "element", Type: int32Type}
	for want, typ := range map[string]vector.Type{
		"decimal(9, 2)":                         {Kind: vector.KindDecimal, Precision: 9, Scale: 2},
		"decimal256(39, 0)":                     {Kind: vector.KindDecimal, Precision: 39},
		"time32[ms]":                            {Kind: vector.KindTime, Unit: time.Millisecond},
		"time64[ns]":                            {Kind: vector.KindTime, Unit: time.Nanosecond},
		"timestamp[ms]":                         {Kind: vector.KindTimestamp, Unit: time.Millisecond},
		"timestamp[us, tz=UTC]":                 {Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true},
		"list<element: int32>":                  {Kind: vector.KindList, Fields: []vector.Field{element}},
		"map<int32, int32, items_non_nullable>": {Kind: vector.KindMap, Fields: []vector.Field{element, element}},
	} {
		schema := schemaOf(typ)
		records, err := arrow.NewRecordReader(schema, oneBatch(t, schema), counting(t))
		check(t, err)
		if got := records.Schema().Field(0).Type.String(); got != want {
			t.Errorf("%v: got %s, want %s", typ, got, want)
		}
		records.Release()
	}
}

func TestMetadata(t *testing.T) {
	schema := &vector.Schema{Fields: []vector.Field{{Name: "a\xff", Type: vector.Type{Kind: vector.KindString, Content: vector.ContentJSON}, HasID: true, ID: 7}}}
	records, err := arrow.NewRecordReader(schema, oneBatch(t, schema), counting(t))
	check(t, err)
	defer records.Release()
	field := records.Schema().Field(0)
	if pairs := field.Metadata.ToMap(); field.Name != "a\ufffd" || field.Nullable || pairs["PARQUET:field_id"] != "7" || pairs["ARROW:extension:name"] != "arrow.json" {
		t.Errorf("got %v", field)
	}
}

func TestInvalidUTF8IsReplaced(t *testing.T) {
	schema := schemaOf(stringType)
	for _, c := range []struct {
		values []any
		want   [][]any
	}{
		{[]any{"a\xff\xfeb", nil, "é"}, [][]any{{"a\ufffd\ufffdb"}, {nil}, {"é"}}},
		{[]any{"\xc3", "\xa9"}, [][]any{{"\ufffd"}, {"\ufffd"}}}, // valid only side by side
	} {
		records, err := arrow.NewRecordReader(schema, oneBatch(t, schema, c.values...), counting(t))
		check(t, err)
		if diff := testfile.Diff(c.want, rowsOf(t, retainAll(t, records))); diff != "" {
			t.Error(diff)
		}
	}
}

func TestLargeBatchIsSplit(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	schema := schemaOf(vector.Type{Kind: vector.KindList, Fields: []vector.Field{{Name: "element", Type: stringType, Nullable: true}}})
	rows := slices.Repeat([][]any{{[]any{long, nil}}, {nil}, {[]any{"short"}}}, 67)
	records, err := arrow.NewRecordReader(schema, oneBatch(t, schema, slices.Concat(rows...)...), counting(t))
	check(t, err)
	kept := retainAll(t, records)
	if diff := testfile.Diff(rows, rowsOf(t, kept)); diff != "" || len(kept) != 2 {
		t.Errorf("%d records, want 2; %.200s", len(kept), diff)
	}
}

func TestNoColumn(t *testing.T) {
	scanner := scan(t, readOrders(t), reader.Options{Columns: []string{}})
	var stream bytes.Buffer
	check(t, arrow.WriteStream(&stream, scanner.Schema(), scanner.Batches(), counting(t)))
	records, err := ipc.NewReader(&stream)
	check(t, err)
	if rows := rowsOf(t, retainAll(t, records)); len(rows) != 12 {
		t.Errorf("got %d rows", len(rows))
	}
}

func readOrders(t testing.TB) []byte {
	file, err := os.ReadFile("../../testdata/orders.parquet")
	check(t, err)
	return file
}

func wantFailure(t *testing.T, records array.RecordReader, cause string) {
	t.Helper()
	defer records.Release()
	for range 2 {
		if records.Next() || records.Err() == nil || !strings.Contains(records.Err().Error(), cause) {
			t.Errorf("got %v, want %q", records.Err(), cause)
		}
	}
}

func TestValuesThatArrowCannotHold(t *testing.T) {
	nullable := vector.Field{Name: "part", Type: int32Type, Nullable: true}
	for cause, c := range map[string]struct {
		typ   vector.Type
		value any
	}{
		`column "c": an interval of 2147483648 months`: {vector.Type{Kind: vector.KindInterval}, vector.Interval{Months: 1 << 31}},
		`column "c": a time of 3600000000 milli`:       {vector.Type{Kind: vector.KindTime, Unit: time.Millisecond}, 1000 * time.Hour},
		`column "c": a map has a null key`:             {vector.Type{Kind: vector.KindMap, Fields: []vector.Field{nullable, nullable}}, []vector.MapEntry{{}}},
	} {
		schema := schemaOf(c.typ)
		records, err := arrow.NewRecordReader(schema, oneBatch(t, schema, c.value), counting(t))
		check(t, err)
		wantFailure(t, records, cause)
	}
}

func TestWrongSchema(t *testing.T) {
	records, err := arrow.NewRecordReader(schemaOf(int32Type), oneBatch(t, schemaOf(stringType), "a"), counting(t))
	check(t, err)
	wantFailure(t, records, "a batch has the columns [c: string], not [c: int32]")
	if _, err := arrow.NewRecordReader(schemaOf(vector.Type{}), nil, arrow.Options{}); !errors.Is(err, reader.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

func TestReleaseEndsTheLoop(t *testing.T) {
	scanner, ended := scan(t, readOrders(t), reader.Options{BatchSize: 1}), false
	records, err := arrow.NewRecordReader(scanner.Schema(), func(yield func(*vector.Batch, error) bool) {
		scanner.Batches()(yield)
		ended = true
	}, counting(t))
	check(t, err)
	records.Next()
	records.Release()
	if !ended || scanner.Stats().RowsReturned != 1 {
		t.Errorf("ended: %t, %+v", ended, scanner.Stats())
	}
}

func TestFailedStream(t *testing.T) {
	schema := schemaOf(int32Type)
	for numBatches, cause := range []error{context.Canceled, errors.New("broken"), io.EOF} {
		var stream bytes.Buffer
		err := arrow.WriteStream(&stream, schema, func(yield func(*vector.Batch, error) bool) {
			for range numBatches {
				oneBatch(t, schema, int32(1))(yield)
			}
			yield(nil, cause)
		}, counting(t))
		if !errors.Is(err, cause) {
			t.Errorf("got %v, want %v", err, cause)
		}
		numRead := 0
		records, err := ipc.NewReader(&stream)
		for err == nil && records.Next() {
			numRead++
		}
		if err == nil {
			err = records.Err()
		}
		if !errors.Is(err, io.ErrUnexpectedEOF) || numRead != numBatches {
			t.Errorf("the reader got %d of %d records, and then %v", numRead, numBatches, err)
		}
	}

	r, closed := io.Pipe()
	r.Close()
	if err := arrow.WriteStream(closed, schema, oneBatch(t, schema, int32(1)), counting(t)); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestVariantsAndShapesNameTheirExtensions(t *testing.T) {
	const names = "\x01\x00\x00"
	seven, err := variant.New([]byte(names), []byte{0x0c, 7})
	check(t, err)
	for _, c := range []struct {
		typ                 vector.Type
		value               any
		name, details, json string
	}{
		{vector.Type{Kind: vector.KindVariant}, seven, "arrow.parquet.variant", "", `[{"metadata":"AQAA","value":"DAc="},null]`},
		{
			vector.Type{Kind: vector.KindBinary, Content: vector.ContentGeometry, CRS: `{"id":1}`},
			[]byte("x"), "geoarrow.wkb", `{"crs":{"id":1},"crs_type":"projjson"}`, `["eA==",null]`,
		},
		{
			vector.Type{Kind: vector.KindBinary, Content: vector.ContentGeography, CRS: "srid:4326", Edges: "karney"},
			[]byte("x"), "geoarrow.wkb", `{"crs":"4326","crs_type":"srid","edges":"karney"}`, `["eA==",null]`,
		},
	} {
		schema := schemaOf(c.typ)
		records, err := arrow.NewRecordReader(schema, oneBatch(t, schema, c.value, nil), counting(t))
		check(t, err)
		records.Next()
		got, err := json.Marshal(records.RecordBatch().Column(0))
		check(t, err)
		pairs := records.Schema().Field(0).Metadata.ToMap()
		if string(got) != c.json || pairs["ARROW:extension:name"] != c.name || pairs["ARROW:extension:metadata"] != c.details {
			t.Errorf("%v: got %s with %v", c.typ, got, pairs)
		}
		records.Release()
	}
}
