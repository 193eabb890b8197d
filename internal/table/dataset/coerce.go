package dataset

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/scalar"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// Coerce lets a filter compare a partition column with a number or a string whatever the column's type, since that type is
// inferred from the directories that happen to exist. The result is for evaluation, and may not be printable as text or
// JSON. isPartition takes a position in schema.
func Coerce(where *filter.Predicate, schema *vector.Schema, isPartition func(column int) bool) *filter.Predicate {
	if where.Err() != nil {
		return where
	}
	resolve := eval.Resolver(schema)
	isTextPartition := func(path tree.Path) bool {
		input, err := resolve(path)
		return err == nil && isPartition(input.Path[0]) && input.Field.Type.Kind == vector.KindString
	}
	if slices.ContainsFunc(rewrite.PathsOf(where), isTextPartition) {
		where = rewrite.MergeEqualities(where) // so that a chain of ORs parses each partition value once
	}
	return rewrite.MapTests(where, func(test *filter.Predicate) *filter.Predicate {
		input, err := resolve(rewrite.PathOf(test))
		if err != nil || !isPartition(input.Path[0]) || eval.IsPattern(test.Op()) || rewrite.IsCompound(test) {
			return test // binding reports a wrong name
		}
		switch kind := input.Field.Type.Kind; {
		case kind == vector.KindString:
			return compareTextWithNumbers(test)
		case kind == vector.KindBool:
			return parseLiterals(test, parseBool)
		case kind >= vector.KindInt8 && kind <= vector.KindDecimal:
			return parseLiterals(test, parseNumber)
		default:
			return test
		}
	})
}

// isPlainNumber allows no exponent, as a value such as 1e3 is more likely a code.
func isPlainNumber(text string) bool {
	n, ok := scalar.ParseNumber(text)
	return ok && n.Exponent == ""
}

func parseBool(text string, _ filter.Op) any {
	if value, ok := map[string]bool{"true": true, "false": false}[strings.ToLower(text)]; ok {
		return value
	}
	return text
}

func parseNumber(text string, op filter.Op) any {
	switch {
	case len(text) > tree.MaxNumberLength:
		return text
	case isPlainNumber(text):
		return filter.Number(text)
	case op == filter.OpEq, op == filter.OpNe, op == filter.OpEqNullSafe, op == filter.OpIn:
		return math.NaN() // equals no partition value
	default:
		return text
	}
}

// parseLiterals replaces the strings of a test. One that stays a string is an error when the test is bound.
func parseLiterals(test *filter.Predicate, parse func(text string, op filter.Op) any) *filter.Predicate {
	values, changed := test.Values(), false
	for i, value := range values {
		if text, ok := value.(string); ok {
			values[i], changed = parse(text, test.Op()), true
		}
	}
	if !changed {
		return test
	}
	return rewrite.NewTest(test.Op(), rewrite.PathOf(test), values...)
}

// compareTextWithNumbers makes a test compare a string column with numbers by parsing its values. A value that is not a
// number equals no number, and ordering it against one gives unknown.
func compareTextWithNumbers(test *filter.Predicate) *filter.Predicate {
	path, values := rewrite.PathOf(test), test.Values()
	isNumber := func(value any) bool { return ratOf(value) != nil }
	if !slices.ContainsFunc(values, isNumber) {
		return test
	}
	switch op := test.Op(); op {
	case filter.OpBetween:
		return filter.And(compareTextWithNumbers(rewrite.NewTest(filter.OpGe, path, values[0])), compareTextWithNumbers(rewrite.NewTest(filter.OpLe, path, values[1])))
	case filter.OpNe:
		return filter.Not(compareTextWithNumbers(rewrite.NewTest(filter.OpEq, path, values[0])))
	case filter.OpEqNullSafe:
		return filter.And(filter.Not(rewrite.NewTest(filter.OpIsNull, path)), compareTextWithNumbers(rewrite.NewTest(filter.OpEq, path, values[0])))
	case filter.OpEq, filter.OpIn:
		numbers := map[string]bool{}
		for _, value := range values {
			if r := ratOf(value); r != nil {
				numbers[r.String()] = true
			}
		}
		isListed := matchNumber(path, func(r *big.Rat) bool { return r != nil && numbers[r.String()] })
		if others := slices.DeleteFunc(values, isNumber); len(others) > 0 {
			return filter.Or(isListed, rewrite.NewTest(filter.OpIn, path, others...))
		}
		return isListed
	default:
		bound, signs := ratOf(values[0]), passingSigns[op]
		passes := matchNumber(path, func(r *big.Rat) bool { return r != nil && slices.Contains(signs, r.Cmp(bound)) })
		isNoNumber := matchNumber(path, func(r *big.Rat) bool { return r == nil })
		return filter.Or(passes, filter.And(isNoNumber, rewrite.NewTest(filter.OpEq, path, nil)))
	}
}

var passingSigns = map[filter.Op][]int{filter.OpLt: {-1}, filter.OpLe: {-1, 0}, filter.OpGe: {0, 1}, filter.OpGt: {1}}

// ratOf returns nil unless the literal is a finite number. A float means its shortest text.
func ratOf(literal any) *big.Rat {
	switch literal.(type) {
	case filter.Number, filter.Double, float32, float64:
		r, _ := new(big.Rat).SetString(fmt.Sprint(literal))
		return r
	default:
		return nil
	}
}

// matchNumber tests the number that each string spells, or nil if it spells none.
func matchNumber(path tree.Path, passes func(*big.Rat) bool) *filter.Predicate {
	return rewrite.NewFunc(path, func(values vector.Vector, matches vector.Bitmap) error {
		texts, err := values.Strings()
		for i := 0; err == nil && i < values.Len(); i++ {
			var r *big.Rat
			if text := texts.String(i); isPlainNumber(text) {
				r, _ = new(big.Rat).SetString(text)
			}
			if passes(r) {
				matches.Set(i)
			}
		}
		return err
	})
}
