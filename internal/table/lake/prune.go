package lake

import (
	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// A Range is what a log knows of one column in some rows. The zero value knows nothing.
type Range struct {
	// Min and Max are in the form of vector.Vector.Value, or nil. They leave NaN out.
	Min, Max any
	// MaxIsPrefix says that a maximum may have been cut short and not rounded up.
	MaxIsPrefix            bool
	NoNull, NoNaN, AllNull bool
}

// Exactly returns the range of a column that has one value, which may be nil for null.
func Exactly(value any) Range {
	return Range{Min: value, Max: value, NoNull: value != nil, AllNull: value == nil}
}

// A Pruner tests a filter against ranges, by the same compiled tests as rows. It serves one goroutine.
type Pruner struct {
	program  *eval.Program
	min, max []*vector.Builder // for each input
}

// NewPruner takes a filter over the columns of schema, and perhaps hidden ones. Nil rules nothing out.
func NewPruner(where *filter.Predicate, schema *vector.Schema) (*Pruner, error) {
	if where == nil {
		where = filter.And()
	}
	resolve := eval.Resolver(schema)
	isKnown := func(path tree.Path) bool {
		input, err := resolve(path)
		return err == nil && len(input.Field.Type.Fields) == 0 && input.Field.Type.Kind != vector.KindVariant
	}
	program, err := eval.Bind(rewrite.Relax(where, isKnown), schema)
	if err != nil {
		return nil, err
	}
	p := &Pruner{program: program}
	for _, input := range program.Inputs {
		for _, bounds := range []*[]*vector.Builder{&p.min, &p.max} {
			b, err := vector.NewBuilder(&vector.Schema{Fields: []vector.Field{*input.Field}})
			if err != nil {
				return nil, err
			}
			*bounds = append(*bounds, b)
		}
	}
	return p, nil
}

// Inputs returns the columns whose ranges the pruner wants. None is nested.
func (p *Pruner) Inputs() []eval.Input { return p.program.Inputs }

// WantsNulls reports whether a test passes on null, so that it matters whether there is one.
func (p *Pruner) WantsNulls() bool {
	for _, t := range p.program.Tests {
		if t.MatchesNull {
			return true
		}
	}
	return false
}

// MayMatch reports whether a row can pass, given a range for each input.
func (p *Pruner) MayMatch(ranges []Range) bool {
	return p.Possible(func(t *eval.Test) bool { return p.Allows(t, &ranges[t.Input]) })
}

// Possible reports whether a row can pass, given a function that says so for each test that can be judged by ranges.
func (p *Pruner) Possible(possible func(*eval.Test) bool) bool {
	return p.program.Possible(func(t *eval.Test) bool { return !t.CanPrune() || possible(t) })
}

// Allows reports whether a test can pass within a range of its input.
func (p *Pruner) Allows(t *eval.Test, r *Range) bool {
	switch {
	case t.MatchesNull && !r.NoNull:
		return true
	case r.AllNull:
		return false
	case t.MatchesNaN() && !r.NoNaN:
		return true
	}
	overlaps, _ := t.Overlaps(p.bounds(t.Input, r), 0)
	return overlaps
}

func (p *Pruner) bounds(input int, r *Range) eval.Bounds {
	least, most := p.min[input], p.max[input]
	least.Reset()
	most.Reset()
	if r.Min == nil || r.Max == nil || least.Append(r.Min) != nil || most.Append(r.Max) != nil {
		return eval.Bounds{}
	}
	return eval.Bounds{Min: batchdata.Of(least.Batch()).Columns[0], Max: batchdata.Of(most.Batch()).Columns[0], MaxIsPrefix: r.MaxIsPrefix}
}
