package eval

import (
	"slices"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/vector"
)

func TestAProgramIsSharedOnlyWhereItsInputsAgree(t *testing.T) {
	where := filter.Or(filter.Eq("a", 1), filter.Gt("A", 5))
	bind := func(columnType vector.Type, names ...string) *Program {
		schema := new(vector.Schema)
		for _, name := range names {
			schema.Fields = append(schema.Fields, vector.Field{Name: name, Type: columnType})
		}
		p, err := Bind(where, schema)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	decimal := vector.Type{Kind: vector.KindDecimal, Precision: 10}
	first, moved := bind(decimal, "a"), bind(decimal, "other", "A")
	if first.code != moved.code || !slices.Equal(first.Inputs[0].Path, []int{0}) || !slices.Equal(moved.Inputs[0].Path, []int{1}) {
		t.Errorf("a column that moved has the inputs %v and %v, or another program", first.Inputs, moved.Inputs)
	}
	if two := bind(decimal, "a", "A"); len(first.Tests) != 1 || len(two.Tests) != 2 {
		t.Errorf("one column has %d tests, and two have %d", len(first.Tests), len(two.Tests))
	}
	decimal.Scale = 2
	if bind(decimal, "a").code == first.code {
		t.Error("a column of another scale has the same program")
	}
}
