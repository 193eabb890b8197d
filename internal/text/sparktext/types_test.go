package sparktext

import (
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/vector"
)

var (
	intType    = vector.Type{Kind: vector.KindInt32}
	longType   = vector.Type{Kind: vector.KindInt64}
	doubleType = vector.Type{Kind: vector.KindFloat64}
	stringType = vector.Type{Kind: vector.KindString}
	binaryType = vector.Type{Kind: vector.KindBinary}
	dateType   = vector.Type{Kind: vector.KindDate}
	uuidType   = vector.Type{Kind: vector.KindUUID}
	timeType   = vector.Type{Kind: vector.KindTime, Unit: time.Microsecond}
)

func field(name string, t vector.Type) vector.Field {
	return vector.Field{Name: name, Type: t, Nullable: true}
}

func decimalOf(precision, scale int) vector.Type {
	return vector.Type{Kind: vector.KindDecimal, Precision: precision, Scale: scale}
}

func timestampOf(unit time.Duration, utc bool) vector.Type {
	return vector.Type{Kind: vector.KindTimestamp, Unit: unit, UTC: utc}
}

func listOf(element vector.Type) vector.Type {
	return vector.Type{Kind: vector.KindList, Fields: []vector.Field{field("item", element)}}
}

func mapOf(key, value vector.Type) vector.Type {
	return vector.Type{Kind: vector.KindMap, Fields: []vector.Field{{Name: "k", Type: key}, field("v", value)}}
}

func structOf(fields ...vector.Field) vector.Type {
	return vector.Type{Kind: vector.KindStruct, Fields: fields}
}

func schemaOf(fields ...vector.Field) *vector.Schema { return &vector.Schema{Fields: fields} }

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%.2000s\nwant\n%.2000s", got, want)
	}
}

func TestTypeNames(t *testing.T) {
	for _, c := range []struct {
		typ               vector.Type
		sql, tree, column string
	}{
		{vector.Type{Kind: vector.KindBool}, "boolean", "boolean", "c#7"},
		{vector.Type{Kind: vector.KindInt8}, "tinyint", "byte", "c#7"},
		{vector.Type{Kind: vector.KindInt16}, "smallint", "short", "c#7"},
		{intType, "int", "integer", "c#7"},
		{longType, "bigint", "long", "c#7L"},
		{vector.Type{Kind: vector.KindUint8}, "smallint", "short", "c#7"},
		{vector.Type{Kind: vector.KindUint16}, "int", "integer", "c#7"},
		{vector.Type{Kind: vector.KindUint32}, "bigint", "long", "c#7L"},
		{vector.Type{Kind: vector.KindUint64}, "decimal(20,0)", "decimal(20,0)", "c#7"},
		{vector.Type{Kind: vector.KindFloat16}, "float16", "float16", "c#7"},
		{vector.Type{Kind: vector.KindFloat32}, "float", "float", "c#7"},
		{doubleType, "double", "double", "c#7"},
		{decimalOf(76, 3), "decimal(76,3)", "decimal(76,3)", "c#7"},
		{vector.Type{Kind: vector.KindString, Content: vector.ContentJSON}, "string", "string", "c#7"},
		{binaryType, "binary", "binary", "c#7"},
		{vector.Type{Kind: vector.KindFixedBinary, Size: 3}, "binary", "binary", "c#7"},
		{uuidType, "uuid", "uuid", "c#7"},
		{dateType, "date", "date", "c#7"},
		{timeType, "time(6)", "time(6)", "c#7"},
		{timestampOf(time.Millisecond, true), "timestamp", "timestamp", "c#7"},
		{timestampOf(time.Microsecond, false), "timestamp_ntz", "timestamp_ntz", "c#7"},
		{timestampOf(time.Nanosecond, true), "timestamp(9)", "timestamp(9)", "c#7"},
		{vector.Type{Kind: vector.KindInterval}, "interval", "interval", "c#7"},
		{structOf(), "struct<>", "struct", "c#7"},
	} {
		f := field("c", c.typ)
		expect(t, TypeName(&c.typ), c.sql)
		expect(t, Tree(schemaOf(f)), "root\n |-- c: "+c.tree+" (nullable = true)\n")
		expect(t, Column{&f, 7}.String(), c.column)
	}
}

func TestNestedTypes(t *testing.T) {
	s := schemaOf(
		vector.Field{Name: "i\nd", Type: longType},
		field("grid", listOf(listOf(structOf(field("x", intType))))),
		field("tags", mapOf(structOf(field("the key", stringType)), longType)),
	)
	expect(t, StructName(s.Fields), `struct<i\nd:bigint,grid:array<array<struct<x:int>>>,tags:map<struct<the key:string>,bigint>>`)
	expect(t, Tree(s), `root
 |-- i\nd: long (nullable = false)
 |-- grid: array (nullable = true)
 |    |-- element: array (containsNull = true)
 |    |    |-- element: struct (containsNull = true)
 |    |    |    |-- x: integer (nullable = true)
 |-- tags: map (nullable = true)
 |    |-- key: struct
 |    |    |-- the key: string (nullable = true)
 |    |-- value: long (valueContainsNull = true)
`)
}

func TestColumns(t *testing.T) {
	f := field("c", intType)
	columns := make([]Column, 100)
	for i := range columns {
		columns[i] = Column{&f, 1}
	}
	expect(t, Columns(nil, ","), "[]")
	expect(t, Columns(columns[:2], ", "), "[c#1, c#1]")
	expect(t, Columns(columns[:25], ","), "["+strings.Repeat("c#1,", 24)+"c#1]")
	expect(t, Columns(columns, ","), "["+strings.Repeat("c#1,", 25)+"... 75 more fields]")
}

func TestDetails(t *testing.T) {
	long := strings.Repeat("é", 97)
	expect(t, Details(map[string]string{"ReadSchema": long + "abcd", "Batched": "true", "Location": long + "abc", "Format": "a\nb"}),
		`Batched: true, Format: a\nb, Location: `+long+"abc, ReadSchema: "+long+"...")
}
