package filter

import (
	"fmt"
	"strings"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/sqltext"
)

// parseOperand reads text that is one operand.
func parseOperand(text string) Operand {
	p := parser{lexer: lexer{source: text, rest: text}}
	p.advance()
	o := p.operand()
	if p.kind != endToken || p.numParams > 0 {
		p.expected("the end of an operand")
	}
	if p.err != nil {
		return Operand{err: p.err}
	}
	return o
}

// function returns the current token in lower case if it is a name that a bracket follows, and otherwise "".
func (p *parser) function() string {
	if p.kind != columnToken || !strings.HasPrefix(sqltext.SkipSpace(p.rest), "(") {
		return ""
	}
	return strings.ToLower(p.text)
}

func (p *parser) operand() Operand {
	if p.function() != "size" {
		return p.path()
	}
	p.advance()
	p.expect("(")
	defer p.expect(")")
	return p.path().Size()
}

// path reads a column and the steps into it.
func (p *parser) path() Operand {
	if name := p.function(); name != "" {
		p.fail(p.start, fmt.Errorf("%.40s is no function that can stand here: there are size, array_contains, map_contains_key, exists and forall", name))
	}
	o := Col(p.column())
	for {
		switch {
		case p.accept("["):
			o = o.At(p.literal("an index or a key"))
			p.expect("]")
		case p.kind == variantToken:
			o = p.fields(o.Variant())
		case p.kind == fieldsToken:
			o = p.fields(o)
		default:
			return o
		}
	}
}

func (p *parser) fields(o Operand) Operand {
	names, _ := colpath.Parse(p.text) // the lexer has checked it, and after a colon it may be empty
	for _, name := range names {
		o = o.Field(name)
	}
	p.advance()
	return o
}

// call reads a function that gives a truth value.
func (p *parser) call(op Op) *Predicate {
	p.advance()
	p.expect("(")
	defer p.expect(")")
	o := p.operand()
	p.expect(",")
	if isContains(op) {
		return o.test(op, p.valueOrOperand())
	}
	inBrackets := p.accept("(") // as in (x) -> x > 0, which Spark also takes
	if p.kind != columnToken {
		p.expected("a lambda, such as x -> x > 0")
	}
	variable := p.column()
	if inBrackets {
		p.expect(")")
	}
	p.expect("->")
	return o.quantify(op, variable, p.or())
}

func (p *parser) valueOrOperand() any {
	if p.kind == columnToken {
		return p.operand()
	}
	return p.literal("a value")
}
