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
	case p.Op() == OpExists || p.Op() == OpForAll:
		variable, body := p.Lambda()
		b.WriteString(string(p.Op()) + "(" + p.columnText() + ", " + variable + " -> ")
		body.print(b)
		b.WriteString(")")
	case p.Op() != OpNot:
		p.printTest(b, "")
	case slices.Contains([]Op{OpIsNull, OpIn, OpBetween, OpLike, OpILike, OpRLike}, p.Children()[0].Op()):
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
			b.WriteString(" " + p.Op().keyword() + " ")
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
	if other := p.node().Other(); other != nil {
		texts = append(texts, Operand{path: other}.String())
	}
	if isContains(p.Op()) {
		b.WriteString(string(p.Op()) + "(" + p.columnText() + ", " + texts[0] + ")")
		return
	}
	b.WriteString(p.columnText() + " ")
	switch p.Op() {
	case OpIsNull:
		b.WriteString("IS " + not + "NULL")
	case OpIn:
		b.WriteString(not + "IN (" + strings.Join(texts, ", ") + ")")
	default:
		b.WriteString(not + p.Op().keyword() + " " + strings.Join(texts, " AND "))
	}
}

func (p *Predicate) columnText() string { return Operand{path: p.node().Operand()}.String() }
