package eval

import (
	"fmt"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// A Filter keeps the rows for which a predicate is true. It serves one goroutine at a time.
type Filter struct {
	schema    *vector.Schema
	predicate *Evaluator
	inputs    inputs
	rows      Picker
}

// NewFilter binds where to the schema of the batches to come.
func NewFilter(where *filter.Predicate, schema *vector.Schema) (*Filter, error) {
	p, err := Bind(where, schema)
	if err != nil {
		return nil, err
	}
	return &Filter{schema: schema, predicate: p.NewEvaluator(), inputs: make(inputs, len(p.Inputs))}, nil
}

// Apply returns the rows that pass, which may be none. They are valid until the next call, and
// no longer than batch, which must have the types of the filter's schema.
func (f *Filter) Apply(batch *vector.Batch) (*vector.Batch, error) {
	src := batchdata.Of(batch)
	if len(src.Columns) != len(f.schema.Fields) {
		return nil, fmt.Errorf("a batch of %d columns for a filter over %d", len(src.Columns), len(f.schema.Fields))
	}
	f.rows.mark(src.Rows, 0, src.Rows)
	for i, wanted := range f.predicate.Inputs {
		if err := f.inputs[i].set(column.Descend(src.Columns, wanted.Path), f.rows.mask); err != nil {
			return nil, err
		}
	}
	// A batch does not say whether its dictionaries are those of the last one.
	f.predicate.ForgetDictionaries()
	if err := f.predicate.Select(f.rows.mask, &f.inputs); err != nil {
		return nil, err
	}
	return f.rows.Pick(batch, f.rows.mask)
}

// Passes reports whether one row passes. slotOf returns an input's value in that row, as a column of one slot.
func (p *Program) Passes(slotOf func(Input) *column.Data) (bool, error) {
	row, selected := make(inputs, len(p.Inputs)), []uint64{1}
	for i := range row {
		row[i].data = slotOf(p.Inputs[i])
	}
	err := p.NewEvaluator().Select(selected, &row)
	return selected[0] != 0, err
}

// inputs implements [Columns] for the current batch.
type inputs []input

func (in *inputs) Load(i int, _ []uint64) (*column.Data, []uint64, error) {
	return (*in)[i].data, nil, nil
}

type input struct {
	data  *column.Data
	plain column.Gatherer
}

// set makes d the input. It decodes a dictionary with more entries than rows, which would be slower to test.
func (in *input) set(d *column.Data, all []uint64) error {
	in.data = d
	if !d.Indexed || d.Dictionary.Len <= d.Len {
		return nil
	}
	in.data = &in.plain.Data
	in.plain.Reset()
	return in.plain.Add(d, all)
}
