package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// Among thousands of columns, stats does not keep a copy of a large dictionary. The first row group here has small ones.
func TestStatsOfLargeDictionariesInAWideFile(t *testing.T) {
	const groupRows = 500
	schema := &vector.Schema{Fields: []vector.Field{field("n", vector.KindInt64), field("s", vector.KindString), field("rest", vector.KindList)}}
	element := field("element", vector.KindStruct)
	for i := range 10_000 {
		element.Type.Fields = append(element.Type.Fields, field(fmt.Sprint("c", i), vector.KindBool))
	}
	schema.Fields[2].Type.Fields = []vector.Field{element}
	rows := make([][]any, 2*groupRows)
	for i := range rows {
		n := max(0, i-groupRows)
		rows[i] = []any{int64(n), fmt.Sprintf("%04d", n), nil}
	}
	rows[groupRows+1] = []any{nil, nil, nil}
	path := filepath.Join(t.TempDir(), "wide.parquet")
	writeFile(t, path, schema, rows, testfile.Options{RowGroupRows: groupRows, Default: testfile.ColumnOptions{Encoding: testfile.RLEDictionary}})
	stats := statsOf(t, "--batch-size=128", path)
	wantStats(t, stats["n"], `{"count":999,"nulls":1,"distinct":499,"min":0,"max":499,"sum":124749}`)
	wantStats(t, stats["s"], `{"count":999,"nulls":1,"distinct":499,"min":"0000","max":"0499"}`)
}
