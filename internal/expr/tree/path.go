package tree

import (
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/expr/colpath"
)

// A Path leads from a row to the value that a test looks at. Its first step is a top-level column, or a lambda's variable.
type Path []Step

// A Step leads from a value to a part of it.
type Step struct {
	Kind StepKind
	Name string // of a field, or the text of a subscript
	Key  *any   // the literal of a subscript
}

// A StepKind says which part a step takes. A new kind needs a case in [Path.String] and in eval's operands.
type StepKind uint8

// The kinds of step.
const (
	FieldStep     StepKind = iota // a column of a row, or a field of a struct or of a variant's object
	SubscriptStep                 // an element of a list, or the value of a map's key
	VariantStep                   // the value within a variant
	SizeStep                      // the length of a list or a map; always the last step
)

// FieldPath returns the path through the fields with those names.
func FieldPath(names ...string) Path {
	path := make(Path, len(names))
	for i, name := range names {
		path[i] = Step{Kind: FieldStep, Name: name}
	}
	return path
}

// Head returns the leading steps that go through structs. They name a column that has one value in each row.
func (p Path) Head() Path {
	if n := slices.IndexFunc(p, func(s Step) bool { return s.Kind != FieldStep }); n >= 0 {
		return p[:n:n]
	}
	return p
}

// withHead returns the path that starts at another column.
func (p Path) withHead(head Path) Path {
	if slices.Equal(head, p.Head()) {
		return p
	}
	return slices.Concat(head, p[len(p.Head()):])
}

// StartsAt reports whether the path's first name is that variable.
func (p Path) StartsAt(variable string) bool { return colpath.EqualFold(p[0].Name, variable) }

// Names returns the names of the fields on a path that has no other steps.
func (p Path) Names() colpath.Path {
	names := make(colpath.Path, len(p))
	for i, step := range p {
		names[i] = step.Name
	}
	return names
}

// String prints the path as users write it.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch step.Kind {
		case FieldStep:
			if i > 0 && p[i-1].Kind != VariantStep {
				b.WriteByte('.')
			}
			b.WriteString(colpath.Path{step.Name}.String())
		case SubscriptStep:
			b.WriteString("[" + step.Name + "]")
		case VariantStep:
			b.WriteByte(':')
		case SizeStep:
			return "size(" + b.String() + ")"
		}
	}
	return b.String()
}
