package eval

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/variantenc"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/variant"
	"github.com/parqvec/parqvec/vector"
)

// A variantTest tests a path within variants. It sorts the values that it finds into a
// column for each kind, and runs the plain test of that type on each column.
type variantTest struct {
	steps       []variantStep
	programs    [numVariantKinds]func() (*Program, error) // compiled when a kind first occurs
	matchesNull bool
}

type variantStep struct {
	name  string
	index int // absent for a field
}

func isVariantStep(s tree.Step) bool { return s.Kind == tree.VariantStep }

// The kinds of value within a variant. Each scale of a decimal is a kind of its own.
const (
	variantContainer = iota
	variantBool
	variantInt
	variantFloat
	variantDouble
	variantString
	variantBinary
	variantUUID
	variantDate
	variantTime
	variantMicros
	variantNanos
	variantDecimal
	numVariantKinds = variantDecimal + variantenc.MaxDigits + 1
)

var variantKinds = [...]int{
	variantenc.True: variantBool, variantenc.False: variantBool,
	variantenc.Int8: variantInt, variantenc.Int16: variantInt, variantenc.Int32: variantInt, variantenc.Int64: variantInt,
	variantenc.Float: variantFloat, variantenc.Double: variantDouble,
	variantenc.Decimal4: variantDecimal, variantenc.Decimal8: variantDecimal, variantenc.Decimal16: variantDecimal,
	variantenc.String: variantString, variantenc.Binary: variantBinary, variantenc.UUID: variantUUID,
	variantenc.Date: variantDate, variantenc.Time: variantTime,
	variantenc.Timestamp: variantMicros, variantenc.TimestampNTZ: variantMicros,
	variantenc.TimestampNanos: variantNanos, variantenc.TimestampNTZNanos: variantNanos,
	variantenc.Object: variantContainer, variantenc.Array: variantContainer,
}

func typeOfVariantKind(kind int) vector.Type {
	if kind >= variantDecimal {
		return vector.Type{Kind: vector.KindDecimal, Precision: variantenc.MaxDigits, Scale: kind - variantDecimal}
	}
	return [...]vector.Type{
		variantContainer: {Kind: vector.KindVariant}, variantBool: {Kind: vector.KindBool}, variantInt: {Kind: vector.KindInt64},
		variantFloat: {Kind: vector.KindFloat32}, variantDouble: {Kind: vector.KindFloat64},
		variantString: {Kind: vector.KindString}, variantBinary: {Kind: vector.KindBinary}, variantUUID: {Kind: vector.KindUUID},
		variantDate: {Kind: vector.KindDate}, variantTime: {Kind: vector.KindTime, Unit: time.Microsecond},
		variantMicros: {Kind: vector.KindTimestamp, Unit: time.Microsecond}, variantNanos: {Kind: vector.KindTimestamp, Unit: time.Nanosecond},
	}[kind]
}

func (b *binder) bindVariant(p *filter.Predicate, negated bool, path, within tree.Path) (condition, error) {
	t, err := newVariantTest(p, negated, within)
	if err != nil {
		return condition{}, fmt.Errorf("%s: %w", p.Column(), err)
	}
	if c, isShredded, err := b.bindShredded(p, negated, path, *t); isShredded {
		return c, err
	}
	o, err := b.bindOperand(path)
	if err != nil {
		return condition{}, err
	}
	if o.field.Type.Kind != vector.KindVariant {
		return condition{}, fmt.Errorf("%v is %v: a colon leads only into a variant", path, o.field.Type)
	}
	return condition{required: &node{}, evaluate: func(s *scope) ([]uint64, error) {
		v, err := o.view(s)
		if err != nil {
			return nil, err
		}
		passing, err := t.match(s.workspace, v.data, func(i int) (variantenc.Variant, error) { return v.data.Variant(i), nil })
		return s.gather(passing, v, t.matchesNull), err
	}}, nil
}

func newVariantTest(p *filter.Predicate, negated bool, path tree.Path) (*variantTest, error) {
	t := new(variantTest)
	for _, step := range path {
		next := variantStep{step.Name, absent}
		switch step.Kind {
		case tree.FieldStep:
		case tree.SubscriptStep:
			if name, isName := (*step.Key).(string); isName {
				next.name = name
			} else if index, err := indexOf(*step.Key); err == nil {
				next.index = int(index)
			} else {
				return nil, err
			}
		case tree.VariantStep, tree.SizeStep:
			return nil, errors.New("a path within a variant has only fields and subscripts")
		}
		t.steps = append(t.steps, next)
	}
	for kind := range t.programs {
		t.programs[kind] = sync.OnceValues(func() (*Program, error) {
			return compileFor(p, negated, &vector.Field{Type: typeOfVariantKind(kind)}, true)
		})
	}
	texts, err := t.programs[variantString]()
	if err != nil {
		return nil, err
	}
	t.matchesNull = texts.matchesNull()
	return t, nil
}

// find returns nil for a missing path, and for a JSON null.
func (t *variantTest) find(whole variantenc.Variant) variantenc.Value {
	v, found := variant.Value(whole), true
	for i := 0; i < len(t.steps) && found; i++ {
		if step := &t.steps[i]; step.index == absent {
			v, found = v.Field(step.name)
		} else {
			v, found = v.Index(step.index)
		}
	}
	if _, value := variantenc.Variant(v).Parts(); found && value.Type() != variantenc.Null {
		return value
	}
	return nil
}

// match returns the slots of d that pass. variantAt gives those that are not null.
func (t *variantTest) match(w *workspace, d *column.Data, variantAt func(slot int) (variantenc.Variant, error)) ([]uint64, error) {
	passing := w.newBits(d.Len)
	for i := range w.variants {
		w.variants[i].reset()
	}
	for slot := 0; slot < d.Len && (d.Nulls < d.Len || t.matchesNull); slot++ {
		var value variantenc.Value
		if !d.IsNull(slot) {
			whole, err := variantAt(slot)
			if err != nil {
				return passing, err
			}
			value = t.find(whole)
		}
		if value != nil {
			addVariant(&w.variants, value, slot)
		} else if t.matchesNull {
			setBit(passing, slot)
		}
	}
	for kind := range w.variants {
		if err := t.matchKind(passing, w, kind); err != nil {
			return passing, err
		}
	}
	return passing, nil
}

func (t *variantTest) matchKind(passing []uint64, w *workspace, kind int) error {
	c := &w.variants[kind]
	if len(c.slots) == 0 {
		return nil
	}
	program, err := t.programs[kind]()
	if err != nil {
		return err
	}
	c.Len, c.Width = len(c.slots), len(c.Values)/len(c.slots)
	matches, err := w.match(program, &c.Data)
	for i, slot := range c.slots {
		passing[slot>>6] |= bit(column.Bit(matches, i)) << (slot & 63)
	}
	return err
}

// A variantColumn holds the values of one kind, and the slots that they come from.
type variantColumn struct {
	column.Data
	slots []int32
}

func (c *variantColumn) reset() {
	c.slots, c.Values, c.Bytes, c.Bits = c.slots[:0], c.Values[:0], c.Bytes[:0], c.Bits[:0]
}

func addVariant(columns *[numVariantKinds]variantColumn, value variantenc.Value, slot int) {
	kind, littleEndian := variantKinds[value.Type()], binary.LittleEndian
	c := &columns[kind]
	switch kind {
	case variantContainer:
	case variantBool:
		if len(c.slots)%64 == 0 {
			c.Layout, c.Bits = column.Bits, append(c.Bits, 0)
		}
		c.Bits[len(c.Bits)-1] |= bit(value.Type() == variantenc.True) << (len(c.slots) & 63)
	case variantInt:
		c.Values = littleEndian.AppendUint64(c.Values, uint64(value.Int()))
	case variantDecimal:
		unscaled, scale := value.Decimal()
		c = &columns[variantDecimal+scale]
		c.Values = littleEndian.AppendUint64(littleEndian.AppendUint64(c.Values, unscaled[0]), unscaled[1])
	case variantString, variantBinary:
		text := value.Payload()
		c.Values = littleEndian.AppendUint32(littleEndian.AppendUint32(c.Values, uint32(len(c.Bytes))), uint32(len(text)))
		c.Layout, c.Bytes = column.Spans, append(c.Bytes, text...)
	default:
		c.Values = append(c.Values, value.Payload()...)
	}
	c.slots = append(c.slots, int32(slot))
}

// takes reports whether a literal is of the kind of the domain's values. Outside a variant, text also stands for bytes and times.
func (d domain) takes(literal any) bool {
	switch literal.(type) {
	case string:
		return !d.inVariant || slices.Contains([]vector.Kind{vector.KindString, vector.KindUUID}, d.kind)
	case []byte:
		return !d.inVariant || d.kind != vector.KindString
	default:
		return true
	}
}
