package eval

import (
	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/memo"
	"github.com/parqvec/parqvec/vector"
)

// A listUse is all that a compiled list depends on, beside its values.
type listUse struct {
	columnType string
	negated    bool
}

type compiledList struct {
	test *Test
	err  error
}

// bindLongList is bindTest for a list that is compiled once for each type of column.
// Every binding gets a copy of that test, with scratch space of its own.
func bindLongList(p *filter.Predicate, negated bool, t Test) (*node, error) {
	columnType := t.domain.field.Type
	list := memo.Get(memo.Of(p), listUse{columnType.String(), negated}, func() compiledList {
		// The list may outlive the schema, so it refers to no part of that.
		n, err := bindTest(p, negated, Test{domain: domainOf(&vector.Field{Type: columnType})})
		if err != nil {
			return compiledList{err: err}
		}
		n.test.compile()
		return compiledList{test: n.test}
	})
	if list.err != nil {
		return nil, list.err
	}
	own := *list.test
	own.Input = t.Input
	return &node{test: &own}, nil
}
