package rewrite

import "github.com/parqvec/parqvec/filter"

// MergeEqualities turns a = 1 OR a = 2 into a IN (1, 2), and a != 1 AND a != 2 into its negation.
// Binding merges such chains by itself; this is for rewrites that turn each test into a function call.
func MergeEqualities(p *filter.Predicate) *filter.Predicate {
	if p == nil || p.Err() != nil || len(p.Children()) == 0 {
		return p
	}
	mergeable := map[filter.Op]filter.Op{filter.OpOr: filter.OpEq, filter.OpAnd: filter.OpNe}[p.Op()]
	var children []*filter.Predicate
	values, first := map[string][]any{}, map[string]int{}
	for _, child := range operands(p) {
		if child.Op() != mergeable || IsCompound(child) {
			children = append(children, MergeEqualities(child))
			continue
		}
		column := child.Column()
		if values[column] == nil {
			first[column], children = len(children), append(children, child)
		}
		values[column] = append(values[column], child.Values()[0])
	}
	for column, list := range values {
		if len(list) == 1 {
			continue
		}
		merged := NewTest(filter.OpIn, PathOf(children[first[column]]), list...)
		if mergeable == filter.OpNe {
			merged = Not(merged)
		}
		children[first[column]] = merged
	}
	return withChildren(p, children)
}

// operands flattens a chain of AND or of OR that was built up a term at a time.
func operands(p *filter.Predicate) (flat []*filter.Predicate) {
	for _, child := range p.Children() {
		if child.Op() == p.Op() && p.Op() != filter.OpNot {
			flat = append(flat, operands(child)...)
		} else {
			flat = append(flat, child)
		}
	}
	return flat
}
