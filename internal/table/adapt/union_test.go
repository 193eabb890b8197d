package adapt_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/vector"
)

func unionOf(schemas ...*vector.Schema) (*vector.Schema, error) {
	var u adapt.Union
	for i, schema := range schemas {
		if err := u.Add(fmt.Sprint("file", i), schema); err != nil {
			return nil, err
		}
	}
	return u.Schema(), nil
}

func TestUnionOfTypes(t *testing.T) {
	var refused vector.Type
	f16, null := vector.Type{Kind: vector.KindFloat16}, vector.Type{Kind: vector.KindInt32, Content: vector.ContentNull}
	seconds, duration := vector.Type{Kind: vector.KindDuration, Unit: time.Second}, vector.Type{Kind: vector.KindDuration, Unit: time.Microsecond}
	tokyo, categories, pairs := micros, text, listOf(f32)
	tokyo.Zone, categories.Categorical, pairs.Size = "Asia/Tokyo", true, 2
	geometry := func(crs string) vector.Type {
		return vector.Type{Kind: vector.KindBinary, Content: vector.ContentGeometry, CRS: crs}
	}
	// The last type of each case is the union of the others.
	for _, c := range [][]vector.Type{
		{i32, i32, i32}, {i32, i64, i64}, {u8, u16, u16}, {u8, i8, i16}, {u8, i32, i32}, {u32, i8, i64}, {u32, u64, u64}, {u64, i8, decimal(20, 0)},
		{decimal(5, 2), decimal(20, 2), decimal(20, 2)}, {decimal(2, 1), decimal(4, 2), decimal(4, 2)}, {decimal(38, 0), decimal(38, 38), decimal(76, 38)},
		{i8, decimal(3, 2), decimal(5, 2)}, {i64, decimal(9, 1), decimal(20, 1)}, {u64, decimal(9, 0), decimal(20, 0)},
		{f32, f64, f64}, {f16, f32, f32}, {i16, f32, f32}, {i8, f16, f32}, {i32, f32, f64}, {i64, f64, f64}, {i64, u64, f32, f64},
		{millis, micros, micros}, {nanos, micros, nanos}, {int96, nanos, millis, int96}, {seconds, duration, duration},
		{tokyo, tokyo, tokyo}, {tokyo, millis, micros}, {categories, categories, categories}, {categories, text, text},
		{pairs, pairs, pairs}, {pairs, listOf(f32), listOf(f32)},
		{enum, text, text}, {fixed(3), fixed(3), fixed(3)}, {fixed(3), fixed(4), binary}, {fixed(3), binary, binary},
		{null, null, null}, {null, text, null, text}, {null, i8, i8}, {null, listOf(null), listOf(date), listOf(date)},
		{mapOf(null, null), mapOf(text, structOf(field("a", i8))), mapOf(text, structOf(field("a", i8)))},
		{mapOf(decimal(3, 0), listOf(millis)), mapOf(decimal(4, 0), listOf(micros)), mapOf(decimal(4, 0), listOf(micros))},
		{text, binary, refused}, {i32, date, refused}, {micros, local, refused}, {decimal(5, 0), f64, refused}, {boolean, i8, refused}, {i64, duration, refused},
		{decimal(76, 0), decimal(2, 1), refused}, {geometry("a"), geometry("b"), refused}, {listOf(i32), i32, refused}, {listOf(i32), mapOf(i32, i32), refused},
	} {
		types, want := c[:len(c)-1], c[len(c)-1]
		for first := range types {
			var schemas []*vector.Schema
			for _, typ := range slices.Concat(types[first:], types[:first]) {
				schemas = append(schemas, schemaOf(field("x", typ)))
			}
			union, err := unionOf(schemas...)
			if want.Kind == 0 {
				wantError(t, err, "column x", types[0].String(), types[1].String(), "file0", "file1")
				continue
			}
			if err != nil || union.String() != "x: "+want.String() {
				t.Fatalf("%v gave %v, %v; want %v", schemas, union, err, want)
			}
			for _, file := range schemas {
				if _, err := adapt.NewPlan(file, adapt.Request{Schema: union}); err != nil {
					t.Errorf("%v cannot be read as the union %v: %v", file, union, err)
				}
			}
		}
	}
}

func TestCheckFit(t *testing.T) {
	tokyo := micros
	tokyo.Zone = "Asia/Tokyo"
	table := schemaOf(field("n", i32), field("s", listOf(structOf(field("t", tokyo)))))
	for want, file := range map[string]*vector.Schema{
		"":                   schemaOf(field("S", listOf(structOf(field("t", millis)))), field("n", u8)),
		"column n":           schemaOf(field("n", i64)),
		"column more":        schemaOf(field("more", i64)),
		"column s.element.t": schemaOf(field("s", listOf(structOf(field("t", nanos))))),
		"column s.element.u": schemaOf(field("s", listOf(structOf(field("u", text))))),
	} {
		if err := adapt.CheckFit(table, file, false); want != "" {
			wantError(t, err, want)
		} else if err != nil {
			t.Error(err)
		}
	}
}

func BenchmarkUnion(b *testing.B) {
	for _, n := range []int{300, 3000} {
		schemas := make([]*vector.Schema, n)
		for i := range schemas {
			schemas[i] = schemaOf(field("id", i64), field(fmt.Sprint("c", i), text))
		}
		b.Run(fmt.Sprint("schemas=", n), func(b *testing.B) {
			for b.Loop() {
				must(unionOf(schemas...))
			}
		})
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func TestUnionOfFields(t *testing.T) {
	a, b, upperA := field("a", i32), field("b", text), field("A", i32)
	required := vector.Field{Name: "a", Type: i32}
	nested := func(fields ...vector.Field) *vector.Schema {
		return schemaOf(field("m", mapOf(text, listOf(structOf(fields...)))))
	}
	for name, c := range map[string][3]*vector.Schema{
		"new fields are appended":  {schemaOf(b), schemaOf(a, b), schemaOf(b, a)},
		"at every depth":           {nested(b), nested(a), nested(b, a)},
		"the first spelling stays": {schemaOf(upperA), schemaOf(b, a), schemaOf(upperA, b)},
		"an exact name wins":       {schemaOf(a), schemaOf(field("A", text), a), schemaOf(a, field("A", text))},
		"among the old ones too":   {schemaOf(field("A", text), a), schemaOf(a), schemaOf(field("A", text), a)},
		"nullable in either":       {schemaOf(required), schemaOf(a), schemaOf(a)},
		"missing in the first":     {schemaOf(b), schemaOf(required), schemaOf(b, a)},
		"missing in the second":    {schemaOf(required), schemaOf(b), schemaOf(a, b)},
		"nothing to add":           {nested(a, b), nested(b, upperA), nested(a, b)},
	} {
		before := c[0].String()
		got, err := unionOf(c[0], c[1])
		if err != nil || got.String() != c[2].String() {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c[2])
		}
		if c[0].String() != before {
			t.Errorf("%s: the first schema has changed", name)
		}
	}

	_, err := unionOf(nested(a), nested(field("a", text)))
	wantError(t, err, "m.value.element.a", "int32", "string")
	one, two := schemaOf(field("ab", i32)), schemaOf(field("Ab", i32), field("aB", i32))
	_, err = unionOf(one, two)
	wantError(t, err, "ambiguous", "Ab", "aB")
	_, err = unionOf(two, one)
	wantError(t, err, "ambiguous", "Ab", "aB")
}

func TestNullable(t *testing.T) {
	inner := structOf(vector.Field{Name: "a", Type: i32})
	s := schemaOf(vector.Field{Name: "m", Type: mapOf(inner, inner)})
	before := s.String()
	got := adapt.Nullable(s)
	if got.String() != "m: map<struct<a: int32>, struct<a: int32>>" || got.Fields[0].Type.Fields[0].Nullable || s.String() != before {
		t.Errorf("got %v from %v", got, s)
	}
}
