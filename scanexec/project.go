package scanexec

import (
	"strings"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/vector"
)

func newProject(child *Operator, schema *vector.Schema, outputs []output, inputs []sparktext.Column) *Operator {
	op := newStepOperator(child, "Project", describeOutputs(outputs), func() (step, error) {
		return projecting(schema, outputs, inputs), nil
	})
	op.Schema = schema
	return op
}

func describeOutputs(outputs []output) string {
	columns := columnsOf(outputs)
	for i, o := range outputs {
		if len(o.path) > 0 {
			named := o.field
			named.Name = o.input.String() + "." + strings.Join(o.path, ".") + " AS " + named.Name
			columns[i].Field = &named
		}
	}
	return sparktext.Columns(columns, ", ")
}

// projecting returns the step that makes the outputs from the inputs. It copies no value.
func projecting(schema *vector.Schema, outputs []output, inputs []sparktext.Column) step {
	positions := make(map[int64]int, len(inputs))
	for i, input := range inputs {
		positions[input.ID] = i
	}
	sources, shapers := make([]int, len(outputs)), make([]shaper, len(outputs))
	finders := colpath.Finders{}
	for i, o := range outputs {
		sources[i] = positions[o.input.ID]
		shapers[i] = newShaper(finders, &inputs[sources[i]].Field.Type, o.path, &o.field.Type)
	}
	data := &column.Batch{Columns: make([]*column.Data, len(outputs))}
	projected := batchdata.View(schema, data)
	return func(batch *vector.Batch) (*vector.Batch, error) {
		input := batchdata.Of(batch)
		data.Rows = input.Rows
		for i, shape := range shapers {
			data.Columns[i] = shape(input.Columns[sources[i]])
		}
		return projected, nil
	}
}

// A shaper returns a view of a column with fewer fields, or of one of its fields.
type shaper func(*column.Data) *column.Data

// newShaper follows path down from the type `from`, and keeps the fields that the type `to` has.
func newShaper(finders colpath.Finders, from *vector.Type, path colpath.Path, to *vector.Type) shaper {
	position := func(name string) int { return finders.Among(from.Fields).First(name) }
	switch {
	case len(from.Fields) == 0:
		return func(d *column.Data) *column.Data { return d }
	case len(path) > 0 && from.Kind == vector.KindStruct:
		// The parent's null bitmap is not needed: a field is already null wherever its struct is.
		i := position(path[0])
		shape := newShaper(finders, &from.Fields[i].Type, path[1:], to)
		return func(d *column.Data) *column.Data { return shape(d.Children[i]) }
	}
	sources, shapers := make([]int, len(to.Fields)), make([]shaper, len(to.Fields))
	for i := range to.Fields {
		sources[i] = i
		if from.Kind == vector.KindStruct && from.Fields[i].Name != to.Fields[i].Name {
			sources[i] = position(to.Fields[i].Name)
		}
		shapers[i] = newShaper(finders, &from.Fields[sources[i]].Type, path, &to.Fields[i].Type)
	}
	view, children := new(column.Data), make([]*column.Data, len(shapers))
	return func(d *column.Data) *column.Data {
		for i, shape := range shapers {
			children[i] = shape(d.Children[sources[i]])
		}
		*view = *d
		view.Children = children
		return view
	}
}
