package eval

import (
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/variantenc"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// A file stores a shredded variant as a struct of metadata, value and typed_value. The typed_value of an object
// has such a pair for each shredded field. A row's part is in one of the two, and the specification lets a reader
// assume that a shredded field is nowhere else. So a test reads only the deepest pair on its path.

// A shredding is the way from a variant's struct to that pair.
type shredding struct {
	path         []int // positions of the pair
	value, typed int   // positions within it, or absent
	rest         []variantStep
}

func fieldIndex(f *vector.Field, name string) int {
	return slices.IndexFunc(f.Type.Fields, func(f vector.Field) bool { return f.Name == name })
}

// findShredding reports false if the variant has to be assembled: for a path into a shredded array, or an odd layout.
func findShredding(pair *vector.Field, steps []variantStep) (s shredding, ok bool) {
	for s.rest = steps; ; s.rest = s.rest[1:] {
		s.value, s.typed = fieldIndex(pair, "value"), fieldIndex(pair, "typed_value")
		if pair.Type.Kind != vector.KindStruct || s.value == absent || pair.Type.Fields[s.value].Type.Kind != vector.KindBinary {
			return s, false
		}
		if s.typed == absent || len(s.rest) == 0 {
			return s, s.typed != absent || len(s.path) > 0
		}
		typed, next := &pair.Type.Fields[s.typed], s.rest[0]
		if typed.Type.Kind == vector.KindList && next.index != absent {
			return s, false
		}
		field := fieldIndex(typed, next.name)
		if typed.Type.Kind != vector.KindStruct || next.index != absent || field == absent {
			s.typed = absent
			return s, true
		}
		s.path, pair = append(s.path, s.typed, field), &typed.Type.Fields[field]
	}
}

// bindShredded tests the stored columns of a variant, if it lies outside lists and the file has shredded it.
func (b *binder) bindShredded(p *filter.Predicate, negated bool, path tree.Path, t variantTest) (_ condition, ok bool, err error) {
	if b.stored == nil || len(path.Head()) < len(path) || b.variableOf(path) != nil {
		return condition{}, false, nil
	}
	positions, field, err := b.find(path)
	if err != nil || field.Type.Kind != vector.KindVariant {
		return condition{}, false, err
	}
	stored := b.stored(positions)
	s, ok := findShredding(stored, t.steps)
	at := fieldIndex(stored, "metadata")
	if !ok || at == absent || stored.Type.Fields[at].Type.Kind != vector.KindBinary {
		return condition{}, false, nil
	}
	pair := b.inputOperand(b.inputAt(positions, stored))
	metadata := pair.structField(at)
	for _, position := range s.path {
		pair = pair.structField(position)
	}
	t.steps = s.rest
	encoded, err := b.bindEncoded(&t, metadata, pair.structField(s.value))
	if s.typed == absent || err != nil {
		return encoded, true, err
	}
	typed := pair.structField(s.typed)
	program, err := compileFor(p, negated, typed.field, true)
	if err != nil {
		return encoded, true, err
	}
	required := &node{isOr: true, children: []*node{b.requirement(program, typed), encoded.required}}
	return condition{required: required, evaluate: func(s *scope) ([]uint64, error) {
		passing, err := encoded.evaluate(s)
		if err != nil {
			return nil, err
		}
		v, err := typed.view(s)
		if err != nil {
			return nil, err
		}
		matches, err := s.match(program, v.data)
		if v.data.Nulls == 0 && v.slots == nil {
			return s.gather(matches, v, false), err
		}
		isTyped := s.newBits(v.data.Len)
		for i := range isTyped {
			if isTyped[i] = ^uint64(0); v.data.Nulls > 0 {
				isTyped[i] = v.data.Valid[i]
			}
		}
		matches, isTyped = s.gather(matches, v, false), s.gather(isTyped, v, false)
		for i := range passing {
			passing[i] = passing[i]&^isTyped[i] | matches[i]&isTyped[i]
		}
		return passing, err
	}}, true, nil
}

// bindEncoded tests a stored column of values, which no assembler has checked.
func (b *binder) bindEncoded(t *variantTest, metadata, values operand) (condition, error) {
	isNotNull, err := compileFor(rewrite.NewTest(filter.OpIsNull, tree.FieldPath("value")), !t.matchesNull, values.field, false)
	if err != nil {
		return condition{}, err
	}
	return condition{required: b.requirement(isNotNull, values), evaluate: func(s *scope) ([]uint64, error) {
		names, err := metadata.view(s)
		if err != nil {
			return nil, err
		}
		v, err := values.view(s)
		if err != nil {
			return nil, err
		}
		passing, err := t.match(s.workspace, v.data, func(i int) (variantenc.Variant, error) { return checkedVariant(names.data, v.data, i) })
		return s.gather(passing, v, t.matchesNull), err
	}}, nil
}

func checkedVariant(metadata, values *column.Data, i int) (variantenc.Variant, error) {
	var names []byte // an error if it stays empty
	if !metadata.IsNull(i) {
		names = metadata.Slot(i)
	}
	return variantenc.Trust(names, values.Slot(i)), variantenc.Check(names, values.Slot(i))
}
