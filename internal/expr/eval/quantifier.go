package eval

import (
	"fmt"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// A quantifier passes a list that is not null if any of its elements passes the body, or if all do. NOT turns
// one kind into the other: exists is false where its body is false for all elements.
type quantifier struct {
	list     operand
	element  *usage
	body     condition
	isAll    bool
	captures bool // the body names more than the element
}

func (b *binder) bindLambda(p *filter.Predicate, negated bool) (condition, error) {
	test := (*tree.Node)(p)
	name, body := test.Lambda()
	q := quantifier{isAll: p.Op() == filter.OpForAll != negated, captures: len(test.Captures()) > 0}
	return b.quantify(p, q, vector.KindList, name, func(operand) (condition, error) {
		return b.bindCondition((*filter.Predicate)(body), negated)
	})
}

// bindContains binds exists(list, x -> x = value), which is the same but for a null value: that is unknown even in an empty list.
func (b *binder) bindContains(p *filter.Predicate, negated bool) (condition, error) {
	test, kind := (*tree.Node)(p), vector.KindList
	if p.Op() == filter.OpMapContainsKey {
		kind = vector.KindMap
	}
	q := quantifier{isAll: negated, captures: test.Other() != nil}
	c, err := b.quantify(p, q, kind, "", func(element operand) (condition, error) {
		return b.bindAgainst(p, filter.OpEq, negated, element)
	})
	switch {
	case err != nil:
		return c, err
	case test.Other() != nil:
		isNotNull, err := b.bindCondition(rewrite.NewTest(filter.OpIsNull, test.Other()), true)
		return junction([]condition{c, isNotNull}, false), err
	case test.Values()[0] == nil:
		return junction(nil, true), nil
	default:
		return c, nil
	}
}

// quantify completes q over the elements of a list, or the keys of a map.
func (b *binder) quantify(p *filter.Predicate, q quantifier, kind vector.Kind, name string, bindBody func(element operand) (condition, error)) (c condition, err error) {
	path := (*tree.Node)(p).Operand()
	if q.list, err = b.bindOperand(path); err != nil {
		return c, err
	}
	if q.list.field.Type.Kind != kind {
		return c, fmt.Errorf("%v is %v: %s needs a %v", path, q.list.field.Type, p.Op(), kind)
	}
	element := q.list.child(0)
	element.depth, element.steps = len(b.variables)+1, nil
	b.variables = append(b.variables, variable{name, element})
	q.body, err = bindBody(element)
	b.variables, q.element = b.variables[:len(b.variables)-1], element.usage
	if q.isAll { // an empty list passes
		return condition{q.evaluate, &node{}}, err
	}
	return condition{q.evaluate, q.body.required}, err
}

func (q *quantifier) evaluate(s *scope) ([]uint64, error) {
	lists, err := q.list.view(s)
	if err != nil {
		return nil, err
	}
	// An element decides its list if it passes "any", or fails "all".
	elements, decided := q.list.usage.child(lists.data, q.element), s.newBits(s.n)
	if q.captures {
		err = q.decideByPairs(decided, s, lists, elements)
	} else {
		err = q.decide(decided, s, lists, elements)
	}
	for i := 0; i < s.n && q.isAll; i++ {
		decided[i>>6] ^= bit(lists.at(i) != absent) << (i & 63)
	}
	return decided, err
}

func (q *quantifier) deciding(elements *scope) ([]uint64, error) {
	passing, err := q.body.evaluate(elements)
	for i := 0; i < len(passing) && q.isAll; i++ {
		passing[i] = ^passing[i]
	}
	return passing, err
}

// decide tests each element once, where it lies.
func (q *quantifier) decide(decided []uint64, s *scope, lists view, elements *column.Data) error {
	deciding, err := q.deciding(s.newScope(scope{n: elements.Len, depth: s.depth + 1, variable: view{data: elements}}))
	if err != nil {
		return err
	}
	offsets := lists.data.Offsets
	for i := range s.n {
		if list := lists.at(i); list != absent {
			decided[i>>6] |= bit(firstSet(deciding, offsets[list], offsets[list+1]) != absent) << (i & 63)
		}
	}
	return nil
}

// maxPairs bounds the memory of a lambda that captures, since one nested in another meets every pair of their elements.
const maxPairs = 1 << 14

// decideByPairs tests each pair of an item and an element of its list.
func (q *quantifier) decideByPairs(decided []uint64, s *scope, lists view, elements *column.Data) error {
	owners, slots := s.newSlots(maxPairs)[:0], s.newSlots(maxPairs)[:0]
	flush := func() error {
		defer s.release(s.mark())
		deciding, err := q.deciding(s.newScope(scope{n: len(slots), depth: s.depth + 1, variable: view{elements, slots}, outer: s, owners: owners}))
		for i := 0; i < len(owners) && err == nil; i++ {
			decided[owners[i]>>6] |= bit(column.Bit(deciding, i)) << (owners[i] & 63)
		}
		owners, slots = owners[:0], slots[:0]
		return err
	}
	for i := range s.n {
		list := lists.at(i)
		if list == absent {
			continue
		}
		for slot := lists.data.Offsets[list]; slot < lists.data.Offsets[list+1] && !column.Bit(decided, i); slot++ {
			if owners, slots = append(owners, int32(i)), append(slots, slot); len(slots) < maxPairs {
				continue
			}
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}
