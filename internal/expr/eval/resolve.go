package eval

import (
	"fmt"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/vector"
)

// An Input is a column, or a field of a struct, that a filter looks at.
type Input struct {
	Path  []int // positions among siblings, from the top-level column down
	Field *vector.Field
	// NullsOnly says that the filter needs only the null bitmap, and not the values.
	NullsOnly bool
}

// A resolver finds paths in a schema, and numbers the distinct fields that they lead to.
type resolver struct {
	schema  *vector.Schema
	finders colpath.Finders
	inputs  []Input
	inputOf map[*vector.Field]int
}

func newResolver(schema *vector.Schema) *resolver {
	return &resolver{schema: schema, finders: colpath.Finders{}, inputOf: map[*vector.Field]int{}}
}

// Resolver returns a function, for one goroutine, that finds the field at a test's path.
func Resolver(schema *vector.Schema) func(tree.Path) (Input, error) {
	r := newResolver(schema)
	return func(path tree.Path) (Input, error) {
		i, err := r.resolve(path)
		if err != nil {
			return Input{}, fmt.Errorf("filter: %w", err)
		}
		return r.inputs[i], nil
	}
}

func (r *resolver) resolve(path tree.Path) (input int, err error) {
	var field *vector.Field
	fields, names, positions := r.schema.Fields, path.Names(), make([]int, len(path))
	for depth := range path {
		if field != nil && (field.Type.Kind == vector.KindList || field.Type.Kind == vector.KindMap) {
			return 0, fmt.Errorf("the path %v passes through the %v %v, where a row has any number of values", path, field.Type.Kind, path[:depth])
		}
		if positions[depth], err = r.finders.Among(fields).Find(names, depth); err != nil {
			return 0, err
		}
		field = &fields[positions[depth]]
		fields = field.Type.Fields
	}
	input, known := r.inputOf[field]
	if !known {
		input, r.inputOf[field] = len(r.inputs), len(r.inputs)
		r.inputs = append(r.inputs, Input{Path: positions, Field: field})
	}
	return input, nil
}
