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
	case p.Op() == OpUnknown:
		b.WriteString("NULL")
	case p.Op() == OpFunc:
		b.WriteString("<func>(" + p.columnText() + ")")
	case p.Op() == OpAnd || p.Op() == OpOr:
		p.printList(b)
	case p.Op() != OpNot:
		p.printTest(b, "")
	case slices.Contains([]Op{OpIsNull, OpIn, OpBetween, OpLike}, p.Children()[0].Op()):
		p.Children()[0].printTest(b, "NOT ")
	default:
		b.WriteString("NOT (")
		p.Children()[0].print(b)
		b.WriteString(")")
	}
}

func (p *Predicate) printList(b *strings.Builder) {
	if len(p.node().Children()) == 0 {
		b.WriteString(literalText(p.Op() == OpAnd))
	}
	for i, child := range p.Children() {
		if i > 0 {
			b.WriteString(" " + strings.ToUpper(string(p.Op())) + " ")
		}
		if len(child.node().Children()) < 2 {
			child.print(b)
			continue
		}
		b.WriteString("(")
		child.print(b)
		b.WriteString(")")
	}
}

func (p *Predicate) printTest(b *strings.Builder, not string) {
	texts := make([]string, len(p.node().Values()))
	for i, value := range p.node().Values() {
		texts[i] = literalText(value)
	}
	b.WriteString(p.columnText() + " ")
	switch p.Op() {
	case OpIsNull:
		b.WriteString("IS " + not + "NULL")
	case OpIn:
		b.WriteString(not + "IN (" + strings.Join(texts, ", ") + ")")
	default:
		b.WriteString(not + strings.ToUpper(string(p.Op())) + " " + strings.Join(texts, " AND "))
	}
}

func (p *Predicate) columnText() string {
	text := p.Column()
	if first := p.node().Path()[0].Name; isReserved(first) {
		return "`" + first + "`" + text[len(first):]
	}
	return text
}
