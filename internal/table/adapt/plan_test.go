package adapt_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

func number(text string) vector.Decimal { return must(vector.ParseDecimal(text)) }

func instant(text string) time.Time { return must(time.Parse(time.RFC3339Nano, text+"Z")) }

func wantRows(t *testing.T, file *vector.Schema, rows [][]any, r adapt.Request, want [][]any) {
	t.Helper()
	got, err := read(t, open(testfile.Write(file, rows, testfile.Options{})), r, reader.Options{})
	if diff := testfile.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v as %v: %v %s", file, r.Schema, err, diff)
	}
}

func TestConversions(t *testing.T) {
	var unfit any
	day := instant("1969-12-30T00:00:00")
	for _, c := range []struct {
		from, to     vector.Type
		stored, want any
	}{
		{i8, i16, int8(-128), int16(-128)},
		{u8, i32, uint8(255), int32(255)},
		{u32, i64, uint32(math.MaxUint32), int64(math.MaxUint32)},
		{i32, i64, int32(-5), int64(-5)},
		{i32, f64, int32(math.MinInt32), float64(math.MinInt32)},
		{i32, decimal(12, 2), int32(-7), number("-7.00")},
		{i64, decimal(20, 0), int64(math.MinInt64), number("-9223372036854775808")},
		{u64, decimal(40, 20), uint64(math.MaxUint64), number("18446744073709551615.00000000000000000000")},
		{decimal(20, 0), u64, number("18446744073709551615"), uint64(math.MaxUint64)},
		{decimal(20, 0), u64, number("18446744073709551616"), unfit},
		{decimal(20, 0), u64, number("-1"), unfit},
		{i32, u64, int32(-1), unfit},
		{f32, f64, float32(0.1), float64(float32(0.1))},
		{date, local, day, day},
		{date, local, time.Unix(math.MaxInt32*86400, 0).UTC(), unfit},
		{decimal(3, 1), decimal(76, 40), number("-12.5"), number("-12.5" + strings.Repeat("0", 39))},
		{decimal(19, 0), decimal(38, 19), number("1" + strings.Repeat("0", 20)), unfit}, // beyond its own precision
		{text, binary, "é", []byte("é")},
		{binary, text, []byte{0xff}, "\xff"},
		{fixed(2), binary, []byte{1, 2}, []byte{1, 2}},
		{i32, date, int32(-2), day},
		{date, i32, day, int32(-2)},
		{micros, local, day, day},
		{millis, i64, day, int64(-2 * 86400e3)},
		{millis, nanos, day, day},
		{millis, nanos, instant("2300-01-01T00:00:00"), unfit},
		{nanos, millis, instant("1969-12-31T23:59:59.9999"), instant("1969-12-31T23:59:59.999")},
		{i32, i8, int32(-128), int8(-128)},
		{i32, i8, int32(128), unfit},
		{i16, u8, int16(-1), unfit},
		{i64, i32, int64(1 << 31), unfit},
		{u32, i32, uint32(1 << 31), unfit},
		{u64, i64, uint64(1 << 63), unfit},
		{u64, i64, uint64(7), int64(7)},
		{i64, decimal(19, 0), int64(math.MaxInt64), number("9223372036854775807")},
		{i64, date, int64(-2), day},
		{i16, f32, int16(-32767), float32(-32767)},
		{u32, f64, uint32(math.MaxUint32), float64(math.MaxUint32)},
		{i64, f64, int64(math.MinInt64), float64(math.MinInt64)},
		{i64, f64, int64(1<<53 + 2), float64(1<<53 + 2)},
		{i64, f64, int64(1<<53 + 1), unfit},
		{i64, f64, int64(math.MaxInt64), unfit},
		{u64, f64, uint64(math.MaxUint64), unfit},
		{vector.Type{Kind: vector.KindFloat16}, f64, vector.Float16(0xbe00), -1.5},
		{nanos, int96, instant("1969-12-31T23:59:59.999999001"), instant("1969-12-31T23:59:59.999999001")},
		{millis, int96, instant("9999-12-31T00:00:00"), instant("9999-12-31T00:00:00")},
	} {
		file, rows := schemaOf(field("x", c.from)), [][]any{{nil}, {c.stored}}
		r := adapt.Request{Schema: schemaOf(field("x", c.to))}
		if c.want != unfit {
			wantRows(t, file, rows, r, [][]any{{nil}, {c.want}})
			continue
		}
		_, err := read(t, open(testfile.Write(file, rows, testfile.Options{})), r, reader.Options{})
		wantError(t, err, "column x", "does not fit", fmt.Sprint(c.stored), c.from.String(), c.to.String())
	}
}

func TestInt96AsOtherTimestamps(t *testing.T) {
	fine, far := instant("1969-12-31T23:59:59.999999001"), instant("9999-12-31T00:00:00")
	stored := testfile.Options{Default: testfile.ColumnOptions{Int96: true}}
	for _, c := range []struct {
		stored time.Time
		to     vector.Type
		want   any
	}{{fine, nanos, fine}, {fine, micros, fine.Truncate(time.Microsecond)}, {far, millis, far}, {far, nanos, nil}} {
		f := open(testfile.Write(schemaOf(field("x", int96)), [][]any{{nil}, {c.stored}}, stored))
		got, err := read(t, f, adapt.Request{Schema: schemaOf(field("x", c.to))}, reader.Options{})
		if c.want == nil {
			wantError(t, err, "does not fit")
		} else if diff := testfile.Diff([][]any{{nil}, {c.want}}, got); err != nil || diff != "" {
			t.Errorf("%v as %v: %v %s", c.stored, c.to, err, diff)
		}
	}
}

func TestNullsAsAnyType(t *testing.T) {
	null := vector.Type{Kind: vector.KindInt32, Content: vector.ContentNull}
	file := schemaOf(field("x", null), field("l", listOf(null)), field("m", mapOf(text, null)))
	wanted := schemaOf(field("x", structOf(field("a", i8))), field("l", listOf(listOf(text))), field("m", mapOf(text, date)))
	rows := [][]any{{nil, []any{nil, nil}, []vector.MapEntry{{Key: "k"}}}, {nil, []any{}, nil}, {nil, nil, []vector.MapEntry{}}}
	wantRows(t, file, rows, adapt.Request{Schema: wanted, Filter: filter.IsNull("x.a")}, rows)
}

func TestRefusedTypes(t *testing.T) {
	for _, c := range [][2]vector.Type{
		{i32, f32}, {i32, text}, {f64, f32}, {decimal(5, 2), f64},
		{date, micros}, {micros, date}, {i64, micros}, {i32, decimal(11, 2)}, {i64, decimal(18, 0)}, {decimal(5, 0), i64},
		{decimal(5, 2), decimal(9, 1)}, {decimal(5, 2), decimal(5, 3)}, {binary, fixed(2)}, {fixed(3), fixed(2)}, {boolean, i32},
		{listOf(i32), i32}, {i32, listOf(i32)}, {listOf(i32), mapOf(i32, i32)},
	} {
		in := func(t vector.Type) *vector.Schema { return schemaOf(field("s", structOf(field("x", t)))) }
		_, err := adapt.NewPlan(in(c[0]), adapt.Request{Schema: in(c[1])})
		wantError(t, err, "column s.x", c[0].String(), c[1].String())
	}
}

func TestMatchingByName(t *testing.T) {
	type fields = map[string]any
	file := schemaOf(field("ab", i32), field("AB", i32), field("x.y", i32), field("S", structOf(field("t", text), field("N", i8))),
		field("m", mapOf(structOf(field("a", i32), field("b", i32)), i32)))
	rows := [][]any{
		{int32(1), int32(2), int32(3), fields{"t": "t", "N": int8(4)}, []vector.MapEntry{{Key: fields{"a": int32(5), "b": int32(6)}}}},
		{nil, nil, nil, nil, nil},
	}
	for _, c := range []struct {
		wanted vector.Field
		want   any
	}{
		{field("AB", i32), int32(2)},
		{field("X.Y", i32), int32(3)},
		{field("absent", listOf(text)), nil},
		{field("s", structOf(field("z", text), field("n", i8))), fields{"z": nil, "n": int8(4)}},
		{field("s", structOf(field("z", text))), fields{"z": nil}},
		{field("s", structOf()), fields{}},
		{field("m", mapOf(structOf(field("B", i64)), i32)), []vector.MapEntry{{Key: fields{"B": int64(6)}}}},
	} {
		wantRows(t, file, rows, adapt.Request{Schema: schemaOf(c.wanted)}, [][]any{{c.want}, {nil}})
	}
	wantRows(t, file, rows, adapt.Request{Schema: schemaOf()}, [][]any{{}, {}})
	_, err := adapt.NewPlan(file, adapt.Request{Schema: schemaOf(field("Ab", i32))})
	wantError(t, err, "column Ab", "ambiguous", `"ab"`, `"AB"`)

	plan := must(adapt.NewPlan(file, adapt.Request{Schema: schemaOf(field("s", structOf(field("z", text))))}))
	if got := fmt.Sprint(plan.Options().Columns); got != "[S.N]" {
		t.Errorf("the struct's nulls come from %s, not from its narrowest field", got)
	}
}

func TestMatchingByFieldID(t *testing.T) {
	withID := func(name string, id int32) vector.Field {
		return vector.Field{Name: name, Type: i32, Nullable: true, HasID: true, ID: id}
	}
	file, rows := schemaOf(withID("a", 1), withID("b", 2), withID("c", 3)), [][]any{{int32(1), int32(2), int32(3)}}
	r := adapt.Request{Schema: schemaOf(withID("a", 2), withID("b", 9), field("c", i32))}
	wantRows(t, file, rows, r, rows)
	r.ByFieldID, r.Filter = true, filter.Eq("a", 2)
	wantRows(t, file, rows, r, [][]any{{int32(2), nil, int32(3)}})

	_, err := adapt.NewPlan(schemaOf(field("a", i32)), r)
	wantError(t, err, "column a", "no field ids")
	_, err = adapt.NewPlan(schemaOf(withID("x", 2), withID("y", 2)), r)
	wantError(t, err, "column a", "ambiguous")
}

// A table with a field of each origin.
var (
	storedTable = schemaOf(field("ID", i32), field("d", i32), field("ts", nanos), field("S", structOf(field("A", text), field("b", i32))))
	wantedTable = adapt.Request{
		Schema: schemaOf(field("id", i64), field("d", f64), field("ts", micros), field("s", structOf(field("a", text), field("z", i32))),
			field("gone", i32), field("k", text), field("meta", structOf(field("name", text), field("row_index", i64)))),
		RowIndexIn: "meta",
	}
	tableConstants = map[string]any{"k": "x", "meta": map[string]any{"name": "f", "size": int64(1)}, "unwanted": 1}
)

func TestWhatIsPushed(t *testing.T) {
	never := func(vector.Vector, vector.Bitmap) error { return nil }
	where := func(text string) *filter.Predicate { return must(filter.Parse(text)) }
	for p, want := range map[*filter.Predicate]string{
		where("id > 5 AND s.a LIKE 'a%'"):                        "ID > 5 AND S.A LIKE 'a%'",
		where("k = 'x' AND meta.name = 'f' AND gone IS NULL"):    "",
		where("k = 'y' AND id = 1"):                              "FALSE",
		where("k = 'y' OR id = 1"):                               "ID = 1",
		where("NOT (s.z = 1 AND id = 1)"):                        "NOT (NULL AND ID = 1)",
		where("d > 1 AND id = 1 AND ts IS NULL AND s IS NULL"):   "ID = 1 AND ts IS NULL AND S IS NULL",
		where("ts > '2024-01-01' AND meta.row_index = 1"):        "",
		where("d > 1 OR id = 1"):                                 "",
		where("d > 1 AND k = 'y' OR id = 1"):                     "ID = 1",
		filter.And(filter.Func("id", never), filter.Lt("id", 1)): "ID < 1",
		filter.Func("s.a", never):                                "<func>(S.A)",
		filter.Func("s", never):                                  "",
		filter.Func("k", never):                                  "FALSE",
	} {
		r, got := wantedTable, ""
		r.Filter = p
		if pushed := must(planOf(storedTable, r, tableConstants)).Options().Filter; pushed != nil {
			got = pushed.String()
		}
		if got != want {
			t.Errorf("%v pushes %q, want %q", p, got, want)
		}
	}
}

func TestFloatLiteralKeepsItsMeaningForADecimal(t *testing.T) {
	// The shortest text of 2^60 is 1152921504606847000.
	r := adapt.Request{Schema: schemaOf(field("x", decimal(20, 0))), Filter: filter.Eq("x", float64(1<<60))}
	wantRows(t, schemaOf(field("x", i64)), [][]any{{int64(1 << 60)}, {int64(1152921504606847000)}}, r, [][]any{{number("1152921504606847000")}})
}

func TestBadRequests(t *testing.T) {
	failing := filter.Func("k", func(vector.Vector, vector.Bitmap) error { return errors.New("no answer") })
	for want, change := range map[string]func(*adapt.Request){
		"cannot hold the string": func(r *adapt.Request) { r.Schema = schemaOf(field("k", i32)) },
		"not a valid type":       func(r *adapt.Request) { r.Schema = schemaOf(field("ts", vector.Type{Kind: vector.KindTimestamp})) },
		"meta.row_index":         func(r *adapt.Request) { r.Schema = schemaOf(field("meta", structOf(field("row_index", i32)))) },
		"does not exist":         func(r *adapt.Request) { r.Filter = filter.IsNull("absent") },
		"no answer":              func(r *adapt.Request) { r.Filter = failing },
	} {
		r := wantedTable
		change(&r)
		_, err := planOf(storedTable, r, tableConstants)
		wantError(t, err, want)
	}
	adapter := must(planOf(storedTable, wantedTable, tableConstants)).NewAdapter()
	_, err := adapter.Adapt(must(vector.NewBuilder(schemaOf())).Batch())
	wantError(t, err, "0 columns")
}

// scannedBatch returns an adapter for the table, and a batch to give it.
func scannedBatch(tb testing.TB, where *filter.Predicate) (*adapt.Adapter, *vector.Batch) {
	rows := make([][]any, 4096)
	for i := range rows {
		rows[i] = []any{int32(i), int32(i % 10), time.Unix(int64(i), 0), map[string]any{"A": fmt.Sprint(i)}}
	}
	r := wantedTable
	r.Filter = where
	plan := must(planOf(storedTable, r, tableConstants))
	var first *vector.Batch
	for batch, err := range open(testfile.Write(storedTable, rows, testfile.Options{})).Batches(tb.Context(), plan.Options()) {
		first = must(batch, err).Clone()
	}
	return plan.NewAdapter(), first
}

func TestWarmAdapterSharesAndDoesNotAllocate(t *testing.T) {
	for _, where := range []*filter.Predicate{nil, filter.Lt("d", 5)} {
		adapter, batch := scannedBatch(t, where)
		if n := testing.AllocsPerRun(3, func() { must(adapter.Adapt(batch)) }); n > 0 {
			t.Errorf("%v allocations", n)
		}
		path := []int{3, 0}
		isShared := column.Descend(batchdata.Of(must(adapter.Adapt(batch))).Columns, path) == column.Descend(batchdata.Of(batch).Columns, path)
		if where == nil && !isShared {
			t.Error("s.a was copied")
		}
	}
}

func BenchmarkAdapt(b *testing.B) {
	for name, where := range map[string]*filter.Predicate{"residual=none": nil, "residual=half": filter.Lt("d", 5)} {
		b.Run(name, func(b *testing.B) {
			adapter, batch := scannedBatch(b, where)
			b.SetBytes(int64(batch.NumRows()) * (4 + 4 + 8))
			b.ReportAllocs()
			for b.Loop() {
				must(adapter.Adapt(batch))
			}
		})
	}
}
