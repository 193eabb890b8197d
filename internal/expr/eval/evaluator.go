package eval

import (
	"cmp"
	"slices"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// An Evaluator runs a program. It holds the scratch space, so it serves one goroutine at a time.
type Evaluator struct {
	*Program
	tests     []testState
	conjuncts []conjunct // the operands of the top AND, in the order of evaluation
	results   [][]uint64 // one for each depth of the tree
	work      *workspace // nil until a compound test runs
}

// A testState is a test, with one evaluator's cached results for the dictionary of its input.
type testState struct {
	*Test
	matchPlain         matcher
	isDictionaryCached bool
	dictionary         []uint64 // the result for each entry
}

// NewEvaluator returns an evaluator for one worker.
func (p *Program) NewEvaluator() *Evaluator {
	e := &Evaluator{Program: p, tests: make([]testState, len(p.Tests))}
	for i, t := range p.Tests {
		e.tests[i] = testState{Test: t, matchPlain: t.matcher}
		if t.call != nil {
			e.tests[i].matchPlain = callMatcher(t.call, p.Inputs[t.Input].Field)
		}
	}
	conjuncts := []*node{p.root}
	if p.root.test == nil && !p.root.isOr {
		conjuncts = p.root.children
	}
	for _, n := range conjuncts {
		// The initial estimate of selectivity counts as a hundred rows.
		c := conjunct{node: n, seen: 100, passed: 50}
		if n.test != nil && n.test.points != nil {
			c.passed = 10
		}
		e.conjuncts = append(e.conjuncts, c)
	}
	return e
}

type conjunct struct {
	*node
	seen, passed float64 // rows so far, plus the initial estimate
	rank         float64
}

// Columns supplies the inputs for some consecutive rows.
type Columns interface {
	// Load returns an input's values for at least the selected rows, valid until the next rows.
	// slots marks the rows that data holds, and is nil if it holds all of them.
	Load(input int, selected []uint64) (data *column.Data, slots []uint64, err error)
}

// Select clears the bits of the rows that do not pass in a selection bitmap. It loads each
// input only when a test needs it, and stops once no row is selected.
func (e *Evaluator) Select(selected []uint64, columns Columns) error {
	numSelected := kernel.Count(selected)
	for i := 0; i < len(e.conjuncts) && numSelected > 0; i++ {
		c := &e.conjuncts[i]
		result, err := e.evaluate(c.node, 0, selected, columns)
		if err != nil {
			return err
		}
		for j := range selected {
			selected[j] &= result[j]
		}
		c.seen += float64(numSelected)
		numSelected = kernel.Count(selected)
		c.passed += float64(numSelected)
	}
	return nil
}

// evaluate returns the result of n as a scratch bitmap. Only the bits of the selected rows are meaningful.
func (e *Evaluator) evaluate(n *node, depth int, selected []uint64, columns Columns) ([]uint64, error) {
	if depth == len(e.results) {
		e.results = append(e.results, nil)
	}
	e.results[depth] = mem.Resized(e.results[depth], len(selected))
	result := e.results[depth]
	if n.test != nil && n.test.compound != nil {
		return result, e.evaluateCompound(result, n.test.compound, selected, columns)
	}
	if n.test != nil {
		data, slots, err := columns.Load(n.test.Input, selected)
		if err != nil {
			return nil, err
		}
		if err = e.tests[n.test.ID].match(result[:kernel.Words(data.Len)], data); err == nil && slots != nil {
			kernel.SpreadBits(result, slots, data.Len)
		}
		return result, err
	}
	clear(result)
	if !n.isOr {
		copy(result, selected)
	}
	for _, child := range n.children {
		operand, err := e.evaluate(child, depth+1, selected, columns)
		if err != nil {
			return nil, err
		}
		combine(result, operand, n.isOr)
	}
	return result, nil
}

func (e *Evaluator) evaluateCompound(result []uint64, c *condition, selected []uint64, columns Columns) error {
	if e.work == nil {
		e.work = &workspace{evaluators: map[*Program]*valueEvaluator{}}
	}
	defer e.work.release(mark{})
	numRows := kernel.Select(selected, kernel.Count(selected)-1) + 1
	passing, err := c.evaluate(e.work.newScope(scope{n: numRows, columns: columns, selected: selected}))
	copy(result, passing)
	return err
}

// ForgetDictionaries must be called whenever the inputs' dictionaries may have changed.
func (e *Evaluator) ForgetDictionaries() {
	for i := range e.tests {
		e.tests[i].isDictionaryCached = false
	}
	if e.work != nil {
		for _, inner := range e.work.evaluators {
			inner.ForgetDictionaries()
		}
	}
}

// Arrange reorders the conjuncts by their cost and their selectivity so far, so that those which drop the
// most rows for the least work run first. cost gives the bytes that a row takes in an input.
func (e *Evaluator) Arrange(cost func(input int) float64) {
	for i := range e.conjuncts {
		c := &e.conjuncts[i]
		c.rank = 0
		c.eachTest(func(t *Test) { c.rank += cost(t.Input) + t.cost })
		c.rank /= 1 - c.passed/c.seen
	}
	slices.SortStableFunc(e.conjuncts, func(a, b conjunct) int { return cmp.Compare(a.rank, b.rank) })
}

// MatchesAny reports whether an entry of the dictionary passes a test. It needs [Test.CanPrune].
func (e *Evaluator) MatchesAny(t *Test, dictionary *column.Data) bool {
	state := &e.tests[t.ID]
	return state.matchDictionary(dictionary) != nil || kernel.Count(state.dictionary) > 0
}

// match fills dst with the slots of d that pass.
func (t *testState) match(dst []uint64, d *column.Data) error {
	if d.Indexed {
		if err := t.matchDictionary(d.Dictionary); err != nil {
			return err
		}
		kernel.LookupBits(dst, t.dictionary, d.Indices())
	} else if err := t.matchValues(dst, d); err != nil {
		return err
	}
	for i := 0; i < len(dst) && d.Nulls > 0; i++ {
		if t.MatchesNull {
			dst[i] |= ^d.Valid[i]
		} else {
			dst[i] &= d.Valid[i]
		}
	}
	clearTail(dst, d.Len)
	return nil
}

func (t *testState) matchValues(dst []uint64, d *column.Data) error {
	clear(dst)
	err := t.matchPlain(dst, d)
	for i := 0; i < len(dst) && t.negated; i++ {
		dst[i] = ^dst[i]
	}
	clearTail(dst, d.Len)
	return err
}

func clearTail(bitmap []uint64, n int) {
	if n&63 != 0 {
		bitmap[n>>6] &= 1<<(n&63) - 1
	}
}

// matchDictionary evaluates the test on a dictionary's entries, unless the results are cached.
func (t *testState) matchDictionary(dictionary *column.Data) error {
	if t.isDictionaryCached {
		return nil
	}
	t.isDictionaryCached = true
	t.dictionary = mem.Resized(t.dictionary, kernel.Words(dictionary.Len))
	return t.matchValues(t.dictionary, dictionary)
}
