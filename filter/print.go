package filter

import (
	"slices"
	"strings"
)

// String returns text that [Parse] reads back with the same meaning. The
// exceptions are a [Func] and a predicate with an error, which Parse refuses.
func (p *Predicate) String() string {
	var b strings.Builder
	p.print(&b)
	return b.String()
}

func (p *Predicate) print(b *strings.Builder) {
	switch {
	case p.Err() != nil:
		b.WriteString("<" + p.Err().Error() + ">")
	case p.op == OpUnknown:
		b.WriteString("NULL")
	case p.op == OpFunc:
		b.WriteString("<func>(" + p.columnText() + ")")
	case p.op == OpAnd || p.op == OpOr:
		p.printList(b)
	case p.op != OpNot:
		p.printTest(b, "")
	case slices.Contains([]Op{OpIsNull, OpIn, OpBetween, OpLike}, p.children[0].op):
		p.children[0].printTest(b, "NOT ")
	default:
		b.WriteString("NOT (")
		p.children[0].print(b)
		b.WriteString(")")
	}
}

func (p *Predicate) printList(b *strings.Builder) {
	if len(p.children) == 0 {
		b.WriteString(literalText(p.op == OpAnd))
	}
	for i, child := range p.children {
		if i > 0 {
			b.WriteString(" " + strings.ToUpper(string(p.op)) + " ")
		}
		if len(child.children) < 2 {
			child.print(b)
			continue
		}
		b.WriteString("(")
		child.print(b)
		b.WriteString(")")
	}
}

func (p *Predicate) printTest(b *strings.Builder, not string) {
	texts := make([]string, len(p.values))
	for i, value := range p.values {
		texts[i] = literalText(value)
	}
	b.WriteString(p.columnText() + " ")
	switch p.op {
	case OpIsNull:
		b.WriteString("IS " + not + "NULL")
	case OpIn:
		b.WriteString(not + "IN (" + strings.Join(texts, ", ") + ")")
	default:
		b.WriteString(not + strings.ToUpper(string(p.op)) + " " + strings.Join(texts, " AND "))
	}
}

func (p *Predicate) columnText() string {
	text := p.column.String()
	if first := p.column[0]; isReserved(first) {
		return "`" + first + "`" + text[len(first):]
	}
	return text
}
