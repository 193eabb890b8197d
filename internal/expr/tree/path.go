package tree

import "github.com/parqvec/parqvec/internal/expr/colpath"

// A Path leads from a row to the value that a test looks at. Its first step is a top-level column.
type Path []Step

// A Step leads from a value to a part of it.
type Step struct {
	Kind StepKind
	Name string // of a field
}

// A StepKind says which part a step takes. A new kind needs a case in [Path.String] and in eval's resolver.
type StepKind uint8

// FieldStep takes a column of a row, or a field of a struct.
const FieldStep StepKind = iota

// FieldPath returns the path through the fields with those names.
func FieldPath(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i] = Step{Kind: FieldStep, Name: name}
	}
	return path
}

// Names returns the names of the fields on the path.
func (p Path) Names() colpath.Path {
	names := make(colpath.Path, len(p))
	for i, step := range p {
		names[i] = step.Name
	}
	return names
}

// String prints the path as users write it.
func (p Path) String() string { return p.Names().String() }
