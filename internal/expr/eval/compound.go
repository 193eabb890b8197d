package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// A condition is a bound compound test, or a part of a lambda's body. It has no state, so goroutines may share it.
type condition struct {
	// evaluate returns a bitmap of the items that pass. Bits past the last item may be set.
	evaluate func(*scope) ([]uint64, error)
	// required is true of the leaves' values wherever the condition is, so that their statistics can prune.
	required *node
}

// compoundCost is the extra cost of a compound test. See likeCost.
const compoundCost = 32

func (b *binder) bindCompound(p *filter.Predicate, negated bool) (*node, error) {
	c, err := b.bindCondition(p, negated)
	// One input stands for all in the estimate of its cost.
	return &node{test: &Test{Input: b.lastInput, compound: &c, cost: compoundCost}}, err
}

// bindCondition returns a condition that holds where p is true or, if negated, where p is false.
func (b *binder) bindCondition(p *filter.Predicate, negated bool) (condition, error) {
	switch test := (*tree.Node)(p); p.Op() {
	case filter.OpUnknown:
		return junction(nil, true), nil
	case filter.OpNot:
		return b.bindCondition(p.Children()[0], !negated)
	case filter.OpAnd, filter.OpOr:
		var operands []condition
		for _, child := range p.Children() {
			c, err := b.bindCondition(child, negated)
			if err != nil {
				return c, err
			}
			operands = append(operands, c)
		}
		return junction(operands, p.Op() == filter.OpOr != negated), nil
	case filter.OpExists, filter.OpForAll:
		return b.bindLambda(p, negated)
	case filter.OpArrayContains, filter.OpMapContainsKey:
		return b.bindContains(p, negated)
	default:
		if at := slices.IndexFunc(test.Operand(), isVariantStep); at >= 0 && test.Other() == nil {
			return b.bindVariant(p, negated, test.Operand()[:at], test.Operand()[at+1:])
		}
		o, err := b.bindOperand(test.Operand())
		if err != nil {
			return condition{}, err
		}
		return b.bindAgainst(p, p.Op(), negated, o)
	}
}

// bindAgainst tests o by op against the literals or the second operand of p.
func (b *binder) bindAgainst(p *filter.Predicate, op filter.Op, negated bool, o operand) (c condition, err error) {
	test := (*tree.Node)(p)
	if test.Other() != nil {
		other, err := b.bindOperand(test.Other())
		if err != nil {
			return c, fmt.Errorf("%w (a string needs 'single quotes')", err)
		}
		if c, err = compareOperands(op, negated, o, other); err != nil {
			err = fmt.Errorf("%v and %v: %w", test.Operand(), test.Other(), err)
		}
		return c, err
	}
	if op != p.Op() {
		p = (*filter.Predicate)(tree.Test(string(op), test.Operand(), test.Values()...))
	}
	if c, err = b.bindLiterals(p, negated, o); err != nil {
		err = fmt.Errorf("%v has values of type %v: %w", test.Operand(), o.field.Type, err)
	}
	return c, err
}

// bindLiterals runs a plain test on all of an operand's data, and then gives each item its result.
func (b *binder) bindLiterals(p *filter.Predicate, negated bool, o operand) (condition, error) {
	if p.Op() == filter.OpFunc && len(o.field.Type.Fields) > 0 {
		return condition{}, errors.New("within a lambda, a function cannot take a nested value")
	}
	program, err := compileFor(p, negated, o.field, false)
	if err != nil {
		return condition{}, err
	}
	matchesNull := program.matchesNull()
	return condition{required: b.requirement(program, o), evaluate: func(s *scope) ([]uint64, error) {
		v, err := o.view(s)
		if err != nil {
			return nil, err
		}
		passing, err := s.match(program, v.data)
		return s.gather(passing, v, matchesNull), err
	}}, nil
}

// compileFor returns a program with one input, of that field, for a test's operator and literals.
func compileFor(p *filter.Predicate, negated bool, field *vector.Field, inVariant bool) (*Program, error) {
	d := domainOf(field)
	d.inVariant = inVariant
	root, err := bindPlain(p, negated, Test{domain: d})
	if err != nil {
		return nil, err
	}
	return &Program{Inputs: []Input{{Field: field}}, code: newCode(root)}, nil
}

func (p *Program) matchesNull() bool { return p.Possible(func(t *Test) bool { return t.MatchesNull }) }

// requirement returns what the leaves must hold for an operand to pass a program of one input.
func (b *binder) requirement(program *Program, o operand) *node {
	if program.matchesNull() {
		return &node{}
	}
	all := slices.Clone(o.required)
	if o.path != nil && len(o.field.Type.Fields) == 0 {
		if b.leafOf[o.usage] == 0 {
			b.leaves = append(b.leaves, o.path)
			b.leafOf[o.usage] = len(b.leaves)
		}
		all = append(all, program.root.onLeaf(o.input, b.leafOf[o.usage]))
	}
	return &node{children: all}
}

// onLeaf returns a copy of n whose tests are of a leaf within an input.
func (n *node) onLeaf(input, leaf int) *node {
	moved := &node{isOr: n.isOr}
	if n.test != nil && n.test.canPrune {
		moved.test = new(*n.test)
		moved.test.Input, moved.test.Leaf = input, leaf
	}
	for _, child := range n.children {
		moved.children = append(moved.children, child.onLeaf(input, leaf))
	}
	return moved
}

func junction(operands []condition, isOr bool) condition {
	required := &node{isOr: isOr}
	for _, c := range operands {
		required.children = append(required.children, c.required)
	}
	return condition{required: required, evaluate: func(s *scope) ([]uint64, error) {
		result := s.newBits(s.n)
		for i := 0; i < len(result) && !isOr; i++ {
			result[i] = ^uint64(0)
		}
		start := s.mark()
		for _, c := range operands {
			operand, err := c.evaluate(s)
			if err != nil {
				return nil, err
			}
			combine(result, operand, isOr)
			s.release(start)
		}
		return result, nil
	}}
}

func combine(result, operand []uint64, isOr bool) {
	for i := range result {
		if isOr {
			result[i] |= operand[i]
		} else {
			result[i] &= operand[i]
		}
	}
}
