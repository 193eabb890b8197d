// Package rewrite takes predicates apart, and makes new ones from the parts.
//
// Whatever a rewrite leaves unchanged comes back as the same pointer, and so keeps its compiled programs.
package rewrite

import (
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/tree"
)

// PathOf returns the first column of a test, and nil for other nodes.
func PathOf(p *filter.Predicate) tree.Path { return (*tree.Node)(p).Path() }

// PathsOf returns the columns that p tests, each once, in order of appearance.
func PathsOf(p *filter.Predicate) []tree.Path { return (*tree.Node)(p).Paths() }

// NewTest returns a test of the column at path. The values must have the types that [filter.Predicate.Values] lists.
func NewTest(op filter.Op, path tree.Path, values ...any) *filter.Predicate {
	return (*filter.Predicate)(tree.Test(string(op), path, values...))
}

// NewFunc is [filter.Func] for a path.
func NewFunc(path tree.Path, match filter.MatchFunc) *filter.Predicate {
	return (*filter.Predicate)(tree.Call(string(filter.OpFunc), path, match))
}

// Unknown returns NULL as a condition.
func Unknown() *filter.Predicate { return connect(filter.OpUnknown) }

// Not is [filter.Not] without the limit on depth, which p may already have reached.
func Not(p *filter.Predicate) *filter.Predicate { return connect(filter.OpNot, p) }

// MapPaths returns the same predicate over other columns.
func MapPaths(p *filter.Predicate, replace func(tree.Path) tree.Path) *filter.Predicate {
	return (*filter.Predicate)((*tree.Node)(p).MapPaths(replace))
}

// IsCompound reports whether a test looks into a list, a map or a variant, or at a second column.
func IsCompound(test *filter.Predicate) bool { return (*tree.Node)(test).IsCompound() }

// TestsOnly reports whether all the columns of p are known.
func TestsOnly(p *filter.Predicate, isKnown func(tree.Path) bool) bool {
	return !slices.ContainsFunc(PathsOf(p), func(path tree.Path) bool { return !isKnown(path) })
}

func connect(op filter.Op, children ...*filter.Predicate) *filter.Predicate {
	if len(children) == 1 && op != filter.OpNot {
		return children[0]
	}
	nodes := make([]*tree.Node, len(children))
	for i, child := range children {
		nodes[i] = (*tree.Node)(child)
	}
	return (*filter.Predicate)(tree.Connect(string(op), nodes...))
}

// withChildren returns the connective p with other operands.
func withChildren(p *filter.Predicate, children []*filter.Predicate) *filter.Predicate {
	isSame := func(a *tree.Node, b *filter.Predicate) bool { return a == (*tree.Node)(b) }
	if slices.EqualFunc((*tree.Node)(p).Children(), children, isSame) {
		return p
	}
	return connect(p.Op(), children...)
}

func mapChildren(p *filter.Predicate, replace func(*filter.Predicate) *filter.Predicate) []*filter.Predicate {
	children := p.Children()
	for i, child := range children {
		children[i] = replace(child)
	}
	return children
}

// Replace rebuilds p from the top down. replace returns what takes a node's place,
// or nil to go on to its children. A predicate that is nil or has an error comes back as it is.
func Replace(p *filter.Predicate, replace func(*filter.Predicate) *filter.Predicate) *filter.Predicate {
	if p.Err() != nil {
		return p
	}
	if replaced := replace(p); replaced != nil {
		return replaced
	}
	return withChildren(p, mapChildren(p, func(child *filter.Predicate) *filter.Predicate { return Replace(child, replace) }))
}

// MapTests is [Replace] for the tests of columns.
func MapTests(p *filter.Predicate, replace func(test *filter.Predicate) *filter.Predicate) *filter.Predicate {
	return Replace(p, func(node *filter.Predicate) *filter.Predicate {
		if PathOf(node) == nil {
			return nil
		}
		return replace(node)
	})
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
