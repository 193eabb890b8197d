// Package rewrite takes predicates apart, and makes new ones from the parts.
package rewrite

import (
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/memo"
)

// MapTests rebuilds p's tree of AND, OR and NOT, with each test of a column
// replaced. A predicate that is nil or has an error comes back as it is.
func MapTests(p *filter.Predicate, replace func(test *filter.Predicate) *filter.Predicate) *filter.Predicate {
	switch {
	case p.Err() != nil || p.Op() == filter.OpUnknown:
		return p
	case p.Column() != "":
		return replace(p)
	}
	children := p.Children()
	for i, child := range children {
		children[i] = MapTests(child, replace)
	}
	return connect(p.Op(), children)
}

func connect(op filter.Op, children []*filter.Predicate) *filter.Predicate {
	switch op {
	case filter.OpAnd:
		return filter.And(children...)
	case filter.OpOr:
		return filter.Or(children...)
	default:
		return filter.Not(children[0])
	}
}

var comparisons = map[filter.Op]func(column string, value any) *filter.Predicate{
	filter.OpEq: filter.Eq, filter.OpNe: filter.Ne, filter.OpEqNullSafe: filter.EqNullSafe,
	filter.OpLt: filter.Lt, filter.OpLe: filter.Le, filter.OpGt: filter.Gt, filter.OpGe: filter.Ge,
}

// WithColumn returns the same test of another column. test is one that [MapTests] hands out.
func WithColumn(test *filter.Predicate, column string) *filter.Predicate {
	if test.Column() == column {
		return test
	}
	type renamed string
	return memo.Get(memo.Of(test), renamed(column), func() *filter.Predicate { return rebuild(test, column, test.Values()) })
}

// WithValues returns the same test with other literals.
func WithValues(test *filter.Predicate, values []any) *filter.Predicate {
	return rebuild(test, test.Column(), values)
}

func rebuild(test *filter.Predicate, column string, values []any) *filter.Predicate {
	switch test.Op() {
	case filter.OpBetween:
		return filter.Between(column, values[0], values[1])
	case filter.OpIn:
		return filter.In(column, values...)
	case filter.OpIsNull:
		return filter.IsNull(column)
	case filter.OpFunc:
		return filter.Func(column, test.Func())
	case filter.OpLike:
		if pattern, isText := values[0].(string); isText {
			return filter.Like(column, pattern)
		}
		if values[0] == nil {
			return filter.Eq(column, nil) // as unknown as LIKE NULL, which has no constructor
		}
		return test // no schema binds a pattern that is not text
	default:
		return comparisons[test.Op()](column, values[0])
	}
}

// Conjuncts returns the operands of the ANDs at the top of p, in order. TRUE and nil have none.
func Conjuncts(p *filter.Predicate) (conjuncts []*filter.Predicate) {
	if p == nil {
		return nil
	}
	if p.Err() != nil || p.Op() != filter.OpAnd {
		return []*filter.Predicate{p}
	}
	for _, child := range p.Children() {
		conjuncts = append(conjuncts, Conjuncts(child)...)
	}
	return conjuncts
}

// Simplify works out what TRUE and FALSE decide, so that they remain only as the whole result.
func Simplify(p *filter.Predicate) *filter.Predicate {
	if p.Err() != nil || len(p.Children()) == 0 {
		return p
	}
	children := p.Children()
	for i, child := range children {
		children[i] = Simplify(child)
	}
	switch op := p.Op(); {
	case op == filter.OpNot && isTrue(children[0]):
		return filter.Or()
	case op == filter.OpNot && isFalse(children[0]), op == filter.OpOr && slices.ContainsFunc(children, isTrue):
		return filter.And()
	case op == filter.OpAnd && slices.ContainsFunc(children, isFalse):
		return filter.Or()
	default:
		return connect(op, slices.DeleteFunc(children, func(c *filter.Predicate) bool { return isTrue(c) || isFalse(c) }))
	}
}

func isTrue(p *filter.Predicate) bool { return p.Op() == filter.OpAnd && len(p.Children()) == 0 }

func isFalse(p *filter.Predicate) bool { return p.Op() == filter.OpOr && len(p.Children()) == 0 }

// Relax returns a predicate over the known columns that is true wherever p can be, whatever the others hold.
func Relax(p *filter.Predicate, isKnown func(column string) bool) *filter.Predicate {
	return Simplify(relax(p, isKnown, false))
}

func relax(p *filter.Predicate, isKnown func(string) bool, negated bool) *filter.Predicate {
	switch {
	case p.Err() != nil || p.Op() == filter.OpUnknown:
		return p
	case p.Column() == "":
		children := p.Children()
		for i, child := range children {
			children[i] = relax(child, isKnown, negated != (p.Op() == filter.OpNot))
		}
		return connect(p.Op(), children)
	case isKnown(p.Column()):
		return p
	case negated:
		return filter.Or()
	default:
		return filter.And()
	}
}
