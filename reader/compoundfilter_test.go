package reader_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

func listOfField(element vector.Type) vector.Type {
	return vector.Type{Kind: vector.KindList, Fields: []vector.Field{field("element", element)}}
}

// basketsFile has three row groups. Row n has the items n and n+1, and the key kn.
func basketsFile() []byte {
	item := vector.Type{Kind: vector.KindStruct, Fields: []vector.Field{field("sku", stringType), field("price", int64Type)}}
	attrs := vector.Type{Kind: vector.KindMap, Fields: []vector.Field{{Name: "key", Type: stringType}, field("value", int64Type)}}
	rows := makeRows(300, func(i int) []any {
		items := []any{object{"sku": "a", "price": int64(i)}, object{"sku": "b", "price": int64(i + 1)}}
		return []any{int64(i), items, []vector.MapEntry{{Key: fmt.Sprintf("k%03d", i), Value: int64(-i)}}}
	})
	schema := schemaOf(field("n", int64Type), field("items", listOfField(item)), field("attrs", attrs))
	return testfile.Write(schema, rows, testfile.Options{RowGroupRows: 100, Default: testfile.ColumnOptions{Statistics: true}})
}

func TestCompoundTestsReadAndPruneByTheirLeaves(t *testing.T) {
	f := open(t, basketsFile())
	for text, numLeaves := range map[string]int64{
		"exists(items, i -> i.price = 150 AND i.sku = 'a')": 2,
		"NOT forall(items, i -> i.price != 150 OR n < 150)": 1,
		"items[1].price = 151":                              1,
		"map_contains_key(attrs, 'k150')":                   1,
		"attrs['k150'] < 0":                                 2,
	} {
		opts := where(t, text)
		opts.Columns = []string{"n"}
		if s := wantRows(t, f, opts, [][]any{{int64(150)}}); s.RowGroupsSkippedByStatistics != 2 || s.PagesRead != 1+numLeaves {
			t.Errorf("%s: %+v", text, s)
		}
	}
}

func TestWrongCompoundTestsNameTheirCause(t *testing.T) {
	f := open(t, basketsFile())
	for text, want := range map[string]string{
		"items.price = 1":                "use a subscript, or exists",
		"items[-1] IS NULL":              "whole number from 0",
		"items['a'] IS NULL":             "whole number from 0",
		"items[0].prize = 1":             "price",
		"items[0].price = 'x'":           "cannot be compared with a string",
		"attrs[1] = 1":                   "its key",
		"size(n) = 1":                    "only a list or a map",
		"array_contains(attrs, 1)":       "needs a list",
		"map_contains_key(items, 1)":     "needs a map",
		"exists(items, i -> j.sku = '')": `"j`,
		"n = red":                        "single quotes",
		"n < items[0].sku":               "int64 cannot be compared with string",
		"n:a = 1":                        "only into a variant",
		"n ILIKE 'a'":                    "ILIKE needs a string",
	} {
		if _, _, err := scanRows(f, where(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestILikeIgnoresCaseInAllOfUnicode(t *testing.T) {
	texts := []string{"ZOË and more than eight", "zoe", "ΟΔΟΣ", "\u212aelvin", "@[`{", "eight ch\xffÉ"}
	rows := makeRows(len(texts), func(i int) []any { return []any{texts[i]} })
	f := open(t, testfile.Write(schemaOf(field("s", stringType)), rows, testfile.Options{}))
	for i, pattern := range []string{"%oë AND%EIGHT", "ZO_", "οδος", "k%", "@[`{", "%CH\xffé"} {
		wantRows(t, f, where(t, "s ILIKE ?", pattern), rows[i:i+1])
	}
	wantRows(t, f, where(t, "s ILIKE '`{@['"), nil)
}

func TestNestedLambdasMeetEveryPair(t *testing.T) {
	numbers := func(first int) (list []any) {
		for n := range 200 { // 40,000 pairs a row are several passes
			list = append(list, int64(first+n))
		}
		return list
	}
	rows := makeRows(4, func(i int) []any { return []any{numbers(0), numbers(198 + i)} })
	f := open(t, testfile.Write(schemaOf(field("a", listOfField(int64Type)), field("b", listOfField(int64Type))), rows, testfile.Options{}))
	wantRows(t, f, where(t, "exists(a, x -> exists(b, y -> x = y))"), rows[:2])
	wantRows(t, f, where(t, "forall(a, x -> NOT array_contains(b, x))"), rows[2:])
}
