package eval

import (
	"fmt"
	"strings"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// The extra cost of a test for each row, expressed as the number of bytes that take as long to decode.
const (
	likeCost   = 16
	regexpCost = 200
	funcCost   = 1000
)

// bindTest completes t, which has its input and domain, as the test p or its negation.
func bindTest(p *filter.Predicate, negated bool, t Test) (*node, error) {
	op, literals := p.Op(), (*tree.Node)(p).Values()
	switch {
	case op == filter.OpFunc:
		t.call, t.negated, t.cost = p.Func(), negated, funcCost
		return &node{test: &t}, nil
	case IsPattern(op) && literals[0] != nil:
		return bindPattern(op, literals[0], negated, t)
	case op == filter.OpIsNull, op == filter.OpEqNullSafe && literals[0] == nil:
		t.MatchesNull, t.keys = !negated, constantKeys(negated)
		return &node{test: &t}, nil
	}

	var passing keysTally
	for i, literal := range literals {
		if literal == nil { // a comparison with NULL is neither true nor false for any value
			passing.add(keys{})
			continue
		}
		atLeast, above, err := t.domain.place(literal)
		if err != nil && (t.domain.holdsOnlyNulls || t.domain.inVariant) || !t.domain.takes(literal) {
			passing.add(constantKeys(negated && op == filter.OpEqNullSafe))
			continue
		}
		if err != nil {
			return nil, err
		}
		if isTrue := satisfying(op, i, atLeast, above); negated {
			passing.add(isTrue.not())
		} else {
			passing.add(isTrue)
		}
	}
	// IN is an OR of equalities, and BETWEEN an AND of two bounds. NOT swaps the two.
	t.keys = passing.join(op == filter.OpIn != negated)
	t.MatchesNull = negated && (op == filter.OpEqNullSafe || len(literals) == 0)
	return &node{test: &t}, nil
}

// satisfying returns the keys that pass the comparison with op's literal number i.
func satisfying(op filter.Op, i int, atLeast, above keys) keys {
	switch {
	case op == filter.OpGe, op == filter.OpBetween && i == 0:
		return atLeast
	case op == filter.OpLe, op == filter.OpBetween:
		return above.not()
	case op == filter.OpGt:
		return above
	case op == filter.OpLt:
		return atLeast.not()
	}
	equal := keys{atLeast.ints.until(above.ints), atLeast.texts.until(above.texts)}
	if op == filter.OpNe {
		return equal.not()
	}
	return equal
}

// IsPattern reports whether an operator matches text against a pattern.
func IsPattern(op filter.Op) bool {
	return op == filter.OpLike || op == filter.OpILike || op == filter.OpRLike
}

func bindPattern(op filter.Op, literal any, negated bool, t Test) (_ *node, err error) {
	text, isText := literal.(string)
	switch kind, keyword := t.domain.kind, strings.ToUpper(string(op)); {
	case !isText:
		return nil, fmt.Errorf("the pattern of %s must be a string", keyword)
	case kind == vector.KindString, kind == vector.KindBinary && !t.domain.inVariant:
	case t.domain.holdsOnlyNulls, t.domain.inVariant:
		return &node{test: &t}, nil
	default:
		return nil, fmt.Errorf("%s needs a string", keyword)
	}
	switch op {
	case filter.OpILike:
		t.pattern, t.cost = iLikeMatcher(text), 2*likeCost
	case filter.OpRLike:
		t.cost = regexpCost
		t.pattern, err = rLikeMatcher(text)
	default:
		return bindLike(text, negated, t)
	}
	t.negated, t.canPrune = negated, true
	return &node{test: &t}, err
}

func bindLike(text string, negated bool, t Test) (*node, error) {
	// The prefix is a range of keys, so statistics can prune by it.
	p, prefix := parsePattern(text), t
	prefix.keys.texts = withPrefix(p.prefix())
	if p.isExact() {
		prefix.keys.texts.cuts = []string{p.prefix(), p.prefix() + "\x00"}
	}
	if negated {
		prefix.keys = prefix.keys.not()
	}
	if p.isExact() || p.isPrefix() {
		return &node{test: &prefix}, nil
	}
	t.negated, t.cost, t.canPrune = negated, likeCost, true
	t.pattern = p.matcher()
	if negated || p.prefix() == "" {
		return &node{test: &t}, nil
	}
	return connect([]*node{{test: &prefix}, {test: &t}}, false), nil
}

// A FuncError is an error from the function of a [filter.Func]. It does not mean that the file is bad.
type FuncError struct {
	Column string
	Err    error
}

func (e *FuncError) Error() string {
	return fmt.Sprintf("the filter's function on %q: %v", e.Column, e.Err)
}
func (e *FuncError) Unwrap() error { return e.Err }

// callMatcher adapts a user's function to a matcher, which is for one goroutine.
func callMatcher(match filter.MatchFunc, field *vector.Field) matcher {
	data := &column.Batch{Columns: make([]*column.Data, 1)}
	batch := batchdata.View(&vector.Schema{Fields: []vector.Field{*field}}, data)
	return func(dst []uint64, d *column.Data) error {
		data.Rows, data.Columns[0] = d.Len, d
		if err := match(batch.Column(0), dst[:len(dst):len(dst)]); err != nil {
			return &FuncError{field.Name, err}
		}
		return nil
	}
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
