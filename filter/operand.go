package filter

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/tree"
)

// An Operand is a column, or a value within one, such as attrs['color']. Its tests are those of the
// functions with the same names. It can also be the value of a comparison, as in Gt("shipped", Col("ordered")).
type Operand struct {
	path tree.Path
	err  error
}

// Col returns a column, which is named as in reader.Options.Columns, or a variable of [Exists] or [ForAll].
func Col(name string) Operand {
	names, err := colpath.Parse(name)
	return Operand{tree.FieldPath(names...), err}
}

// Field returns a field of a struct, or of an object within a variant. The name is taken as it is, dots and all.
func (o Operand) Field(name string) Operand { return o.then(tree.Step{Name: name}) }

// At returns the element of a list at an index from 0, or the value of a map's key. It is null if there is none.
func (o Operand) At(key any) Operand {
	literal, err := literalOf(key)
	if err != nil {
		return Operand{err: fmt.Errorf("the subscript of %v: %w", o.path, err)}
	}
	return o.then(tree.Step{Kind: tree.SubscriptStep, Name: literalText(literal), Key: &literal})
}

// Variant returns the value within a variant, after those fields: Col("payload").Variant("user", "id") is payload:user.id.
func (o Operand) Variant(fields ...string) Operand {
	o = o.then(tree.Step{Kind: tree.VariantStep})
	for _, name := range fields {
		o = o.Field(name)
	}
	return o
}

// Size returns the length of a list or a map. That of a null is null.
func (o Operand) Size() Operand { return o.then(tree.Step{Kind: tree.SizeStep}) }

func (o Operand) then(step tree.Step) Operand {
	switch err := o.check(); {
	case err != nil:
		return Operand{err: err}
	case o.path[len(o.path)-1].Kind == tree.SizeStep:
		return Operand{err: fmt.Errorf("%v is a number, which has no parts", o.path)}
	case len(o.path) >= maxDepth:
		return Operand{err: errTooDeep}
	default:
		return Operand{path: append(slices.Clip(o.path), step)}
	}
}

func (o Operand) check() error {
	if o.err == nil && len(o.path) == 0 {
		return errors.New("an operand is empty: make one with Col")
	}
	return o.err
}

// String returns the operand as [Parse] reads it.
func (o Operand) String() string {
	if err := o.check(); err != nil {
		return "<" + err.Error() + ">"
	}
	if last := len(o.path) - 1; o.path[last].Kind == tree.SizeStep {
		return "size(" + Operand{path: o.path[:last]}.String() + ")"
	}
	text := o.path.String()
	if first := o.path[0].Name; isReserved(first) {
		return "`" + first + "`" + text[len(first):]
	}
	return text
}

// Eq tests o = value.
func (o Operand) Eq(value any) *Predicate { return o.test(OpEq, value) }

// Ne tests o != value.
func (o Operand) Ne(value any) *Predicate { return o.test(OpNe, value) }

// Lt tests o < value.
func (o Operand) Lt(value any) *Predicate { return o.test(OpLt, value) }

// Le tests o <= value.
func (o Operand) Le(value any) *Predicate { return o.test(OpLe, value) }

// Gt tests o > value.
func (o Operand) Gt(value any) *Predicate { return o.test(OpGt, value) }

// Ge tests o >= value.
func (o Operand) Ge(value any) *Predicate { return o.test(OpGe, value) }

// EqNullSafe tests o <=> value.
func (o Operand) EqNullSafe(value any) *Predicate { return o.test(OpEqNullSafe, value) }

// Between tests low <= o <= high.
func (o Operand) Between(low, high any) *Predicate {
	if isOperand(low) || isOperand(high) {
		return And(o.Ge(low), o.Le(high))
	}
	return o.test(OpBetween, low, high)
}

// In tests whether o equals one of the values. A slice among them, other than of bytes, stands for its elements.
func (o Operand) In(values ...any) *Predicate { return o.test(OpIn, spread(values)...) }

// Like is [Like] for an operand.
func (o Operand) Like(pattern string) *Predicate { return o.test(OpLike, pattern) }

// ILike is [ILike] for an operand.
func (o Operand) ILike(pattern string) *Predicate { return o.test(OpILike, pattern) }

// RLike is [RLike] for an operand.
func (o Operand) RLike(expression string) *Predicate { return o.test(OpRLike, expression) }

// IsNull tests whether o is null or, as an element or a part of a variant, absent.
func (o Operand) IsNull() *Predicate { return o.test(OpIsNull) }

// ArrayContains is [ArrayContains] for an operand.
func (o Operand) ArrayContains(value any) *Predicate { return o.test(OpArrayContains, value) }

// MapContainsKey is [MapContainsKey] for an operand.
func (o Operand) MapContainsKey(key any) *Predicate { return o.test(OpMapContainsKey, key) }

// Exists is [Exists] for an operand.
func (o Operand) Exists(variable string, p *Predicate) *Predicate {
	return o.quantify(OpExists, variable, p)
}

// ForAll is [ForAll] for an operand.
func (o Operand) ForAll(variable string, p *Predicate) *Predicate {
	return o.quantify(OpForAll, variable, p)
}

func (o Operand) quantify(op Op, variable string, body *Predicate) *Predicate {
	named := Col(variable)
	if err := errors.Join(o.check(), named.err); err != nil {
		return failed(op, nil, err)
	}
	if len(named.path) > 1 {
		return failed(op, o.path, fmt.Errorf("the variable of %s must be one name, not %s", op, variable))
	}
	return withinDepth(tree.Quantify(string(op), o.path, named.path[0].Name, body.node()))
}

func isOperand(value any) bool {
	_, ok := value.(Operand)
	return ok
}

// takesOperand reports whether an operator's value may be a second operand.
func takesOperand(op Op) bool { return mirrored[op] != "" || isContains(op) }

func isContains(op Op) bool { return op == OpArrayContains || op == OpMapContainsKey }

func (o Operand) test(op Op, values ...any) *Predicate {
	if err := o.check(); err != nil {
		return failed(op, nil, err)
	}
	if takesOperand(op) && isOperand(values[0]) {
		other := values[0].(Operand)
		if err := other.check(); err != nil {
			return failed(op, o.path, err)
		}
		return (*Predicate)(tree.Compare(string(op), o.path, other.path))
	}
	literals, err := literalsOf(op, values)
	if err != nil {
		return failed(op, o.path, fmt.Errorf("the test of %v: %w", o.path, err))
	}
	n := tree.Test(string(op), o.path, literals...)
	if isContains(op) {
		n = n.AsCompound()
	}
	return (*Predicate)(n)
}

func literalsOf(op Op, values []any) (literals []any, err error) {
	literals = make([]any, len(values))
	for i, value := range values {
		if isOperand(value) {
			return nil, fmt.Errorf("%s takes values, not the column %v (a string needs 'single quotes')", op.keyword(), value)
		}
		if literals[i], err = literalOf(value); err != nil {
			return nil, err
		}
		if expression, isText := literals[i].(string); isText && op == OpRLike {
			_, err = regexp.Compile(expression)
		}
	}
	return literals, err
}
