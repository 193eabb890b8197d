package rewrite_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

func parse(t *testing.T, text string) *filter.Predicate {
	t.Helper()
	p, err := filter.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func renamed(p *filter.Predicate) *filter.Predicate {
	return rewrite.MapTests(p, func(test *filter.Predicate) *filter.Predicate {
		return rewrite.MapPaths(test, func(tree.Path) tree.Path { return tree.FieldPath("s", "x y") })
	})
}

func TestEveryTestCanBeRenamed(t *testing.T) {
	const text = "(%[1]s = 1 OR %[1]s != 'a' OR NULL) AND NOT (%[1]s < 1.5 AND %[1]s <= X'00') AND %[1]s > DATE '2024-01-31' AND " +
		"%[1]s >= TRUE AND %[1]s <=> NULL AND %[1]s BETWEEN 1 AND 2 AND %[1]s NOT IN (1, NULL) AND %[1]s LIKE 'a_' AND %[1]s IS NULL AND FALSE"
	if got, want := renamed(parse(t, fmt.Sprintf(text, "a"))), parse(t, fmt.Sprintf(text, "s.`x y`")); got.String() != want.String() {
		t.Errorf("got  %v\nwant %v", got, want)
	}

	called := false
	f := renamed(filter.Func("a", func(vector.Vector, vector.Bitmap) error { called = true; return nil }))
	if err := f.Func()(vector.Vector{}, nil); err != nil || !called || f.Column() != "s.`x y`" {
		t.Errorf("the function became %v", f)
	}

	var likeNull filter.Predicate
	if err := json.Unmarshal([]byte(`{"op":"like","column":"a","values":[null]}`), &likeNull); err != nil {
		t.Fatal(err)
	}
	if got := renamed(&likeNull).String(); got != "s.`x y` LIKE NULL" {
		t.Errorf("LIKE NULL became %s", got)
	}
}

func TestErrorsAndNilPassThrough(t *testing.T) {
	bad := filter.And(filter.Eq("a", 1), filter.Eq("", 1))
	for _, p := range append(rewrite.Conjuncts(bad), renamed(bad), rewrite.Simplify(bad)) {
		if p != bad {
			t.Errorf("got %v", p)
		}
	}
	if len(rewrite.Conjuncts(bad)) != 1 || renamed(nil) != nil || rewrite.Simplify(nil) != nil || rewrite.Conjuncts(nil) != nil {
		t.Error("an error was lost, or nil became something")
	}
}

func TestConjuncts(t *testing.T) {
	got := fmt.Sprint(rewrite.Conjuncts(parse(t, "a = 1 AND (TRUE AND (b = 2 OR c = 3) AND d = 4) AND NOT (e = 5 AND f = 6)")))
	if want := "[a = 1 b = 2 OR c = 3 d = 4 NOT (e = 5 AND f = 6)]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestSimplify(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1 AND TRUE":                       "a = 1",
		"a = 1 AND FALSE":                      "FALSE",
		"a = 1 OR TRUE":                        "TRUE",
		"a = 1 OR FALSE OR b = 2":              "a = 1 OR b = 2",
		"NOT (TRUE AND TRUE)":                  "FALSE",
		"NOT (FALSE OR FALSE)":                 "TRUE",
		"NOT (a = 1 AND NULL AND NOT (FALSE))": "NOT (a = 1 AND NULL)",
	} {
		if got := rewrite.Simplify(parse(t, text)).String(); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
