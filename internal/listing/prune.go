package listing

import (
	"context"
	"fmt"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/batchdata"
	"github.com/parqvec/parqvec/internal/column"
	"github.com/parqvec/parqvec/internal/predicate"
	"github.com/parqvec/parqvec/vector"
)

// A pruner rules out directories by the partition values in their paths. It serves one goroutine.
type pruner struct {
	x *Index
	// byDepth[n] can be true if the filter can, given the first n columns. The last is the filter itself.
	byDepth []*predicate.Predicate
	row     *vector.Builder
}

func (x *Index) newPruner(keep *filter.Predicate) (*pruner, error) {
	if keep == nil {
		keep = filter.And()
	}
	exact, err := predicate.Bind(keep, &x.schema)
	if err != nil {
		return nil, err
	}
	p := &pruner{x: x}
	for numKnown := range x.schema.Fields {
		relaxed, err := predicate.Bind(x.relax(keep, numKnown, false), &x.schema)
		if err != nil {
			return nil, err
		}
		p.byDepth = append(p.byDepth, relaxed)
	}
	p.byDepth = append(p.byDepth, exact)
	p.row, err = vector.NewBuilder(&x.schema)
	return p, err
}

// relax gives each test of a column past the first numKnown the answer that helps p to pass.
func (x *Index) relax(p *filter.Predicate, numKnown int, negated bool) *filter.Predicate {
	switch p.Op() {
	case filter.OpUnknown:
		return p
	case filter.OpNot:
		return filter.Not(x.relax(p.Children()[0], numKnown, !negated))
	case filter.OpAnd, filter.OpOr:
		var children []*filter.Predicate
		for _, child := range p.Children() {
			children = append(children, x.relax(child, numKnown, negated))
		}
		if p.Op() == filter.OpAnd {
			return filter.And(children...)
		}
		return filter.Or(children...)
	}
	// Binding a test is how to learn which column its name means.
	bound, err := predicate.Bind(filter.IsNull(p.Column()), &x.schema)
	switch {
	case err != nil || bound.Inputs[0].Path[0] < numKnown:
		return p
	case negated:
		return filter.Or()
	}
	return filter.And()
}

// admits reports whether files at or below d can pass.
func (p *pruner) admits(ctx context.Context, d *directory) (bool, error) {
	var known []pair
	if p.x.inPlace(d) {
		known = d.pairs
	}
	fields := p.x.schema.Fields
	values := make([]any, len(fields))
	for i, pair := range known {
		if pair.isMalformed() {
			return true, nil // entering it tells whether that matters
		}
		var invalid error
		if values[i], invalid = ParseValue(pair.value, &fields[i].Type); invalid != nil {
			// The types owe nothing to a directory without data.
			if found, err := p.x.firstPartition(ctx, d); found == nil {
				return false, err
			}
			return false, fmt.Errorf("%s: column %q: %w", d.path, fields[i].Name, invalid)
		}
	}
	p.row.Reset()
	if err := p.row.Append(values...); err != nil {
		return false, fmt.Errorf("%s: %w", d.path, err)
	}
	test, alive := p.byDepth[len(known)], []uint64{1}
	err := test.Select(alive, rowColumns{test.Inputs, batchdata.Of(p.row.Batch())})
	return alive[0] != 0, err
}

type rowColumns struct {
	inputs []predicate.Input
	batch  *column.Batch
}

func (r rowColumns) Load(input int, _ []uint64) (*column.Data, []uint64, error) {
	return r.batch.Columns[r.inputs[input].Path[0]], nil, nil
}
