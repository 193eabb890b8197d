package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

func TestFormatsOfTestdata(t *testing.T) {
	for _, path := range glob(t, testdata, "*.parquet") {
		want := len(linesOf(readText(t, strings.TrimSuffix(path, "parquet")+"expected.jsonl.gz")))
		if lines, err := csv.NewReader(strings.NewReader(succeed(t, "cat", "--format=csv", path))).ReadAll(); err != nil || len(lines) != 1+want {
			t.Errorf("%s: %d lines of CSV for %d rows, %v", path, len(lines), want, err)
		}
		records, err := ipc.NewReader(strings.NewReader(succeed(t, "cat", "--format=arrow", path)))
		got := 0
		for err == nil && records.Next() {
			got, err = got+int(records.RecordBatch().NumRows()), validate(records.RecordBatch())
		}
		if err != nil || records.Err() != nil || got != want {
			t.Errorf("%s: %d rows of Arrow for %d, %v", path, got, want, err)
		}
		if !json.Valid([]byte(succeed(t, "meta", "--format=json", path))) {
			t.Errorf("%s: meta prints no JSON", path)
		}
	}
}

// validate passes over the null type, for which arrow-go's reader makes arrays that its own check refuses.
func validate(record arrow.RecordBatch) (err error) {
	for _, column := range record.Columns() {
		if !holdsNullType(column.DataType()) {
			err = errors.Join(err, array.ValidateFull(column))
		}
	}
	return err
}

func holdsNullType(t arrow.DataType) bool {
	nested, isNested := t.(arrow.NestedType)
	return t.ID() == arrow.NULL || isNested && slices.ContainsFunc(nested.Fields(), func(f arrow.Field) bool { return holdsNullType(f.Type) })
}

func TestCSV(t *testing.T) {
	schema := &vector.Schema{Fields: []vector.Field{{Name: "a", Type: vector.Type{Kind: vector.KindString}}}}
	path := tempFile(t, testfile.Write(schema, [][]any{{"=1+2"}, {"\x1b"}}, testfile.Options{}))
	for flag, want := range map[string]string{"--offset=0": "a\n'=1+2\n\x1b\n", "--no-guard": "a\n=1+2\n\x1b\n", "--limit=0": "a\n"} {
		if got := succeed(t, "cat", "--format=csv", flag, path); got != want {
			t.Errorf("%s: got %q", flag, got)
		}
	}
}

func unspaced(text string) string { return strings.Join(strings.Fields(text), "") }

func TestSchemaAsJSON(t *testing.T) {
	schema := &vector.Schema{Fields: []vector.Field{
		{Name: "a<", Type: vector.Type{Kind: vector.KindDecimal, Precision: 5}, HasID: true},
		{Name: "b", Nullable: true, Type: vector.Type{Kind: vector.KindList, Fields: []vector.Field{
			{Name: "element", Type: vector.Type{Kind: vector.KindTimestamp, Unit: time.Millisecond}},
		}}},
	}}
	const want = `{"fields":[{"name":"a<","type":"decimal","nullable":false,"id":0,"precision":5,"scale":0},` +
		`{"name":"b","type":"list","nullable":true,"fields":[{"name":"element","type":"timestamp","nullable":false,"unit":"ms","utc":false}]}]}`
	if got := unspaced(succeed(t, "schema", "--format=json", tempFile(t, testfile.Write(schema, nil, testfile.Options{})))); got != want {
		t.Errorf("got %s", got)
	}
}

// The figures are those that pyarrow finds in the footer.
func TestMetaAsJSON(t *testing.T) {
	wantAll(t, unspaced(succeed(t, "meta", "--json", orders)),
		`"rows":12,"size":2062,"footer_size":1018,`,
		`{"path":["quantity"],"compressed_size":122,"share":0.0591`,
		`"offset":582,"compressed_size":122,"uncompressed_size":118,"values":12,"nulls":1,"min":1,"max":48,`,
		`"min":3.80,"max":1250.00,`,
	)
	wantAll(t, unspaced(succeed(t, "meta", "--json", tempFile(t, numbers(testfile.Options{})))), `"key_values":[]`, `"nulls":null,"min":null,`)
}

func TestSharesOfTheFile(t *testing.T) {
	wantAll(t, succeed(t, "meta", orders), "  |█▏                  |   5.9%      122 B  quantity\n")
	overstated := tempFile(t, numbers(testfile.Options{BendFooter: func(footer testfile.Struct) {
		footer.At(4, 0, 1, 0, 3)[7] = int64(1 << 62)
	}}))
	wantAll(t, succeed(t, "meta", overstated), "|"+strings.Repeat("█", 20)+"| 100.0%")
}
