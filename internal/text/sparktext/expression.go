package sparktext

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// A notation is one of Spark's two ways to write a predicate.
type notation int

const (
	catalyst notation = iota // (id#0L > 6000)
	pushed                   // GreaterThan(id,6000)
)

// A form is a format in each notation.
type form [2]string

// Forms that take a column and a literal.
var (
	tests = map[filter.Op]form{
		filter.OpEq:         {"(%s = %s)", "EqualTo(%s,%s)"},
		filter.OpNe:         {"NOT (%s = %s)", "Not(EqualTo(%s,%s))"},
		filter.OpLt:         {"(%s < %s)", "LessThan(%s,%s)"},
		filter.OpLe:         {"(%s <= %s)", "LessThanOrEqual(%s,%s)"},
		filter.OpGt:         {"(%s > %s)", "GreaterThan(%s,%s)"},
		filter.OpGe:         {"(%s >= %s)", "GreaterThanOrEqual(%s,%s)"},
		filter.OpEqNullSafe: {"(%s <=> %s)", "EqualNullSafe(%s,%s)"},
		filter.OpIn:         {"%s IN (%s)", "In(%s, [%s])"},
		filter.OpLike:       {"%s LIKE %s", "StringLike(%s,%s)"},
		filter.OpILike:      {"ilike(%s, %s)", "StringILike(%s,%s)"},
		filter.OpRLike:      {"RLIKE(%s, %s)", "StringRLike(%s,%s)"},
	}
	startsWith = form{"StartsWith(%s, %s)", "StringStartsWith(%s,%s)"}
	endsWith   = form{"EndsWith(%s, %s)", "StringEndsWith(%s,%s)"}
	contains   = form{"Contains(%s, %s)", "StringContains(%s,%s)"}
)

// Forms that take a column.
var (
	isNull    = form{"isnull(%s)", "IsNull(%s)"}
	isNotNull = form{"isnotnull(%s)", "IsNotNull(%s)"}
	function  = form{"UDF(%s)", "Func(%s)"}
)

// A connective is the text around and between the operands of AND, OR or NOT, and the text for no operands.
type connective struct{ opening, separator, closing, empty string }

var connectives = map[filter.Op][2]connective{
	filter.OpAnd: {{"(", " AND ", ")", "true"}, {"And(", ",", ")", "AlwaysTrue()"}},
	filter.OpOr:  {{"(", " OR ", ")", "false"}, {"Or(", ",", ")", "AlwaysFalse()"}},
	filter.OpNot: {{opening: "NOT "}, {opening: "Not(", closing: ")"}},
}

// Expression prints p as in a Filter node: (isnotnull(id#0L) AND (id#0L > 6000)).
// The names in p must be spelt exactly as in columns.
func Expression(p *filter.Predicate, columns []Column) string {
	out := newPrinter(catalyst, columns)
	out.predicate(p)
	return out.String()
}

type printer struct {
	strings.Builder
	notation notation
	columns  map[string]Column
	finders  colpath.Finders
}

func newPrinter(n notation, columns []Column) *printer {
	out := &printer{notation: n, columns: make(map[string]Column, len(columns)), finders: colpath.Finders{}}
	for _, column := range slices.Backward(columns) {
		out.columns[column.Field.Name] = column
	}
	return out
}

func (out *printer) predicate(p *filter.Predicate) {
	if p.Err() != nil || isCompoundTest(p) {
		out.WriteString(escape(p.String()))
		return
	}
	switch p.Op() {
	case filter.OpAnd, filter.OpOr:
		out.connect(connectives[p.Op()][out.notation], p.Children())
	case filter.OpNot:
		out.negate(p.Children()[0])
	case filter.OpBetween:
		out.predicate(filter.And(boundsOf(p)...))
	case filter.OpUnknown:
		out.WriteString("null")
	case filter.OpIsNull:
		out.apply(isNull, rewrite.PathOf(p))
	case filter.OpFunc:
		out.apply(function, rewrite.PathOf(p))
	default:
		out.test(p)
	}
}

// isCompoundTest reports a test that Spark does not push down, and that is printed as it was written.
func isCompoundTest(p *filter.Predicate) bool {
	return rewrite.PathOf(p) != nil && rewrite.IsCompound(p)
}

// connect nests to the left, as Spark's AND and OR take two operands.
func (out *printer) connect(c connective, operands []*filter.Predicate) {
	if len(operands) == 0 {
		out.WriteString(c.empty)
		return
	}
	out.WriteString(strings.Repeat(c.opening, len(operands)-1))
	out.predicate(operands[0])
	for _, operand := range operands[1:] {
		out.WriteString(c.separator)
		out.predicate(operand)
		out.WriteString(c.closing)
	}
}

func (out *printer) negate(p *filter.Predicate) {
	if p.Op() == filter.OpIsNull && !isCompoundTest(p) {
		out.apply(isNotNull, rewrite.PathOf(p))
		return
	}
	not := connectives[filter.OpNot][out.notation]
	out.WriteString(not.opening)
	out.predicate(p)
	out.WriteString(not.closing)
}

func (out *printer) apply(f form, path tree.Path) {
	name, _ := out.resolve(path)
	fmt.Fprintf(out, f[out.notation], name)
}

func (out *printer) test(p *filter.Predicate) {
	name, t := out.resolve(rewrite.PathOf(p))
	f, values := tests[p.Op()], p.Values()
	if eval.IsPattern(p.Op()) {
		t = &vector.Type{Kind: vector.KindString} // a pattern is text, even for a binary column
		if pattern, ok := values[0].(string); ok && p.Op() == filter.OpLike {
			f, values[0] = simplifyLike(pattern)
		}
	}
	literals := make([]string, len(values))
	for i, value := range values {
		literals[i] = literalText(t, value)
	}
	if out.notation == pushed {
		slices.Sort(literals)
	}
	fmt.Fprintf(out, f[out.notation], name, strings.Join(literals, ","))
}

// resolve returns the text and the type of a path. A column that is not known has no ID and the zero type.
func (out *printer) resolve(steps tree.Path) (name string, t *vector.Type) {
	path := steps.Names()
	name, t = strings.Join(path, "."), &vector.Type{}
	if root, ok := out.columns[path[0]]; ok {
		name, t = root.String()+name[len(path[0]):], out.typeAt(&root.Field.Type, path[1:])
	}
	if out.notation == pushed {
		name = steps.String()
	}
	return escape(name), t
}

func (out *printer) typeAt(t *vector.Type, path colpath.Path) *vector.Type {
	for _, name := range path {
		i := out.finders.Among(t.Fields).First(name)
		if i < 0 {
			return &vector.Type{}
		}
		t = &t.Fields[i].Type
	}
	return t
}

// boundsOf returns the two comparisons that a BETWEEN stands for.
func boundsOf(between *filter.Predicate) []*filter.Predicate {
	path, values := rewrite.PathOf(between), between.Values()
	return []*filter.Predicate{rewrite.NewTest(filter.OpGe, path, values[0]), rewrite.NewTest(filter.OpLe, path, values[1])}
}

var (
	simplePattern  = regexp.MustCompile(`(?s)^(%*)((?:[^%_\\]|\\.)+)(%*)$`)
	patternEscapes = strings.NewReplacer(`\%`, `%`, `\_`, `_`, `\\`, `\`)
)

// simplifyLike returns the plainest test that means the same as a pattern, and its literal.
func simplifyLike(pattern string) (form, string) {
	m := simplePattern.FindStringSubmatch(pattern)
	if m == nil {
		return tests[filter.OpLike], pattern
	}
	switch anyStart, literal, anyEnd := m[1] != "", patternEscapes.Replace(m[2]), m[3] != ""; {
	case anyStart && anyEnd:
		return contains, literal
	case anyStart:
		return endsWith, literal
	case anyEnd:
		return startsWith, literal
	default:
		return tests[filter.OpEq], literal
	}
}
