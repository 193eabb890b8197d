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
	// Parts are the fields within it that the filter needs, or nil for all. Those of a variant are its stored columns.
	Parts []*colpath.Selection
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
	positions, field, err := r.find(path)
	if err != nil {
		return 0, err
	}
	return r.inputAt(positions, field), nil
}

func (r *resolver) find(path tree.Path) (_ []int, field *vector.Field, err error) {
	fields, names, positions := r.schema.Fields, path.Names(), make([]int, len(path))
	for depth := range path {
		if field != nil && (field.Type.Kind == vector.KindList || field.Type.Kind == vector.KindMap) {
			return nil, nil, fmt.Errorf("the path %v passes through the %v %v, where a row has any number of values: use a subscript, or exists", path, field.Type.Kind, path[:depth])
		}
		if field != nil && field.Type.Kind == vector.KindVariant {
			return nil, nil, fmt.Errorf("%v is a variant, and a path into it starts with a colon: %v:%v", path[:depth], path[:depth], path[depth:])
		}
		if positions[depth], err = r.finders.Among(fields).Find(names, depth); err != nil {
			return nil, nil, err
		}
		field = &fields[positions[depth]]
		fields = field.Type.Fields
	}
	return positions, field, nil
}

func (r *resolver) inputAt(positions []int, field *vector.Field) int {
	input, known := r.inputOf[field]
	if !known {
		input, r.inputOf[field] = len(r.inputs), len(r.inputs)
		r.inputs = append(r.inputs, Input{Path: positions, Field: field})
	}
	return input
}
