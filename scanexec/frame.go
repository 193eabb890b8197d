package scanexec

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

// A Frame is a query that has not run yet. Its methods check names and types,
// and return new frames. A frame is immutable, so goroutines may share it.
type Frame struct {
	session *Session
	table   *table

	// A frame is one block of SQL: SELECT outputs FROM inputs WHERE conjuncts OFFSET … LIMIT ….
	inner     *Frame // gives the inputs; nil if the table does
	inputs    []sparktext.Column
	conjuncts []*filter.Predicate // in the names of the inputs
	outputs   []output
	hidden    []output // columns such as _metadata, which can be referred to but are not selected
	choice    *choice  // applies between the filter and the offset; may be nil
	offset    int64
	limit     int64

	schema       *vector.Schema
	partitionIDs []int64 // of the table's partition columns
}

const noLimit = math.MaxInt64

// newFrame gives the table's columns fresh ids, so that two frames of one table can be told apart.
func (s *Session) newFrame(t *table) *Frame {
	fields := t.Schema().Fields
	numVisible := len(fields)
	if files, ok := t.Relation.(fileRelation); ok {
		fields = slices.Concat(fields, files.hiddenColumns())
	}
	inputs := make([]sparktext.Column, len(fields))
	for i := range fields {
		inputs[i] = sparktext.Column{Field: &fields[i], ID: s.newColumnID()}
	}
	all := passedThrough(inputs)
	f := Frame{session: s, table: t, inputs: inputs, hidden: all[numVisible:], limit: noLimit}
	for _, field := range f.PartitionSchema().Fields {
		f.partitionIDs = append(f.partitionIDs, inputs[t.Schema().Index(field.Name)].ID)
	}
	return f.withOutputs(all[:numVisible])
}

func (f Frame) withOutputs(outputs []output) *Frame {
	f.outputs, f.schema = slices.Clip(outputs), schemaOf(outputs)
	return &f
}

// wrapped returns a frame that selects all columns of f, as of a subquery.
func (f *Frame) wrapped() *Frame {
	inputs := columnsOf(f.outputs)
	outer := Frame{session: f.session, table: f.table, inner: f, inputs: inputs, limit: noLimit, partitionIDs: f.partitionIDs}
	return outer.withOutputs(passedThrough(inputs))
}

// coerced applies [dataset.Coerce] to a filter over the given columns of the frame.
func (f *Frame) coerced(where *filter.Predicate, columns []output) *filter.Predicate {
	if len(f.partitionIDs) == 0 {
		return where
	}
	return dataset.Coerce(where, schemaOf(columns), func(i int) bool { return slices.Contains(f.partitionIDs, columns[i].id) })
}

// nameable returns the outputs and the hidden columns that they do not shadow.
func (f *Frame) nameable() []output {
	all := f.outputs
	for _, o := range f.hidden {
		if f.schema.Index(o.field.Name) < 0 {
			all = append(all, o)
		}
	}
	return all
}

// explainMissing adds a hint to the error for an unknown column, if the schema was inferred from only some of the files.
func (f *Frame) explainMissing(err error) error {
	if f.table == nil { // a split picks its columns with such a frame
		return err
	}
	if r, ok := f.table.Relation.(*parquetRelation); ok && r.index.Table().Unchecked && errors.Is(err, colpath.ErrNotFound) {
		return dataset.WithSampleHint(err)
	}
	return err
}

// Schema returns the frame's columns.
func (f *Frame) Schema() *vector.Schema { return f.schema }

// PartitionSchema returns the columns of the frame's table whose values come from the names of directories.
func (f *Frame) PartitionSchema() *vector.Schema {
	if files, ok := f.table.Relation.(fileRelation); ok {
		return &vector.Schema{Fields: slices.Clone(files.partitionColumns())}
	}
	return new(vector.Schema)
}

// Select picks columns as Spark does: "*" is all of them, and "a.b" is a column
// b that holds that field of a, or a list of them if a is a list. A table of
// files also has the hidden struct _metadata.
func (f *Frame) Select(names ...string) (*Frame, error) {
	scope := newScope(f.nameable())
	var outputs []output
	for _, name := range names {
		if name == "*" {
			outputs = append(outputs, f.outputs...)
			continue
		}
		o, isPart, err := scope.resolve(name)
		if err != nil {
			return nil, f.explainMissing(err)
		}
		if isPart {
			o.id = f.session.newColumnID()
		}
		outputs = append(outputs, o)
	}
	return f.withOutputs(outputs), nil
}

// Columns picks columns as reader.Options.Columns does: "a.b" is the column a with only its field b.
func (f *Frame) Columns(names ...string) (*Frame, error) {
	all := f.nameable()
	selections, err := colpath.Select(schemaOf(all), names)
	if err != nil {
		return nil, f.explainMissing(err)
	}
	outputs := make([]output, len(selections))
	for i, selection := range selections {
		outputs[i] = all[selection.Index]
		if selection.Parts != nil {
			outputs[i].field, outputs[i].reshaped = selected(outputs[i].field, selection), true
		}
	}
	return f.withOutputs(outputs), nil
}

// Where keeps the rows for which the predicate is true.
func (f *Frame) Where(where *filter.Predicate) (*Frame, error) {
	all := f.nameable()
	if _, err := eval.Bind(f.coerced(where, all), schemaOf(all)); err != nil {
		return nil, f.explainMissing(err)
	}
	scope, canPushDown := newScope(all), !f.dependsOnRowNumbers()
	renamed := rewrite.MapPaths(where, func(path tree.Path) tree.Path {
		o, _ := scope.find(path.Names()) // binding has found it
		// A test of a reshaped nested column cannot be pushed down, since the input has another shape.
		canPushDown = canPushDown && (!o.reshaped || len(o.field.Type.Fields) == 0)
		return append(tree.FieldPath(o.input.Field.Name), tree.FieldPath(o.path...)...)
	})
	if !canPushDown {
		return f.wrapped().Where(where)
	}
	filtered := *f
	filtered.conjuncts = slices.Concat(f.conjuncts, rewrite.Conjuncts(renamed))
	return &filtered, nil
}

// Limit keeps the first n rows.
func (f *Frame) Limit(n int64) (*Frame, error) {
	if n < 0 {
		return nil, fmt.Errorf("the limit %d is negative", n)
	}
	limited := *f
	limited.limit = min(f.limit, n)
	return &limited, nil
}

// Offset leaves out the first n rows.
func (f *Frame) Offset(n int64) (*Frame, error) {
	if n < 0 {
		return nil, fmt.Errorf("the offset %d is negative", n)
	}
	rest := *f
	rest.offset += min(n, math.MaxInt64-f.offset)
	if f.limit != noLimit {
		rest.limit = max(0, f.limit-n)
	}
	return &rest, nil
}
