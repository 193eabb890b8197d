package eval

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// An operand is a bound path: an input or a lambda's variable, and the steps from there.
type operand struct {
	*usage       // of the value that it leads to
	depth  int   // of the lambda whose variable it starts at, or 0
	input  int   // that it lies within
	path   []int // from the top-level column; nil for a size
	steps  []step
	// required is what the leaves must hold for the operand not to be null.
	required []*node
}

// A step leads from each item's value to a part of it.
type step func(s *scope, v view) (view, error)

func (o *operand) view(s *scope) (v view, err error) {
	switch {
	case o.depth < s.depth:
		if v, err = o.view(s.outer); err != nil {
			return v, err
		}
		return s.inherited(v), nil
	case s.depth > 0:
		v = s.variable
	default:
		v, err = s.input(o.input)
	}
	for i := 0; i < len(o.steps) && err == nil; i++ {
		v, err = o.steps[i](s, v)
	}
	return v, err
}

// child returns the operand of a field's child, without a step that leads there.
func (o operand) child(index int) operand {
	o.usage, o.path = o.part(index), append(slices.Clip(o.path), index)
	return o
}

func (o operand) then(next step) operand {
	o.steps = append(slices.Clip(o.steps), next)
	return o
}

func (o operand) structField(index int) operand {
	part := o.child(index)
	return part.then(func(_ *scope, v view) (view, error) { return view{o.usage.child(v.data, part.usage), v.slots}, nil })
}

// A variable is a lambda's, for as long as its body is being bound.
type variable struct {
	name string
	operand
}

// variableOf returns nil for a path that starts at a column.
func (b *binder) variableOf(path tree.Path) *variable {
	for i, v := range slices.Backward(b.variables) {
		if path.StartsAt(v.name) {
			return &b.variables[i]
		}
	}
	return nil
}

// root returns where a path starts, and the number of its steps that lead there.
func (b *binder) root(path tree.Path) (operand, int, error) {
	if v := b.variableOf(path); v != nil {
		return v.operand, 1, nil
	}
	input, err := b.resolve(path.Head())
	if err != nil {
		return operand{}, 0, err
	}
	return b.inputOperand(input), len(path.Head()), nil
}

func (b *binder) inputOperand(input int) operand {
	if b.usages[input] == nil {
		b.usages[input] = &usage{field: b.inputs[input].Field}
	}
	b.lastInput = input
	return operand{usage: b.usages[input], input: input, path: b.inputs[input].Path}
}

// bindOperand binds a path that does not lead into a variant.
func (b *binder) bindOperand(path tree.Path) (operand, error) {
	o, at, err := b.root(path)
	for ; at < len(path) && err == nil; at++ {
		t := &o.field.Type
		if o, err = b.bindStep(o, path[at]); err != nil {
			err = fmt.Errorf("%v is %v: %w", path[:at], t, err)
		}
	}
	return o, err
}

func (b *binder) bindStep(o operand, next tree.Step) (operand, error) {
	switch kind := o.field.Type.Kind; {
	case next.Kind == tree.VariantStep && kind == vector.KindVariant:
		return o, errors.New("a path into it cannot stand for a list or a map, nor be compared with a column")
	case next.Kind == tree.VariantStep:
		return o, errors.New("a colon leads only into a variant")
	case kind == vector.KindVariant:
		return o, errors.New("a path into a variant starts with a colon, as in payload:user.id")
	case next.Kind == tree.FieldStep && kind == vector.KindStruct:
		index, err := b.finders.Among(o.field.Type.Fields).Find([]string{next.Name}, 0)
		if err != nil {
			return o, err
		}
		return o.structField(index), nil
	case next.Kind == tree.FieldStep:
		return o, fmt.Errorf("it has no field %s", tree.Path{next})
	case next.Kind == tree.SizeStep && (kind == vector.KindList || kind == vector.KindMap || o.field.Type.Content == vector.ContentNull):
		o.usage, o.path = &usage{field: &sizeField}, nil
		return o.then(sizesOf), nil
	case kind != vector.KindList && kind != vector.KindMap:
		return o, errors.New("only a list or a map has a size and takes a subscript")
	case kind == vector.KindList:
		index, err := indexOf(*next.Key)
		return o.element(index), err
	default:
		return b.mapValue(o, *next.Key)
	}
}

var sizeField = vector.Field{Name: "size", Nullable: true, Type: vector.Type{Kind: vector.KindInt32}}

func sizesOf(s *scope, lists view) (view, error) {
	sizes, d := s.newSlots(s.n), s.sizes.push()
	*d = column.Data{Width: sizeField.Type.Width(), Len: s.n, Valid: s.newBits(s.n), Values: mem.Bytes(sizes)}
	for i := range sizes {
		sizes[i] = 0
		if slot := lists.at(i); slot == absent || lists.data.Layout != column.List { // the latter is the null type
			d.Nulls++
		} else {
			sizes[i] = lists.data.Offsets[slot+1] - lists.data.Offsets[slot]
			setBit(d.Valid, i)
		}
	}
	return view{data: d}, nil
}

func indexOf(literal any) (int32, error) {
	number, _ := literal.(filter.Number)
	index, err := strconv.ParseUint(string(number), 10, 31)
	if err != nil && !errors.Is(err, strconv.ErrRange) { // an index that large is past every end
		return 0, errors.New("an index must be a whole number from 0")
	}
	return int32(index), nil
}

func (o operand) element(index int32) operand {
	element := o.child(0)
	return element.then(func(s *scope, lists view) (view, error) {
		slots, offsets := s.newSlots(s.n), lists.data.Offsets
		for i := range slots {
			slots[i] = absent
			if list := lists.at(i); list != absent && index < offsets[list+1]-offsets[list] {
				slots[i] = offsets[list] + index
			}
		}
		return view{o.usage.child(lists.data, element.usage), slots}, nil
	})
}

// mapValue takes the first entry that has the key, as Spark does.
func (b *binder) mapValue(o operand, literal any) (operand, error) {
	key, value := o.child(0), o.child(1)
	isKey, err := compileFor(rewrite.NewTest(filter.OpEq, tree.FieldPath("key"), literal), false, key.field, false)
	if err != nil {
		return o, fmt.Errorf("its key: %w", err)
	}
	value.required = append(slices.Clip(o.required), b.requirement(isKey, key))
	return value.then(func(s *scope, maps view) (view, error) {
		matches, err := s.match(isKey, o.usage.child(maps.data, key.usage))
		slots, offsets := s.newSlots(s.n), maps.data.Offsets
		for i := range slots {
			slots[i] = absent
			if m := maps.at(i); m != absent {
				slots[i] = firstSet(matches, offsets[m], offsets[m+1])
			}
		}
		return view{o.usage.child(maps.data, value.usage), slots}, err
	}), nil
}
