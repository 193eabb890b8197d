package adapt

import (
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// A filterSplit is a request's filter, divided between the reader and the adapter.
type filterSplit struct {
	pushed   *filter.Predicate // over the file's schema, or nil
	residual *filter.Predicate // over the output, or nil
}

// A splitKey is all that a filterSplit depends on.
type splitKey struct {
	storage string // how the file holds the tested fields
	truths  string // of the constant conditions
}

// splitFilter folds the conditions on a file's constants, and divides the rest of the filter.
func (p *Planner) splitFilter(plan *Plan) (filterSplit, error) {
	storage := plan.storageKey(p.tested)
	f, err := p.foldings.Get(storage, func() (*folding, error) { return newFolding(p.request.Filter, plan) })
	if err != nil {
		return filterSplit{}, err
	}
	truths, err := f.evaluate(plan)
	if err != nil {
		return filterSplit{}, err
	}
	return p.splits.Get(splitKey{storage, string(truths)}, func() (filterSplit, error) { return plan.split(f.apply(truths)), nil })
}

// storageKey is equal for two plans only if a test of these fields translates alike in both.
func (p *Plan) storageKey(tested []eval.Input) string {
	var key []byte
	for _, input := range tested {
		n, _ := p.nodeAt(input.Path)
		key = append(key, byte(n.origin))
		if n.origin == fromFile {
			key = appendField(appendTexts(appendFlags(key, n.isAsStored()), n.path...), n.stored)
		}
	}
	return string(key)
}

// nodeAt returns the node of a wanted field. For a field within a constant, it returns that and the rest of the path.
func (p *Plan) nodeAt(path []int) (n *node, below []int) {
	n, below = p.column(path[0]), path[1:]
	for len(below) > 0 && n.origin != fromConstant && n.origin != fromDefault {
		n, below = &n.children[below[0]], below[1:]
	}
	return n, below
}

// nodeFinder returns [Plan.nodeAt] for the paths of the request's filter, which are known to resolve.
func (p *Plan) nodeFinder() func(tree.Path) *node {
	resolve := eval.Resolver(p.schema)
	return func(path tree.Path) *node {
		input, _ := resolve(path)
		n, _ := p.nodeAt(input.Path)
		return n
	}
}

// constantAt returns the one slot of an input that is constant.
func (p *Plan) constantAt(input eval.Input) *column.Data {
	n, below := p.nodeAt(input.Path)
	slot := n.value
	for _, position := range below {
		slot = slot.Children[position]
	}
	return slot
}

// split pushes down each conjunct that the reader can evaluate exactly, and leaves the others as the adapter's residual filter.
func (p *Plan) split(where *filter.Predicate) filterSplit {
	if rewrite.IsTrue(where) {
		return filterSplit{}
	}
	nodeOf := p.nodeFinder()
	var pushed, residual []*filter.Predicate
	conjuncts := rewrite.Conjuncts(where)
	for _, conjunct := range conjuncts {
		if translated := translate(conjunct, nodeOf); translated != nil {
			pushed = append(pushed, translated)
		} else {
			residual = append(residual, conjunct)
		}
	}
	// Return where itself if possible, so that its cached compiled programs are reused.
	switch {
	case len(pushed) == 0:
		return filterSplit{residual: where}
	case slices.Equal(pushed, conjuncts):
		return filterSplit{pushed: where}
	case len(residual) == 0:
		return filterSplit{pushed: filter.And(pushed...)}
	default:
		return filterSplit{filter.And(pushed...), filter.And(residual...)}
	}
}

// translate rewrites a predicate over the output as an equivalent one over the file, or returns nil if there is none.
func translate(where *filter.Predicate, nodeOf func(tree.Path) *node) *filter.Predicate {
	isExact := true
	translated := rewrite.MapTests(where, func(test *filter.Predicate) *filter.Predicate {
		isPushable := func(path tree.Path) bool {
			n := nodeOf(path)
			return n.origin == fromFile && n.keepsMeaning(test)
		}
		if !rewrite.TestsOnly(test, isPushable) {
			isExact = false
			return test
		}
		return rewrite.MapPaths(test, func(path tree.Path) tree.Path { return tree.FieldPath(nodeOf(path).path...) })
	})
	if !isExact {
		return nil
	}
	return translated
}

// keepsMeaning reports whether the test gives the same answers on stored values as on converted ones.
func (n *node) keepsMeaning(test *filter.Predicate) bool {
	from, to := &n.stored.Type, &n.field.Type
	switch op := test.Op(); {
	case op == filter.OpFunc, rewrite.IsCompound(test):
		return n.isAsStored()
	case op == filter.OpIsNull:
		return true
	case eval.IsPattern(op):
		return isBytes(from)
	case (from.Kind == vector.KindDecimal) != (to.Kind == vector.KindDecimal) && hasFloat(test):
		return false // a float literal is compared with an integer by its exact value, but with a decimal by its shortest text
	default:
		return !n.conversion.changesValues
	}
}

func hasFloat(test *filter.Predicate) bool {
	return slices.ContainsFunc((*tree.Node)(test).Values(), isFloatLiteral)
}

func isFloatLiteral(literal any) bool {
	switch literal.(type) {
	case float32, float64, filter.Double:
		return true
	default:
		return false
	}
}

// isAsStored reports whether the wanted field is the file's, whole and unchanged.
func (n *node) isAsStored() bool {
	if n.origin != fromFile || !sameType(&n.stored.Type, &n.field.Type) {
		return false
	}
	for i := range n.children {
		// Matching by field id can reorder the fields.
		if child := &n.children[i]; child.stored != &n.stored.Type.Fields[i] || !child.isAsStored() {
			return false
		}
	}
	return true
}
