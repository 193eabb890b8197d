package rewrite

import (
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/tree"
)

// Simplify folds the constants TRUE and FALSE, so that they remain only as the whole result.
func Simplify(p *filter.Predicate) *filter.Predicate {
	if p.Err() != nil || isLeaf(p) {
		return p
	}
	switch op, children := p.Op(), mapChildren(p, Simplify); {
	case op == filter.OpNot && IsTrue(children[0]):
		return filter.Or()
	case op == filter.OpNot && isFalse(children[0]), op == filter.OpOr && slices.ContainsFunc(children, IsTrue):
		return filter.And()
	case op == filter.OpAnd && slices.ContainsFunc(children, isFalse):
		return filter.Or()
	default:
		return withChildren(p, slices.DeleteFunc(children, func(c *filter.Predicate) bool { return IsTrue(c) || isFalse(c) }))
	}
}

func isLeaf(p *filter.Predicate) bool { return len((*tree.Node)(p).Children()) == 0 }

// IsTrue reports whether p is the constant TRUE.
func IsTrue(p *filter.Predicate) bool { return p.Op() == filter.OpAnd && isLeaf(p) }

func isFalse(p *filter.Predicate) bool { return p.Op() == filter.OpOr && isLeaf(p) }

// Relax weakens p to a predicate over the known columns only. The result is true
// wherever p could be true, whatever the other columns hold.
func Relax(p *filter.Predicate, isKnown func(tree.Path) bool) *filter.Predicate {
	return Simplify(relax(p, isKnown, false))
}

func relax(p *filter.Predicate, isKnown func(tree.Path) bool, negated bool) *filter.Predicate {
	switch {
	case p.Err() != nil:
		return p
	case PathOf(p) == nil:
		negated = negated != (p.Op() == filter.OpNot)
		return withChildren(p, mapChildren(p, func(child *filter.Predicate) *filter.Predicate { return relax(child, isKnown, negated) }))
	case TestsOnly(p, isKnown):
		return p
	case negated:
		return filter.Or()
	default:
		return filter.And()
	}
}

// Isolate regroups the operands of p's ANDs and ORs so that the tests of the known columns
// form few subtrees, which test nothing else. It returns the regrouped predicate and those subtrees:
//
//	k = 1 OR id = 5 OR k = 2     becomes     (k = 1 OR k = 2) OR id = 5
func Isolate(p *filter.Predicate, isKnown func(tree.Path) bool) (regrouped *filter.Predicate, subtrees []*filter.Predicate) {
	var regroup func(*filter.Predicate) (_ *filter.Predicate, allKnown bool)
	regroup = func(p *filter.Predicate) (*filter.Predicate, bool) {
		if PathOf(p) != nil {
			return p, TestsOnly(p, isKnown)
		}
		var known, others []*filter.Predicate
		for _, child := range p.Children() {
			if child, allKnown := regroup(child); allKnown {
				known = append(known, child)
			} else {
				others = append(others, child)
			}
		}
		if len(others) == 0 {
			return p, true
		}
		if len(known) > 0 {
			subtree := connect(p.Op(), known...)
			subtrees, others = append(subtrees, subtree), slices.Insert(others, 0, subtree)
		}
		return withChildren(p, others), false
	}
	regrouped, allKnown := regroup(p)
	if allKnown {
		subtrees = append(subtrees, regrouped)
	}
	return regrouped, subtrees
}
