package scanexec_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/internal/testutil/testtable"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

func TestDeltaStatisticsKeepEveryRow(t *testing.T) {
	instant := func(text string) time.Time { return must(time.Parse(time.RFC3339Nano, text)) }
	decimal := func(text string) vector.Decimal { return must(vector.ParseDecimal(text)) }
	for name, c := range map[string]struct {
		t        vector.Type
		value    any
		min, max string
		ruledOut any // nil if the bounds prove nothing
	}{
		"cut string":          {stringType, "abcz", `"abc"`, `"abc"`, "abd"},
		"string with a mark":  {stringType, "abc😀", `"abc"`, `"abc\ufffd"`, "abd"},
		"replaced bytes":      {stringType, "a\x80b", `"a\ufffdb"`, `"a\ufffdb"`, "b"},
		"half a character":    {stringType, "a😀", `"a\ud83d"`, `"a\ud83d"`, "b"},
		"cut timestamp":       {instantType, instant("2024-01-01T00:00:00.001999Z"), `"2024-01-01T00:00:00.001Z"`, `"2024-01-01T00:00:00.001Z"`, instant("2024-01-01T00:00:01Z")},
		"zone":                {instantType, instant("2024-01-01T08:00:00Z"), `"2024-01-01T00:00:00.000-08:00"`, `"2024-01-01T00:00:00.000-08:00"`, instant("2024-01-01T00:00:00Z")},
		"zone cut to minutes": {instantType, instant("1880-01-01T07:52:58Z"), `"1880-01-01T00:00:00.000-07:52"`, `"1880-01-01T00:00:00.000-07:52"`, instant("1881-01-01T00:00:00Z")},
		"NaN left out":        {doubleType, math.NaN(), "1", "2", 0.0},
		"NaN as maximum":      {doubleType, 5.0, "1", `"NaN"`, nil},
		"NaN as minimum":      {doubleType, 5.0, `"NaN"`, "9", nil},
		"infinity":            {doubleType, math.Inf(1), "1", `"Infinity"`, 0.0},
		"zeros":               {doubleType, math.Copysign(0, -1), "0.0", "0.0", -1.0},
		"float below":         {doubleType, float64(float32(0.7)), "0.7", "0.7", 0.6},
		"float above":         {doubleType, float64(float32(0.1)), "0.1", "0.1", 0.2},
		"long":                {int64Type, int64(1<<53 + 1), "9007199254740993", "9007199254740993", int64(1 << 53)},
		"decimal as a double": {decimalOf(38, 2), decimal("1234567890123456789012.34"), "1.2345678901234568e21", "1.2345678901234568e21", decimal("1.00")},
		"long fraction":       {decimalOf(38, 18), decimal("0.100000000000000001"), "0.1", "0.1", decimal("0.200000000000000000")},
		"decimal as a long":   {decimalOf(38, 0), decimal("99999999999999999999"), "9223372036854775807", "9223372036854775807", nil},
		"binary":              {vector.Type{Kind: vector.KindBinary}, []byte{0}, `"\\x00"`, `"\\x00"`, nil},
		"another type":        {stringType, "x", "1", "2", nil},
		"null bounds":         {stringType, "x", "null", "null", nil},
		"no JSON":             {int64Type, int64(5), "6x", "9", nil},
	} {
		t.Run(name, func(t *testing.T) {
			schema := schemaOf(field("v", c.t))
			table := testtable.New(schema)
			f := table.AppendBytes("a", testfile.Write(schema, [][]any{{c.value}}, testfile.Options{}))
			f.Add["stats"] = fmt.Sprintf(`{"numRecords":1,"minValues":{"v":%s},"maxValues":{"v":%s},"nullCount":{"v":0}}`, c.min, c.max)
			table.Commit()
			frame := load(t, newSession(t), table.Files, scanexec.LoadOptions{})
			for _, p := range []*filter.Predicate{filter.Eq("v", c.value), filter.Ge("v", c.value), filter.Le("v", c.value), filter.Not(filter.Ne("v", c.value))} {
				wantRows(t, must(frame.Where(p)), [][]any{{c.value}})
			}
			delete(table.Files, "t/a")
			if c.ruledOut != nil {
				wantRows(t, must(frame.Where(filter.Or(filter.Eq("v", c.ruledOut), filter.IsNull("v")))), nil)
			}
		})
	}
}

// deltalake 0.18.2 gives the columns key and value the null counts of the map's fields, as here.
func TestDeltaNullCountsOfAMapAreNotThoseOfAColumn(t *testing.T) {
	entries := nested(vector.KindMap, vector.Field{Name: "key", Type: stringType}, field("value", int64Type))
	schema := schemaOf(field("value", vector.Type{Kind: vector.KindBinary}), field("key", stringType), field("m", entries))
	rows := [][]any{{[]byte{1}, "x", []vector.MapEntry{{Key: "a"}}}, {[]byte{2}, nil, []vector.MapEntry{{Key: "b"}}}}
	table := testtable.New(schema)
	table.AppendBytes("a", testfile.Write(schema, rows, testfile.Options{})).Add["stats"] =
		`{"numRecords":2,"minValues":{"key":"x"},"maxValues":{"key":"x"},"nullCount":{"key":0,"value":2}}`
	table.Commit()
	frame := load(t, newSession(t), table.Files, scanexec.LoadOptions{})
	wantRows(t, where(frame, "key IS NULL"), rows[1:])
	wantRows(t, where(frame, "value IS NOT NULL"), rows)
}

func TestDeltaPartitionValues(t *testing.T) {
	noon := time.Date(2024, 2, 29, 12, 0, 0, 1000, time.UTC)
	read := func(typ vector.Type, values object) *testtable.Table {
		table := testtable.New(schemaOf(field("k", typ), field("id", int64Type)), "k")
		table.AppendBytes("k=misleading/a", parquet(idSchema, ids(1)...).Data).Add["partitionValues"] = values
		table.Commit()
		return table
	}
	for _, c := range []struct {
		t          vector.Type
		text, want any
	}{
		{stringType, "a%20b", "a%20b"}, {stringType, "007", "007"}, {stringType, "", nil}, {stringType, nil, nil}, {int32Type, "", nil},
		{instantType, "2024-02-29 12:00:00.000001", noon}, {instantType, "2024-02-29T12:00:00.000001Z", noon},
		{vector.Type{Kind: vector.KindBool}, "true", true}, {vector.Type{Kind: vector.KindBinary}, "\x01\x02", []byte{1, 2}},
		{doubleType, "-Infinity", math.Inf(-1)}, {doubleType, "1.0E10", 1e10}, {decimalOf(20, 10), "0E-10", vector.NewDecimal(0, 10)},
	} {
		wantTableRows(t, read(c.t, object{"k": c.text}).Files, nil, [][]any{{c.want, int64(1)}})
	}
	wantTableError(t, read(int32Type, object{"k": "x"}).Files, nil, reader.ErrCorrupt, `"x"`)
	wantTableError(t, read(int32Type, object{"other": "1"}).Files, nil, reader.ErrCorrupt, "partition values")
}

func TestDeltaVariants(t *testing.T) {
	for seed := range testfile.Seeds(32) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var like any // nil gives no shredding
		if seed&1 != 0 {
			like = testfile.RandomVariant(rng, 2, nil)
		}
		var opts testfile.Options
		if seed&2 != 0 {
			opts.BendFooter = testfile.MarkVariants
		}
		var rows, want [][]any
		encoder := testfile.NewVariantEncoder(rng)
		for i := range 20 {
			model := testfile.RandomVariant(rng, 2, like)
			if rows = append(rows, []any{encoder.Shred(model, like)}); i != 3 {
				want = append(want, testfile.Comparable([]any{model}).([]any))
			}
		}
		file := testfile.Write(schemaOf(field("variant", testfile.ShreddedType(like))), rows, opts)
		table := testtable.WithDeletes(schemaOf(field("variant", vector.Type{Kind: vector.KindVariant})), file, []uint64{3})
		frame := load(t, newSession(t), table.Files, scanexec.LoadOptions{})
		for _, got := range [][][]any{must(collect(frame.Batches(t.Context()))), rowsOfSplits(t, frame, table.Files)} {
			for i, row := range got {
				got[i] = testfile.Comparable(row).([]any)
			}
			if diff := testfile.Diff(want, got); diff != "" {
				t.Errorf("seed %d: %s", seed, diff)
			}
		}
	}
}

func TestAStructShapedLikeAVariantStaysAStruct(t *testing.T) {
	binary := vector.Type{Kind: vector.KindBinary}
	pair := field("pair", nested(vector.KindStruct, field("metadata", binary), field("value", binary)))
	value := object{"metadata": []byte("m"), "value": []byte("v")}
	table := testtable.New(schemaOf(pair, field("variant", vector.Type{Kind: vector.KindVariant})))
	table.AppendBytes("a", parquet(schemaOf(pair), []any{value}).Data)
	table.Commit()
	wantTableRows(t, table.Files, nil, [][]any{{value, nil}})
}
