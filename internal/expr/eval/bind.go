package eval

import (
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// Bind resolves the filter's names in the schema, and checks its literals against their columns.
//
// Plain tests depend only on the types of their columns, and a filter that has no others keeps them compiled.
// So binding it again, to any schema with those types, costs one look-up for each distinct column.
func Bind(where *filter.Predicate, schema *vector.Schema) (*Program, error) {
	return BindStored(where, schema, nil)
}

// BindStored is [Bind] for a file. stored returns the struct that holds the variant at a path, whose columns may then be inputs.
func BindStored(where *filter.Predicate, schema *vector.Schema, stored func(path []int) *vector.Field) (*Program, error) {
	b := &binder{resolver: newResolver(schema), stored: stored}
	p, err := b.bindProgram(where)
	if err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	return p, nil
}

// A binder compiles one filter for one schema.
type binder struct {
	*resolver
	stored      func(path []int) *vector.Field // may be nil
	needsValues map[int]bool                   // by input: a plain test looks at more than its nulls

	// These are for compound tests.
	variables []variable
	lastInput int            // of the latest operand
	usages    map[int]*usage // by input
	leaves    [][]int
	leafOf    map[*usage]int // see Test.Leaf
}

func (b *binder) bindProgram(where *filter.Predicate) (*Program, error) {
	if err := where.Err(); err != nil {
		return nil, err
	}
	if (*tree.Node)(where).IsCompound() {
		return b.bindWithCompounds(where)
	}
	var signature []byte
	for _, path := range (*tree.Node)(where).Paths() {
		input, err := b.resolve(path)
		if err != nil {
			return nil, err
		}
		// Two spellings may name one field in this schema, and two in another.
		signature = fmt.Append(signature, input, valueTypeOf(b.inputs[input].Field))
	}
	c, err := tree.Compiled((*tree.Node)(where), string(signature), func() (*code, error) { return b.compile(where) })
	if err != nil {
		return nil, err
	}
	for i := range b.inputs {
		b.inputs[i].NullsOnly = !c.needsValues[i]
	}
	return &Program{Inputs: b.inputs, code: c}, nil
}

func (b *binder) bindWithCompounds(where *filter.Predicate) (*Program, error) {
	b.usages, b.leafOf = map[int]*usage{}, map[*usage]int{}
	c, err := b.compile(where)
	if err != nil {
		return nil, err
	}
	for i := range b.inputs {
		b.inputs[i].NullsOnly = !c.needsValues[i] && b.usages[i] == nil
		if u := b.usages[i]; u != nil && !c.needsValues[i] {
			b.inputs[i].Parts = u.selection()
		}
	}
	return &Program{Inputs: b.inputs, Leaves: b.leaves, code: c}, nil
}

func (b *binder) compile(where *filter.Predicate) (*code, error) {
	b.needsValues = map[int]bool{}
	root, err := b.bind(where, false)
	if err != nil {
		return nil, err
	}
	c := newCode(root)
	c.needsValues = b.needsValues
	return c, nil
}

func newCode(root *node) *code {
	c := &code{root: root}
	root.eachTest(c.add)
	return c
}

func (c *code) add(t *Test) {
	if t.ID < len(c.Tests) && c.Tests[t.ID] == t { // requirements share nodes
		return
	}
	t.ID, c.Tests = len(c.Tests), append(c.Tests, t)
	t.compile()
	if t.compound != nil {
		t.compound.required.eachTest(c.add)
	}
}

// bind returns a node that is true where p is true or, if negated, where p is false.
func (b *binder) bind(p *filter.Predicate, negated bool) (*node, error) {
	switch p.Op() {
	case filter.OpUnknown:
		return &node{isOr: true}, nil
	case filter.OpNot:
		return b.bind(p.Children()[0], !negated)
	case filter.OpAnd, filter.OpOr:
		var children []*node
		for _, child := range p.Children() {
			bound, err := b.bind(child, negated)
			if err != nil {
				return nil, err
			}
			children = append(children, bound)
		}
		return connect(children, p.Op() == filter.OpOr != negated), nil
	}
	test := (*tree.Node)(p)
	if test.IsCompound() {
		return b.bindCompound(p, negated)
	}
	input, err := b.resolve(test.Path())
	if err != nil {
		return nil, err
	}
	if p.Op() != filter.OpIsNull {
		b.needsValues[input] = true
	}
	field := b.inputs[input].Field
	n, err := bindPlain(p, negated, Test{Input: input, domain: domainOf(field)})
	if err != nil {
		return nil, fmt.Errorf("column %v is %v: %w", test.Path(), field.Type, err)
	}
	return n, nil
}

// LongList is the number of values from which an IN list is compiled by itself, so that all filters that contain it share the work.
const LongList = 64

// bindPlain is bindTest, with a cache for long lists.
func bindPlain(p *filter.Predicate, negated bool, t Test) (*node, error) {
	if len((*tree.Node)(p).Values()) < LongList {
		return bindTest(p, negated, t)
	}
	shared, err := tree.Compiled((*tree.Node)(p), fmt.Sprint("list ", negated, t.domain.valueType), func() (*node, error) {
		n, err := bindTest(p, negated, t)
		if err == nil {
			n.test.compile()
		}
		return n, err
	})
	if err != nil {
		return nil, err
	}
	own := *shared.test
	own.Input = t.Input
	return &node{test: &own}, nil
}

// connect makes an AND or an OR, and merges the comparisons on each column into one test. A
// long IN list is left out of the merge, which would compile it again.
func connect(operands []*node, isOr bool) *node {
	var flat []*node
	for _, operand := range operands {
		if operand.test == nil && operand.isOr == isOr {
			flat = append(flat, operand.children...)
		} else {
			flat = append(flat, operand)
		}
	}
	alike := map[int][]*Test{}
	children := slices.DeleteFunc(flat, func(n *node) bool {
		if n.test == nil || n.test.isOpaque() || n.test.isCompiled() {
			return false
		}
		alike[n.test.Input] = append(alike[n.test.Input], n.test)
		return len(alike[n.test.Input]) > 1
	})
	for _, tests := range alike {
		merge(tests, isOr)
	}
	if len(children) == 1 {
		return children[0]
	}
	return &node{isOr: isOr, children: children}
}

// merge replaces the first test with the AND or the OR of all the tests.
func merge(tests []*Test, isOr bool) {
	if len(tests) == 1 {
		return
	}
	var members keysTally
	matchesNull := !isOr
	for _, t := range tests {
		members.add(t.keys)
		if t.MatchesNull == isOr {
			matchesNull = isOr
		}
	}
	tests[0].keys, tests[0].MatchesNull = members.join(isOr), matchesNull
}
