package adapt

import (
	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
)

// A folding is a filter prepared for constant folding: its conditions on supplied and
// missing columns are bound once, and each file only evaluates them on its own values.
type folding struct {
	where      *filter.Predicate
	conditions []condition
}

// A condition is a subtree of the filter that tests only constants.
type condition struct {
	subtree         *filter.Predicate
	isTrue, isFalse *eval.Program
}

// The truth values of a condition.
const (
	truthUnknown byte = iota
	truthTrue
	truthFalse
)

// newFolding prepares the filter for all files that have the same constant fields as plan.
func newFolding(where *filter.Predicate, plan *Plan) (*folding, error) {
	nodeOf := plan.nodeFinder()
	regrouped, subtrees := rewrite.Isolate(where, func(path tree.Path) bool { return nodeOf(path).origin == fromConstant })
	f := &folding{where: regrouped}
	for _, subtree := range subtrees {
		isTrue, err := eval.Bind(subtree, plan.schema)
		if err != nil {
			return nil, err
		}
		isFalse, err := eval.Bind(rewrite.Not(subtree), plan.schema)
		if err != nil {
			return nil, err
		}
		f.conditions = append(f.conditions, condition{subtree, isTrue, isFalse})
	}
	return f, nil
}

// evaluate returns the truth value of each condition for a file.
func (f *folding) evaluate(plan *Plan) ([]byte, error) {
	truths := make([]byte, len(f.conditions))
	for i, c := range f.conditions {
		var err error
		if truths[i], err = c.evaluate(plan); err != nil {
			return nil, err
		}
	}
	return truths, nil
}

func (c condition) evaluate(plan *Plan) (byte, error) {
	if isTrue, err := c.isTrue.Passes(plan.constantAt); isTrue || err != nil {
		return truthTrue, err
	}
	if isFalse, err := c.isFalse.Passes(plan.constantAt); isFalse || err != nil {
		return truthFalse, err
	}
	return truthUnknown, nil
}

// apply returns what is left of the filter once its conditions have those truth values.
func (f *folding) apply(truths []byte) *filter.Predicate {
	literals := [...]*filter.Predicate{truthUnknown: rewrite.Unknown(), truthTrue: filter.And(), truthFalse: filter.Or()}
	folded := make(map[*filter.Predicate]*filter.Predicate, len(truths))
	for i, c := range f.conditions {
		folded[c.subtree] = literals[truths[i]]
	}
	return rewrite.Simplify(rewrite.Replace(f.where, func(p *filter.Predicate) *filter.Predicate { return folded[p] }))
}
