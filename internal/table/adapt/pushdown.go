package adapt

import (
	"cmp"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/expr/memo"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/vector"
)

// unknown is NULL as a condition, which has no constructor. The text is known to parse.
var unknown, _ = filter.Parse("NULL")

// splitFilter gives the reader each conjunct that it can answer exactly, and keeps the others for the adapter.
func (p *Plan) splitFilter(where *filter.Predicate) error {
	var pushed, residual []*filter.Predicate
	resolve := eval.Resolver(p.schema)
	for _, conjunct := range rewrite.Conjuncts(where) {
		translated, err := p.translate(conjunct, resolve)
		switch {
		case err != nil:
			return err
		case translated == nil:
			residual = append(residual, conjunct)
		default:
			pushed = append(pushed, rewrite.Conjuncts(translated)...)
		}
	}
	if len(pushed) > 0 {
		p.pushed = rewrite.Simplify(filter.And(pushed...))
	}
	if len(residual) > 0 {
		p.residual = filter.And(residual...)
	}
	return nil
}

// translate returns a predicate over the file that means what where does over the output, or nil if there is none.
func (p *Plan) translate(where *filter.Predicate, resolve func(string) (eval.Input, error)) (*filter.Predicate, error) {
	failure := where.Err()
	untranslated := map[*filter.Predicate]bool{}
	where = rewrite.MapTests(where, func(test *filter.Predicate) *filter.Predicate {
		var translated *filter.Predicate
		input, err := resolve(test.Column())
		if err == nil {
			translated, err = p.translateTest(test, input)
		}
		if failure = cmp.Or(failure, err); translated == nil {
			untranslated[test] = true
			return test
		}
		return translated
	})
	if failure != nil {
		return nil, failure
	}
	// A constant may decide the matter without the tests that have no translation.
	where = rewrite.Simplify(where)
	for part := range where.Walk() {
		if untranslated[part] {
			return nil, nil
		}
	}
	return where, nil
}

func (p *Plan) translateTest(test *filter.Predicate, input eval.Input) (*filter.Predicate, error) {
	n, below := &p.nodes[input.Path[0]], input.Path[1:]
	for len(below) > 0 && n.origin != fromConstant {
		n, below = &n.children[below[0]], below[1:]
	}
	switch {
	case n.origin == fromConstant:
		return fold(test, input.Field, column.Descend([]*column.Data{n.value}, append([]int{0}, below...)))
	case n.origin == fromFile && n.keepsMeaning(test):
		return rewrite.WithColumn(test, n.path.String()), nil
	default:
		return nil, nil
	}
}

// fold returns TRUE, FALSE or NULL: what the test makes of the one slot of value.
func fold(test *filter.Predicate, field *vector.Field, value *column.Data) (*filter.Predicate, error) {
	row := batchdata.View(&vector.Schema{Fields: []vector.Field{*field}}, &column.Batch{Rows: 1, Columns: []*column.Data{value}})
	test = rewrite.WithColumn(test, colpath.Path{field.Name}.String())
	for _, c := range []struct{ question, answer *filter.Predicate }{{test, filter.And()}, {filter.Not(test), filter.Or()}} {
		f, err := eval.NewFilter(c.question, row.Schema())
		if err != nil {
			return nil, err
		}
		passed, err := f.Apply(row)
		if err != nil {
			return nil, err
		}
		if passed.NumRows() > 0 {
			return c.answer, nil
		}
	}
	return unknown, nil
}

// keepsMeaning reports whether the test gives the same answers on stored values as on converted ones.
func (n *node) keepsMeaning(test *filter.Predicate) bool {
	from, to := &n.stored.Type, &n.field.Type
	switch op := test.Op(); {
	case op == filter.OpIsNull:
		return true
	case op == filter.OpFunc:
		return n.isAsStored()
	case op == filter.OpLike:
		return isBytes(from)
	case (from.Kind == vector.KindDecimal) != (to.Kind == vector.KindDecimal) && hasFloat(test):
		return false // a float is its exact value to an integer, but its shortest text to a decimal
	default:
		return !n.conversion.changesValues
	}
}

func hasFloat(test *filter.Predicate) bool {
	type anyFloat struct{}
	return memo.Get(memo.Of(test), anyFloat{}, func() bool { return slices.ContainsFunc(test.Values(), isFloatLiteral) })
}

func isFloatLiteral(literal any) bool {
	switch literal.(type) {
	case float32, float64, filter.Double:
		return true
	default:
		return false
	}
}

// isAsStored reports whether the wanted field is the file's, whole and unchanged.
func (n *node) isAsStored() bool {
	if n.origin != fromFile || !sameType(&n.stored.Type, &n.field.Type) {
		return false
	}
	for i := range n.children {
		// Field ids can match fields crosswise.
		if child := &n.children[i]; child.stored != &n.stored.Type.Fields[i] || !child.isAsStored() {
			return false
		}
	}
	return true
}
