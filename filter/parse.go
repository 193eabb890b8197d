package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/errs"
)

var errTooDeep = errs.Limit("the filter nests deeper than the limit of %d", maxDepth)

// Parse reads a predicate in SQL's syntax, with keywords in any case:
//
//	predicate  = predicate OR predicate | predicate AND predicate | NOT predicate
//	           | "(" predicate ")" | TRUE | FALSE | NULL | test
//	test       = operand                                   a boolean
//	           | operand comparison (value | operand) | value comparison operand
//	           | operand [NOT] BETWEEN (value | operand) AND (value | operand)
//	           | operand [NOT] IN "(" value "," … ")"
//	           | operand [NOT] (LIKE | ILIKE | RLIKE) value
//	           | operand IS [NOT] NULL
//	           | (array_contains | map_contains_key) "(" path "," (value | operand) ")"
//	           | (exists | forall) "(" path "," name "->" predicate ")"
//	operand    = path | size "(" path ")"
//	path       = name | path "." name | path "[" value "]" | path ":" [name]
//	comparison = "=" | "==" | "!=" | "<>" | "<" | "<=" | ">" | ">=" | "<=>"
//	value      = 12 | -1.5e3 | 'it''s' | TRUE | FALSE | NULL | X'00ff' | "?"
//	           | DATE '2024-01-31' | TIMESTAMP '2024-01-31 12:30:05.25' | TIME '12:30:05'
//	           | DURATION 'PT90S' | DOUBLE 'NaN' | FLOAT '0.1' | APPROX '1e30'
//
// A name that is a keyword, or not a plain word, goes in backquotes. In a string
// a backslash is an ordinary character. Each ? takes the next of params, which
// is how text from outside should get into a filter. In an IN list it may be a slice.
//
// Comments, a leading WHERE and a final semicolon are ignored.
//
// A mistake in the text is a [*SyntaxError].
func Parse(text string, params ...any) (*Predicate, error) {
	p := parser{lexer: lexer{source: text, rest: text}, params: params}
	p.advance()
	p.skipWhere()
	predicate := p.or()
	ending := "AND, OR or the end"
	for p.accept(";") {
		ending = "the end after ;"
	}
	if p.kind != endToken {
		p.expected(ending)
	}
	if p.err != nil {
		return nil, p.err
	}
	if p.numParams != len(params) {
		return nil, fmt.Errorf("filter: wrong number of parameters: the text has %d, but %d were given", p.numParams, len(params))
	}
	if err := predicate.Err(); err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	return predicate, nil
}

type parser struct {
	lexer
	params    []any
	numParams int
	depth     int
}

// skipWhere moves past a leading WHERE, unless what follows makes it the name of a column.
func (p *parser) skipWhere() {
	rest := *p
	if !rest.acceptWord("WHERE") {
		return
	}
	next := rest
	next.accept("NOT")
	isPattern := (next.acceptWord("ILIKE") || next.acceptWord("RLIKE")) && (next.kind == literalToken || next.text == "?" || next.text == "NULL")
	startsCondition := next.kind == columnToken || next.kind == literalToken ||
		next.kind == symbolToken && slices.Contains([]string{"(", "NOT", "TRUE", "FALSE", "NULL", "?"}, next.text)
	if startsCondition && !isPattern {
		*p = rest
	}
}

func (p *parser) accept(symbol string) bool {
	found := p.kind == symbolToken && p.text == symbol
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.expected(symbol)
	}
}

func (p *parser) expected(what string) {
	if p.kind == endToken {
		p.fail(len(p.source), fmt.Errorf("expected %s, but the text ends", what))
	} else {
		p.fail(p.start, fmt.Errorf("expected %s, not %.40q%s", what, p.source[p.start:p.end], p.hint()))
	}
}

func (p *parser) or() *Predicate  { return p.list(OpOr, "OR", p.and) }
func (p *parser) and() *Predicate { return p.list(OpAnd, "AND", p.unary) }

func (p *parser) list(op Op, keyword string, operand func() *Predicate) *Predicate {
	operands := []*Predicate{operand()}
	for p.accept(keyword) {
		operands = append(operands, operand())
	}
	return connect(op, operands)
}

func (p *parser) unary() *Predicate {
	// A printed NOT takes two levels: the word and its brackets.
	p.depth++
	if p.depth > 2*maxDepth+1 {
		p.fail(p.start, errTooDeep)
	}
	defer func() { p.depth-- }()
	switch {
	case p.accept("NOT"):
		return Not(p.unary())
	case p.accept("("):
		defer p.expect(")")
		return p.or()
	case p.kind == columnToken:
		return p.test()
	default:
		return p.valueFirst()
	}
}

var (
	comparisons = map[string]Op{"=": OpEq, "==": OpEq, "!=": OpNe, "<>": OpNe, "<": OpLt, "<=": OpLe, ">": OpGt, ">=": OpGe, "<=>": OpEqNullSafe}
	mirrored    = map[Op]Op{OpEq: OpEq, OpNe: OpNe, OpLt: OpGt, OpLe: OpGe, OpGt: OpLt, OpGe: OpLe, OpEqNullSafe: OpEqNullSafe}
)

func (p *parser) comparison() (Op, bool) {
	op, ok := comparisons[p.text]
	return op, ok && p.accept(p.text)
}

func (p *parser) column() string {
	name := p.text
	if p.kind != columnToken {
		p.expected("a column")
	}
	p.advance()
	return name
}

// acceptWord is accept for a keyword that is not reserved.
func (p *parser) acceptWord(word string) bool {
	found := p.kind == columnToken && strings.EqualFold(p.text, word)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) test() *Predicate {
	if op := Op(p.function()); isContains(op) || op == OpExists || op == OpForAll {
		return p.call(op)
	}
	o := p.operand()
	if op, ok := p.comparison(); ok {
		return o.test(op, p.valueOrOperand())
	}
	is := p.accept("IS")
	negated := p.accept("NOT")
	var t *Predicate
	switch {
	case is:
		p.expect("NULL")
		t = o.IsNull()
	case p.accept("BETWEEN"):
		low := p.valueOrOperand()
		p.expect("AND")
		t = o.Between(low, p.valueOrOperand())
	case p.accept("IN"):
		t = o.In(p.literals()...)
	case p.accept("LIKE"):
		t = o.test(OpLike, p.literal("a pattern"))
	case p.acceptWord("ILIKE"):
		t = o.test(OpILike, p.literal("a pattern"))
	case p.acceptWord("RLIKE"):
		t = o.test(OpRLike, p.literal("a regular expression"))
	case negated:
		p.expected("BETWEEN, IN or LIKE")
	default:
		t = o.Eq(true)
	}
	if negated {
		return Not(t)
	}
	return t
}

// valueFirst reads a comparison that has its column on the right, or a constant.
func (p *parser) valueFirst() *Predicate {
	value := p.literal("a condition")
	if op, ok := p.comparison(); ok {
		return p.operand().test(mirrored[op], value)
	}
	switch value.(type) {
	case nil:
		return connect(OpUnknown, nil)
	case bool:
		if value == true {
			return And()
		}
		return Or()
	default:
		p.expected("a comparison")
		return nil
	}
}

func (p *parser) literals() (values []any) {
	p.expect("(")
	if p.accept(")") {
		return nil
	}
	for more := true; more; more = p.accept(",") {
		values = append(values, p.literal("a value"))
	}
	p.expect(")")
	return values
}

func (p *parser) literal(what string) any {
	switch value := p.value; {
	case p.kind == literalToken:
		p.advance()
		return value
	case p.accept("TRUE"):
		return true
	case p.accept("FALSE"):
		return false
	case p.accept("NULL"):
	case p.accept("?"):
		p.numParams++
		if p.numParams <= len(p.params) {
			return p.params[p.numParams-1]
		}
	case p.kind == columnToken:
		p.expected(what + " (a string needs 'single quotes')")
	default:
		p.expected(what)
	}
	return nil
}
