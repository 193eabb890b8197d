package reader_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

type object = map[string]any

func awkwardFile(t *testing.T) *reader.File {
	pair := structOf(field("x", int32Type), field("y", stringType))
	schema := schemaOf(
		field("a", structOf(field("b", int32Type), field("c", int32Type))),
		field("a.b", int32Type), field("id", int32Type), field("ID", int32Type), field("Näme", int32Type),
		field("items", listOf(pair)), field("byKey", mapOf(stringType, pair)), field("p.q", int32Type), field("tick`", int32Type),
	)
	xy := object{"x": int32(7), "y": "why"}
	return open(t, testfile.Write(schema, [][]any{{
		object{"b": int32(1), "c": int32(2)}, int32(3), int32(4), int32(5), int32(6),
		[]any{xy, nil}, []vector.MapEntry{{Key: "k", Value: xy}}, int32(8), int32(9),
	}}, testfile.Options{}))
}

func TestProjection(t *testing.T) {
	f := awkwardFile(t)
	for _, c := range []struct {
		columns, schema string
		leaves          int64
		row             []any
	}{
		{"ID id", "ID: int32|id: int32", 2, []any{int32(5), int32(4)}},
		{"NÄME `tick```", "Näme: int32|tick`: int32", 2, []any{int32(6), int32(9)}},
		{"`a.b` A.B", "a.b: int32|a: struct<b: int32>", 2, []any{int32(3), object{"b": int32(1)}}},
		{"a.c id a.b id", "a: struct<c: int32, b: int32>|id: int32", 3, []any{object{"b": int32(1), "c": int32(2)}, int32(4)}},
		{"a.c a a.c", "a: struct<b: int32, c: int32>", 2, []any{object{"b": int32(1), "c": int32(2)}}},
		{"items.y", "items: list<struct<y: string>>", 1, []any{[]any{object{"y": "why"}, nil}}},
		{"bykey.x", "byKey: map<string, struct<x: int32>>", 2, []any{[]vector.MapEntry{{Key: "k", Value: object{"x": int32(7)}}}}},
	} {
		t.Run(c.columns, func(t *testing.T) {
			opts := reader.Options{Columns: strings.Fields(c.columns)}
			if stats := wantRows(t, f, opts, [][]any{c.row}); stats.PagesRead != c.leaves {
				t.Errorf("read %d leaves, want %d", stats.PagesRead, c.leaves)
			}
			s, _ := f.Scan(t.Context(), opts)
			if got := strings.ReplaceAll(s.Schema().String(), "\n", "|"); got != c.schema {
				t.Errorf("got schema %s, want %s", got, c.schema)
			}
		})
	}
}

func TestBadColumnNames(t *testing.T) {
	f := awkwardFile(t)
	for name, want := range map[string]string{
		"nope":    `column "nope" does not exist`,
		"a.d":     `"a" has no field "d"`,
		"id.x":    `"id" has no field "x"`,
		"items.z": `"items" has no field "z"`,
		"Id":      `ambiguous: it matches "id" and "ID"`,
		"p.q":     "needs backquotes, as in `p.q`",
		"`a":      "unclosed backquote",
		"`a`b":    "needs a dot",
		"a.":      "empty",
		"":        "empty",
	} {
		_, err := f.Scan(t.Context(), reader.Options{Columns: []string{name}})
		wantMessage(t, err, want)
	}
}

func TestManyNamesIgnoreCaseToo(t *testing.T) {
	schema, row, opts := schemaOf(), []any{}, reader.Options{}
	for i := range 100 {
		schema.Fields, row = append(schema.Fields, field(fmt.Sprint("größe", i), int32Type)), append(row, int32(i))
		opts.Columns = append(opts.Columns, fmt.Sprint("GRÖßE", i))
	}
	wantRows(t, open(t, testfile.Write(schema, [][]any{row}, testfile.Options{})), opts, [][]any{row})
}
