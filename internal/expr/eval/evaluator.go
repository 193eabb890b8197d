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
}

// A testState is a test with what one evaluator knows about its input's dictionary.
type testState struct {
	*Test
	matchPlain      matcher
	knowsDictionary bool
	dictionary      []uint64 // the result for each entry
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
		// The guess weighs as much as a hundred rows.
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
	seen, passed float64 // rows, starting from a guess
	rank         float64
}

// Columns supplies the inputs for some consecutive rows.
type Columns interface {
	// Load lends an input's slots for at least the rows that are alive. slots
	// marks the rows that it has them for, and is nil if that is all of them.
	Load(input int, alive []uint64) (data *column.Data, slots []uint64, err error)
}

// Select clears the bits of the rows that do not pass. It loads an input only
// if rows are still alive when its turn comes.
func (e *Evaluator) Select(alive []uint64, columns Columns) error {
	numAlive := kernel.Count(alive)
	for i := 0; i < len(e.conjuncts) && numAlive > 0; i++ {
		c := &e.conjuncts[i]
		result, err := e.evaluate(c.node, 0, alive, columns)
		if err != nil {
			return err
		}
		for j := range alive {
			alive[j] &= result[j]
		}
		c.seen += float64(numAlive)
		numAlive = kernel.Count(alive)
		c.passed += float64(numAlive)
	}
	return nil
}

// evaluate lends a bitmap that is right for the rows that are alive.
func (e *Evaluator) evaluate(n *node, depth int, alive []uint64, columns Columns) ([]uint64, error) {
	if depth == len(e.results) {
		e.results = append(e.results, nil)
	}
	e.results[depth] = mem.Resized(e.results[depth], len(alive))
	result := e.results[depth]
	if n.test != nil {
		data, slots, err := columns.Load(n.test.Input, alive)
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
		copy(result, alive)
	}
	for _, child := range n.children {
		operand, err := e.evaluate(child, depth+1, alive, columns)
		if err != nil {
			return nil, err
		}
		for i := range result {
			if n.isOr {
				result[i] |= operand[i]
			} else {
				result[i] &= operand[i]
			}
		}
	}
	return result, nil
}

// ForgetDictionaries must be called whenever the inputs' dictionaries may have changed.
func (e *Evaluator) ForgetDictionaries() {
	for i := range e.tests {
		e.tests[i].knowsDictionary = false
	}
}

// Arrange puts first the conjuncts that drop the most rows for their cost, going
// by the rows so far. cost gives the bytes that a row takes in an input.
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
	return state.learn(dictionary) != nil || kernel.Count(state.dictionary) > 0
}

// match fills dst with the slots of d that pass.
func (t *testState) match(dst []uint64, d *column.Data) error {
	if d.Indexed {
		if err := t.learn(d.Dictionary); err != nil {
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

// learn evaluates the test on a dictionary, once for all its rows.
func (t *testState) learn(dictionary *column.Data) error {
	if t.knowsDictionary {
		return nil
	}
	t.knowsDictionary = true
	t.dictionary = mem.Resized(t.dictionary, kernel.Words(dictionary.Len))
	return t.matchValues(t.dictionary, dictionary)
}
