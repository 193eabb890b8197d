package filter

import (
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// maxDepth bounds the nesting of a predicate. Past it, the error matches reader.ErrLimit.
const maxDepth = 1000

// An Op is a kind of node. Later releases may add kinds, so code that walks a
// predicate must expect one that it does not know.
type Op string

// The kinds of node, as JSON spells them.
const (
	OpAnd        Op = "and" // of Children; true if there are none
	OpOr         Op = "or"  // of Children; false if there are none
	OpNot        Op = "not" // of one child
	OpEq         Op = "="   // this and the next six compare Column with one value
	OpNe         Op = "!="
	OpLt         Op = "<"
	OpLe         Op = "<="
	OpGt         Op = ">"
	OpGe         Op = ">="
	OpEqNullSafe Op = "<=>"
	OpBetween    Op = "between" // two values
	OpIn         Op = "in"      // any number of values
	OpLike       Op = "like"    // one value, the pattern
	OpIsNull     Op = "is null"
	OpUnknown    Op = "unknown" // NULL as a condition: neither true nor false
	OpFunc       Op = "func"

	OpILike          Op = "ilike" // this and the next three have one value
	OpRLike          Op = "rlike"
	OpArrayContains  Op = "array_contains"
	OpMapContainsKey Op = "map_contains_key"
	OpExists         Op = "exists" // this and the next have a Lambda
	OpForAll         Op = "forall"
)

func (op Op) keyword() string { return strings.ToUpper(string(op)) }

// A Predicate is a condition on a row. It never changes, so goroutines may share it.
//
// A constructor that is given a bad name or value returns a predicate whose
// [Predicate.Err] says so, as does any that contains it and any scan that uses it.
//
// A predicate caches its compiled form, so reuse a long one rather than build it again.
type Predicate tree.Node

func (p *Predicate) node() *tree.Node { return (*tree.Node)(p) }

// A MatchFunc sets the bit in matches, which starts as zeros, of each slot of values that passes. Both
// are valid only during the call. The bit of a null is ignored: its result is unknown.
//
// The result must depend on the value alone: a scan calls the function in any order, from
// several goroutines, and on a dictionary's entries instead of its rows.
type MatchFunc func(values vector.Vector, matches vector.Bitmap) error

// Eq tests column = value. A column is named as in reader.Options.Columns.
func Eq(column string, value any) *Predicate { return test(OpEq, column, value) }

// Ne tests column != value.
func Ne(column string, value any) *Predicate { return test(OpNe, column, value) }

// Lt tests column < value.
func Lt(column string, value any) *Predicate { return test(OpLt, column, value) }

// Le tests column <= value.
func Le(column string, value any) *Predicate { return test(OpLe, column, value) }

// Gt tests column > value.
func Gt(column string, value any) *Predicate { return test(OpGt, column, value) }

// Ge tests column >= value.
func Ge(column string, value any) *Predicate { return test(OpGe, column, value) }

// EqNullSafe tests column <=> value, in which null equals null and nothing is unknown.
func EqNullSafe(column string, value any) *Predicate { return test(OpEqNullSafe, column, value) }

// Between tests low <= column <= high.
func Between(column string, low, high any) *Predicate { return Col(column).Between(low, high) }

// In tests whether column equals one of the values. With none it is false.
// A long list is compiled on first use, and kept for all scans that share the predicate.
func In[T any](column string, values ...T) *Predicate {
	boxed := make([]any, len(values))
	for i, value := range values {
		boxed[i] = value
	}
	return test(OpIn, column, boxed...)
}

// Like matches a pattern, in which % is any text, _ is one UTF-8 character,
// and a backslash escapes %, _ and itself.
func Like(column, pattern string) *Predicate { return test(OpLike, column, pattern) }

// ILike is [Like] without regard to case, in all of Unicode.
func ILike(column, pattern string) *Predicate { return test(OpILike, column, pattern) }

// RLike tests whether an expression of package regexp matches any part of the column's value.
func RLike(column, expression string) *Predicate { return test(OpRLike, column, expression) }

// ArrayContains tests whether an element of a list equals the value. If none does and one is null, that is unknown.
func ArrayContains(column string, value any) *Predicate { return test(OpArrayContains, column, value) }

// MapContainsKey tests whether a map has the key.
func MapContainsKey(column string, key any) *Predicate { return test(OpMapContainsKey, column, key) }

// Exists is the OR of p over the elements of a list. Within p, variable names the element:
//
//	Exists("items", "i", And(Gt("i.price", 70), Eq("i.sku", "a")))
func Exists(column, variable string, p *Predicate) *Predicate { return Col(column).Exists(variable, p) }

// ForAll is like [Exists], for the AND of p. It is true of an empty list.
func ForAll(column, variable string, p *Predicate) *Predicate { return Col(column).ForAll(variable, p) }

// IsNull tests whether column, which may be a whole struct, list or map, is null.
func IsNull(column string) *Predicate { return test(OpIsNull, column) }

// IsNotNull is Not(IsNull(column)).
func IsNotNull(column string) *Predicate { return Not(IsNull(column)) }

// Func tests a column with the caller's own code, such as a look-up
// of a join's keys. It never prunes, and has no text or JSON form.
func Func(column string, match MatchFunc) *Predicate {
	p := test(OpFunc, column)
	if match == nil {
		return failed(OpFunc, p.node().Path(), errors.New("the function is nil"))
	}
	if p.Err() != nil {
		return p
	}
	return (*Predicate)(tree.Call(string(OpFunc), p.node().Path(), match))
}

// And is true where all the predicates are. It passes over nil, so that a filter can be built up in a loop.
func And(predicates ...*Predicate) *Predicate { return connect(OpAnd, withoutNil(predicates)) }

// Or is true where any of the predicates is. It passes over nil.
func Or(predicates ...*Predicate) *Predicate { return connect(OpOr, withoutNil(predicates)) }

func withoutNil(predicates []*Predicate) []*Predicate {
	return slices.DeleteFunc(slices.Clone(predicates), func(p *Predicate) bool { return p == nil })
}

// Not is true where p is false.
func Not(p *Predicate) *Predicate { return connect(OpNot, []*Predicate{p}) }

func test(op Op, column string, values ...any) *Predicate { return Col(column).test(op, values...) }

func connect(op Op, children []*Predicate) *Predicate {
	if len(children) == 1 && op != OpNot && children[0] != nil {
		return children[0]
	}
	nodes := make([]*tree.Node, len(children))
	for i, child := range children {
		nodes[i] = child.node()
	}
	return withinDepth(tree.Connect(string(op), nodes...))
}

func withinDepth(n *tree.Node) *Predicate {
	if n.Depth() > maxDepth {
		return failed(Op(n.Op()), nil, errTooDeep)
	}
	return (*Predicate)(n)
}

func failed(op Op, path tree.Path, err error) *Predicate {
	return (*Predicate)(tree.Failed(string(op), path, err))
}

// Err returns the first mistake that was made in building p.
func (p *Predicate) Err() error { return p.node().Err() }

// Op returns the kind of the node.
func (p *Predicate) Op() Op { return Op(p.node().Op()) }

// Column returns the name that a test applies to, or "" for other nodes. For an [Operand] within
// a column it is the whole text, such as tags[0].
func (p *Predicate) Column() string { return p.node().Operand().String() }

// Values returns a copy of a test's literals. Each is nil, a bool, a [Number],
// a float32, a float64, a [Double], a string, a []byte, a time.Time, a
// time.Duration within a day, or a [Duration]. A test against a second column has one [Operand] instead.
func (p *Predicate) Values() []any {
	if other := p.node().Other(); other != nil {
		return []any{Operand{path: other}}
	}
	values := slices.Clone(p.node().Values())
	for i, value := range values {
		if bytes, ok := value.([]byte); ok {
			values[i] = slices.Clone(bytes)
		}
	}
	return values
}

// Children returns the operands of AND, OR and NOT.
func (p *Predicate) Children() []*Predicate {
	children := slices.Grow([]*Predicate(nil), len(p.node().Children()))
	for _, child := range p.node().Children() {
		children = append(children, (*Predicate)(child))
	}
	return children
}

// Func returns the function of an OpFunc node.
func (p *Predicate) Func() MatchFunc { return p.node().Func() }

// Lambda returns the variable and the predicate of an OpExists or OpForAll node.
func (p *Predicate) Lambda() (variable string, body *Predicate) {
	name, n := p.node().Lambda()
	if n == nil {
		return "", nil
	}
	return Operand{path: tree.FieldPath(name)}.String(), (*Predicate)(n)
}

// Walk yields p and every node below it, each before its children or its lambda's body.
func (p *Predicate) Walk() iter.Seq[*Predicate] {
	return func(yield func(*Predicate) bool) { p.walk(yield) }
}

func (p *Predicate) walk(yield func(*Predicate) bool) bool {
	if _, body := p.Lambda(); body != nil {
		return yield(p) && body.walk(yield)
	}
	return yield(p) && !slices.ContainsFunc(p.node().Children(), func(child *tree.Node) bool { return !(*Predicate)(child).walk(yield) })
}
