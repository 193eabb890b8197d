package eval

import (
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/memo"
	"github.com/parqvec/parqvec/vector"
)

// Bind resolves the filter's names in the schema, and checks its literals against their columns.
func Bind(where *filter.Predicate, schema *vector.Schema) (*Predicate, error) {
	b := newBinder(schema)
	err := where.Err()
	var root *node
	if err == nil {
		root, err = b.bind(where, false)
	}
	if err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	p := &Predicate{Inputs: b.inputs, root: root}
	root.eachTest(func(t *Test) {
		t.ID = len(p.Tests)
		t.compile()
		p.Tests = append(p.Tests, t)
	})
	conjuncts := []*node{root}
	if root.test == nil && !root.isOr {
		conjuncts = root.children
	}
	for _, n := range conjuncts {
		// The guess weighs as much as a hundred rows.
		c := conjunct{node: n, seen: 100, passed: 50}
		if n.test != nil && n.test.points != nil {
			c.passed = 10
		}
		p.conjuncts = append(p.conjuncts, c)
	}
	return p, nil
}

type binder struct {
	schema  *vector.Schema
	finders colpath.Finders
	inputs  []Input
	inputOf map[*vector.Field]int
}

func newBinder(schema *vector.Schema) *binder {
	return &binder{schema: schema, finders: colpath.Finders{}, inputOf: map[*vector.Field]int{}}
}

// Resolver returns a function, for one goroutine, that finds the field which a test's column names.
func Resolver(schema *vector.Schema) func(column string) (Input, error) {
	b := newBinder(schema)
	return func(column string) (Input, error) {
		i, err := b.resolve(column)
		if err != nil {
			return Input{}, fmt.Errorf("filter: %w", err)
		}
		return b.inputs[i], nil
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
	input, err := b.resolve(p.Column())
	if err != nil {
		return nil, err
	}
	if p.Op() != filter.OpIsNull {
		b.inputs[input].NullsOnly = false
	}
	field, bind := b.inputs[input].Field, bindTest
	if memo.Of(p) != nil {
		bind = bindLongList
	}
	n, err := bind(p, negated, Test{Input: input, domain: domainOf(field)})
	if err != nil {
		return nil, fmt.Errorf("column %s is %v: %w", p.Column(), field.Type, err)
	}
	return n, nil
}

func (b *binder) resolve(name string) (input int, err error) {
	path, err := colpath.Parse(name)
	if err != nil {
		return 0, err
	}
	var field *vector.Field
	fields, positions := b.schema.Fields, make([]int, len(path))
	for depth := range path {
		if field != nil && (field.Type.Kind == vector.KindList || field.Type.Kind == vector.KindMap) {
			return 0, fmt.Errorf("the path %v passes through the %v %v, where a row has any number of values", path, field.Type.Kind, path[:depth])
		}
		if positions[depth], err = b.finders.Among(fields).Find(path, depth); err != nil {
			return 0, err
		}
		field = &fields[positions[depth]]
		fields = field.Type.Fields
	}
	input, known := b.inputOf[field]
	if !known {
		input, b.inputOf[field] = len(b.inputs), len(b.inputs)
		b.inputs = append(b.inputs, Input{Path: positions, Field: field, NullsOnly: true})
	}
	return input, nil
}

// connect makes an AND or an OR, in which the comparisons on each column have become one test.
// A long list stays apart, as merging would compile it anew.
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
		if n.test == nil || n.test.opaque != nil || n.test.isCompiled() {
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

// merge makes the first test stand for all.
func merge(tests []*Test, isOr bool) {
	if len(tests) == 1 {
		return
	}
	var members keysTally
	matchesNull := !isOr
	for _, t := range tests {
		if members.add(t.keys); t.MatchesNull == isOr {
			matchesNull = isOr
		}
	}
	tests[0].keys, tests[0].MatchesNull = members.join(isOr), matchesNull
}
