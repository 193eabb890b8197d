package arrowmeta_test

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/parqvec/parqvec/internal/file/arrowmeta"
	"github.com/parqvec/parqvec/vector"
)

var (
	integer = vector.Type{Kind: vector.KindInt64}
	text    = vector.Type{Kind: vector.KindString}
	instant = vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond, UTC: true}
	seconds = arrow.FixedWidthTypes.Duration_s
)

func nested(kind vector.Kind, parts ...vector.Type) vector.Type {
	t := vector.Type{Kind: kind}
	for i, part := range parts {
		t.Fields = append(t.Fields, vector.Field{Name: "c" + strconv.Itoa(i), Type: part, Nullable: true})
	}
	return t
}

func arrowFields(types ...arrow.DataType) (fields []arrow.Field) {
	for i, t := range types {
		fields = append(fields, arrow.Field{Name: "c" + strconv.Itoa(i), Type: t, Nullable: true})
	}
	return fields
}

// message returns the schema as arrow-go writes it.
func message(tb testing.TB, fields []arrow.Field) []byte {
	var stream bytes.Buffer
	if err := ipc.NewWriter(&stream, ipc.WithSchema(arrow.NewSchema(fields, nil))).Close(); err != nil {
		tb.Fatal(err)
	}
	const endMarkerSize = 8
	return stream.Bytes()[:stream.Len()-endMarkerSize]
}

func refined(columns vector.Type, message []byte) vector.Type {
	arrowmeta.Refine(columns.Fields, base64.StdEncoding.EncodeToString(message))
	return columns
}

func zoned(zone string) arrow.DataType {
	return &arrow.TimestampType{Unit: arrow.Second, TimeZone: zone}
}

func dictionaryOf(t arrow.DataType, ordered bool) arrow.DataType {
	return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: t, Ordered: ordered}
}

func TestTypes(t *testing.T) {
	for _, c := range []struct {
		stored vector.Type
		stated arrow.DataType
		want   string
	}{
		{integer, seconds, "duration(s)"},
		{integer, arrow.FixedWidthTypes.Duration_ms, "duration(ms)"},
		{integer, dictionaryOf(arrow.FixedWidthTypes.Duration_ns, false), "duration(ns)"},
		{instant, zoned("Asia/Tokyo"), "timestamp(us, Asia/Tokyo)"},
		{text, dictionaryOf(arrow.BinaryTypes.LargeString, false), "categorical<string>"},
		{text, dictionaryOf(arrow.BinaryTypes.StringView, true), "categorical<string, ordered>"},
		{nested(vector.KindList, integer), arrow.FixedSizeListOf(3, seconds), "list<duration(s), 3>"},
		{nested(vector.KindList, nested(vector.KindStruct, integer)), arrow.LargeListOf(arrow.StructOf(arrowFields(seconds)...)), "list<struct<c0: duration(s)>>"},
		{nested(vector.KindMap, integer, instant), arrow.MapOf(seconds, zoned("-03:00")), "map<duration(s), timestamp(us, -03:00)>"},

		{instant, zoned(""), "timestamp(us, UTC)"},
		{instant, zoned("a\nb"), "timestamp(us, UTC)"},
		{vector.Type{Kind: vector.KindTimestamp, Unit: time.Microsecond}, zoned("Asia/Tokyo"), "timestamp(us)"},
		{instant, seconds, "timestamp(us, UTC)"},
		{vector.Type{Kind: vector.KindInt32}, seconds, "int32"},
		{vector.Type{Kind: vector.KindUint64}, seconds, "uint64"},
		{integer, dictionaryOf(arrow.BinaryTypes.String, false), "int64"},
		{integer, arrow.FixedSizeListOf(3, seconds), "int64"},
		{nested(vector.KindStruct, integer), arrow.ListOf(seconds), "struct<c0: int64>"},
		{nested(vector.KindStruct, integer), arrow.StructOf(arrowFields(seconds, seconds)...), "struct<c0: int64>"},
	} {
		if got := refined(nested(vector.KindStruct, c.stored), message(t, arrowFields(c.stated))).Fields[0].Type; got.String() != c.want {
			t.Errorf("%v: got %v, want %s", c.stated, got, c.want)
		}
	}
}

func TestMessages(t *testing.T) {
	const plain, whole = "struct<c0: int64, c1: int64>", "struct<c0: duration(s), c1: duration(s)>"
	read := func(message []byte) string {
		return refined(nested(vector.KindStruct, integer, integer), message).String()
	}
	fields := arrowFields(seconds, seconds)
	encoded := message(t, fields)
	if got := read(encoded[4:]); got != whole {
		t.Errorf("without the marker: got %s", got)
	}
	for size := range len(encoded) {
		if got := read(encoded[:size]); got != plain && got != whole {
			t.Errorf("%d bytes: got %s", size, got)
		}
	}
	fields[1].Name = "other"
	if got := read(message(t, fields)); got != plain {
		t.Errorf("the schema of another table: got %s", got)
	}
}

func FuzzRefine(f *testing.F) {
	f.Add(message(f, arrowFields(seconds, arrow.FixedSizeListOf(2, zoned("CET")), arrow.MapOf(seconds, dictionaryOf(arrow.BinaryTypes.String, true)))))
	f.Fuzz(func(t *testing.T, message []byte) {
		columns := nested(vector.KindStruct, integer, nested(vector.KindList, instant), nested(vector.KindMap, integer, text))
		arrowmeta.Refine(columns.Fields, string(message))
		if _, err := vector.NewBuilder(&vector.Schema{Fields: refined(columns, message).Fields}); err != nil {
			t.Fatal(err)
		}
	})
}

func BenchmarkRefine(b *testing.B) {
	stored, stated := make([]vector.Type, 10_000), make([]arrow.DataType, 10_000)
	for i := range stored {
		stored[i], stated[i] = integer, arrow.PrimitiveTypes.Int64
	}
	columns, encoded := nested(vector.KindStruct, stored...), base64.StdEncoding.EncodeToString(message(b, arrowFields(stated...)))
	b.ReportAllocs()
	for b.Loop() {
		arrowmeta.Refine(columns.Fields, encoded)
	}
}
