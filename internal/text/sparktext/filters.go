package sparktext

import (
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
)

// Filters prints a scan's DataFilters or PartitionFilters: [isnotnull(id#0L), (id#0L > 6000)].
// An AND or a BETWEEN is listed as its parts. A conjunct that a null cannot
// satisfy implies an isnotnull, which comes first unless it is among them already.
func Filters(conjuncts []*filter.Predicate, columns []Column) string {
	return newPrinter(catalyst, columns).list(conjuncts)
}

// PushedFilters is like [Filters], in the notation of data sources: [IsNotNull(id),
// GreaterThan(id,6000)]. Tests that Spark cannot push down are printed as Func and StringLike.
func PushedFilters(conjuncts []*filter.Predicate, columns []Column) string {
	return newPrinter(pushed, columns).list(conjuncts)
}

func (out *printer) list(conjuncts []*filter.Predicate) string {
	conjuncts = appendParts(nil, conjuncts)
	out.WriteByte('[')
	for i, conjunct := range append(impliedNotNulls(conjuncts), conjuncts...) {
		if i > 0 {
			out.WriteString(", ")
		}
		out.predicate(conjunct)
	}
	out.WriteByte(']')
	return out.String()
}

func appendParts(parts, conjuncts []*filter.Predicate) []*filter.Predicate {
	for _, p := range conjuncts {
		switch isValid := p.Err() == nil; {
		case isValid && p.Op() == filter.OpAnd:
			parts = appendParts(parts, p.Children())
		case isValid && p.Op() == filter.OpBetween && !isCompoundTest(p):
			parts = append(parts, boundsOf(p)...)
		default:
			parts = append(parts, p)
		}
	}
	return parts
}

func impliedNotNulls(conjuncts []*filter.Predicate) (implied []*filter.Predicate) {
	var needed []tree.Path
	listed := map[string]bool{}
	for _, p := range conjuncts {
		switch {
		case p.Err() != nil:
		case p.Op() == filter.OpNot && p.Children()[0].Op() == filter.OpIsNull:
			listed[p.Children()[0].Column()] = true
		default:
			needed = append(needed, notNullWhere(p, true)...)
		}
	}
	for _, path := range needed {
		if column := path.String(); !listed[column] {
			listed[column], implied = true, append(implied, filter.Not(rewrite.NewTest(filter.OpIsNull, path)))
		}
	}
	return implied
}

// notNullWhere returns columns that are never null where p has that outcome.
func notNullWhere(p *filter.Predicate, outcome bool) []tree.Path {
	switch p.Op() {
	case filter.OpUnknown:
		return nil
	case filter.OpNot:
		return notNullWhere(p.Children()[0], !outcome)
	case filter.OpAnd, filter.OpOr:
		return notNullInOperands(p, outcome)
	}
	if isCompoundTest(p) {
		return nil
	}
	if onNull, isKnown := outcomeOnNull(p); isKnown && onNull == outcome {
		return nil
	}
	return []tree.Path{rewrite.PathOf(p)}
}

func notNullInOperands(p *filter.Predicate, outcome bool) (columns []tree.Path) {
	allHaveOutcome := (p.Op() == filter.OpAnd) == outcome
	for i, operand := range p.Children() {
		own := notNullWhere(operand, outcome)
		if i == 0 || allHaveOutcome {
			columns = append(columns, own...)
			continue
		}
		isOwn := make(map[string]bool, len(own))
		for _, column := range own {
			isOwn[column.String()] = true
		}
		columns = slices.DeleteFunc(columns, func(column tree.Path) bool { return !isOwn[column.String()] })
	}
	return columns
}

// outcomeOnNull returns the result of a test for a null. For most tests that is unknown.
func outcomeOnNull(test *filter.Predicate) (outcome, isKnown bool) {
	switch test.Op() {
	case filter.OpIsNull:
		return true, true
	case filter.OpEqNullSafe:
		return test.Values()[0] == nil, true
	case filter.OpIn:
		return false, len(test.Values()) == 0
	default:
		return false, false
	}
}
