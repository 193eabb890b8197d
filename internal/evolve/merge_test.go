package evolve_test

import (
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/evolve"
	"github.com/parqvec/parqvec/vector"
)

func TestMergeOfTypes(t *testing.T) {
	var refused vector.Type
	for _, c := range [][3]vector.Type{
		{i32, i32, i32}, {u8, u8, u8}, {fixed(3), fixed(3), fixed(3)},
		{decimal(5, 2), decimal(20, 2), decimal(20, 2)}, {millis, micros, micros}, {nanos, micros, nanos},
		{u8, i16, i16}, {u16, i32, i32}, {u32, i64, i64}, {u64, decimal(9, 0), decimal(20, 0)},
		{enum, text, text}, {fixed(3), fixed(4), binary}, {fixed(3), binary, binary},
		{mapOf(decimal(3, 0), listOf(millis)), mapOf(decimal(4, 0), listOf(micros)), mapOf(decimal(4, 0), listOf(micros))},
		{i32, i64, refused}, {f32, f64, refused}, {text, binary, refused}, {i32, date, refused}, {micros, local, refused},
		{decimal(9, 2), decimal(10, 3), refused}, {u8, u16, refused}, {listOf(i32), i32, refused}, {listOf(i32), mapOf(i32, i32), refused},
	} {
		for _, order := range [][2]vector.Type{{c[0], c[1]}, {c[1], c[0]}} {
			merged, err := evolve.Merge(schemaOf(field("x", order[0])), schemaOf(field("x", order[1])))
			if c[2].Kind == 0 {
				wantError(t, err, "column x", order[0].String(), order[1].String())
			} else if err != nil || merged.String() != "x: "+c[2].String() {
				t.Errorf("%v gave %v, %v; want %v", order, merged, err, c[2])
			}
		}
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

func TestMergeOfFields(t *testing.T) {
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
		got, err := evolve.Merge(c[0], c[1])
		if err != nil || got.String() != c[2].String() {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, c[2])
		}
		if c[0].String() != before || (got == c[0]) != (before == c[2].String()) {
			t.Errorf("%s: the first schema must stay as it is, and be the result if that is equal", name)
		}
	}

	_, err := evolve.Merge(nested(a), nested(field("a", i64)))
	wantError(t, err, "m.value.element.a", "int32", "int64")
	one, two := schemaOf(field("ab", i32)), schemaOf(field("Ab", i32), field("aB", i32))
	_, err = evolve.Merge(one, two)
	wantError(t, err, "ambiguous", "Ab", "aB")
	_, err = evolve.Merge(two, one)
	wantError(t, err, "ambiguous", "Ab", "aB")

	if x, y := nested(a, b), nested(a, b); testing.AllocsPerRun(5, func() { must(evolve.Merge(x, y)) }) > 0 {
		t.Error("merging equal schemas allocates")
	}
}

func TestNullable(t *testing.T) {
	inner := structOf(vector.Field{Name: "a", Type: i32})
	s := schemaOf(vector.Field{Name: "m", Type: mapOf(inner, inner)})
	before := s.String()
	got := evolve.Nullable(s)
	if got.String() != "m: map<struct<a: int32>, struct<a: int32>>" || got.Fields[0].Type.Fields[0].Nullable || s.String() != before {
		t.Errorf("got %v from %v", got, s)
	}
}
