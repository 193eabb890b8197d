package eval

import (
	"slices"

	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// A usage records which parts of a nested field a filter looks at, so that only their leaves are decoded.
type usage struct {
	field *vector.Field
	index int      // among its siblings
	parts []*usage // in the order of their indexes
}

// part marks a child as used.
func (u *usage) part(index int) *usage {
	at, found := slices.BinarySearchFunc(u.parts, index, func(part *usage, index int) int { return part.index - index })
	if !found {
		u.parts = slices.Insert(u.parts, at, &usage{field: &u.field.Type.Fields[index], index: index})
	}
	return u.parts[at]
}

// selection returns the parts to decode, or nil for all. Nulls and lengths alone need one leaf.
func (u *usage) selection() (parts []*colpath.Selection) {
	if len(u.field.Type.Fields) == 0 {
		return nil
	}
	if len(u.parts) == 0 {
		u.part(0)
	}
	for _, part := range u.parts {
		parts = append(parts, &colpath.Selection{Index: part.index, Parts: part.selection()})
	}
	return parts
}

// child returns a used part of d, which holds either the whole field or its selection.
func (u *usage) child(d *column.Data, part *usage) *column.Data {
	if len(d.Children) == len(u.field.Type.Fields) {
		return d.Children[part.index]
	}
	return d.Children[slices.Index(u.parts, part)]
}
