// Package eval binds a filter to a schema, and evaluates it on vectors, on
// dictionaries and on the bounds in statistics.
//
// Binding pushes every NOT down to the tests. After that a row passes where the
// tree of ANDs and ORs is true, and unknown can be taken as false: three-valued
// logic costs one flag in each test, which says whether a null passes.
package eval

import (
	"cmp"
	"slices"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/vector"
)

// A Predicate is a bound filter. It has scratch space, so it serves one goroutine at a time.
type Predicate struct {
	Inputs []Input
	Tests  []*Test

	root      *node
	conjuncts []conjunct // the children of root, in the order of evaluation
	results   [][]uint64 // one for each depth of the tree
}

// An Input is a column, or a field of a struct, that the predicate looks at.
type Input struct {
	Path  []int // positions among siblings, from the top-level column down
	Field *vector.Field
	// NullsOnly says that only its validity is looked at.
	NullsOnly bool
}

// A node is a test, or else an AND or an OR. With no child, those are true and false.
type node struct {
	test     *Test
	isOr     bool
	children []*node
}

func (n *node) eachTest(visit func(*Test)) {
	if n.test != nil {
		visit(n.test)
	}
	for _, child := range n.children {
		child.eachTest(visit)
	}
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
func (p *Predicate) Select(alive []uint64, columns Columns) error {
	numAlive := kernel.Count(alive)
	for i := 0; i < len(p.conjuncts) && numAlive > 0; i++ {
		c := &p.conjuncts[i]
		result, err := p.evaluate(c.node, 0, alive, columns)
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
func (p *Predicate) evaluate(n *node, depth int, alive []uint64, columns Columns) ([]uint64, error) {
	if depth == len(p.results) {
		p.results = append(p.results, nil)
	}
	p.results[depth] = mem.Resized(p.results[depth], len(alive))
	result := p.results[depth]
	if n.test != nil {
		data, slots, err := columns.Load(n.test.Input, alive)
		if err != nil {
			return nil, err
		}
		if err = n.test.match(result[:kernel.Words(data.Len)], data); err == nil && slots != nil {
			kernel.SpreadBits(result, slots, data.Len)
		}
		return result, err
	}
	if clear(result); !n.isOr {
		copy(result, alive)
	}
	for _, child := range n.children {
		operand, err := p.evaluate(child, depth+1, alive, columns)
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
func (p *Predicate) ForgetDictionaries() {
	for _, t := range p.Tests {
		t.knowsDictionary = false
	}
}

// Arrange puts first the conjuncts that drop the most rows for their cost, going
// by the rows so far. cost gives the bytes that a row takes in an input.
func (p *Predicate) Arrange(cost func(input int) float64) {
	for i := range p.conjuncts {
		c := &p.conjuncts[i]
		c.rank = 0
		c.eachTest(func(t *Test) { c.rank += cost(t.Input) + t.cost })
		c.rank /= 1 - c.passed/c.seen
	}
	slices.SortStableFunc(p.conjuncts, func(a, b conjunct) int { return cmp.Compare(a.rank, b.rank) })
}

// IsLookup reports whether the predicate asks for particular values, so that few rows are likely to pass.
func (p *Predicate) IsLookup() bool {
	return !p.Possible(func(t *Test) bool { return t.points == nil })
}

// Possible reports whether a row can pass, given which tests can. It asks about as few as it may.
func (p *Predicate) Possible(possible func(*Test) bool) bool { return p.root.possible(possible) }

func (n *node) possible(possible func(*Test) bool) bool {
	if n.test != nil {
		return possible(n.test)
	}
	for _, child := range n.children {
		if child.possible(possible) == n.isOr {
			return n.isOr
		}
	}
	return !n.isOr
}

// Candidates returns the rows that can pass, given those that can pass each
// test. Both are the ascending starts and ends of ranges, in turn.
func (p *Predicate) Candidates(numRows int64, rowsOf func(*Test) []int64) []int64 {
	var rows tally[int64]
	rows.add(set[int64]{cuts: []int64{0, numRows}})
	rows.add(p.root.candidates(rowsOf))
	return rows.join(false).cuts
}

func (n *node) candidates(rowsOf func(*Test) []int64) set[int64] {
	if n.test != nil {
		return set[int64]{cuts: rowsOf(n.test)}
	}
	var rows tally[int64]
	for _, child := range n.children {
		rows.add(child.candidates(rowsOf))
	}
	return rows.join(n.isOr)
}
