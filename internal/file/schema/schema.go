// Package schema turns a footer's list of schema elements into a tree of
// logical types, and gives each node the levels that delimit its slots.
//
// Parquet stores only leaves. Each entry of a leaf has a definition level, the
// number of optional or repeated ancestors that are present, and a repetition
// level, the depth of the list that it continues. For example:
//
//	                                 Rep  SlotDef  Def
//	optional group tags (LIST)        0      0      1     the list
//	  repeated group list
//	    optional binary element       1      2      3     its element
//
// An entry opens a slot of a node if its repetition level is at most Rep and
// its definition level at least SlotDef. The slot is null if that is below Def.
package schema

import (
	"cmp"
	"slices"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/pandas"
	"github.com/parqvec/parqvec/internal/file/rebase"
	"github.com/parqvec/parqvec/vector"
)

// A Node is a field together with its place in the file.
type Node struct {
	Field    *vector.Field
	Children []Node // one for each of Field.Type.Fields
	Stored   *Node  // of a variant: the struct that holds it

	Rep, SlotDef, Def uint16

	// A leaf has a position among the column chunks of a row group, and an element.
	Column  int
	Element *format.SchemaElement

	Calendar *rebase.Rule // nil unless a leaf's values may be in the old calendar

	Range *pandas.RangeIndex // of a top-level column that has no leaf, since the footer gives its values
}

// IsLeaf reports whether the node has a column chunk of its own.
func (n *Node) IsLeaf() bool { return n.Element != nil }

// A Schema is a file's columns. It does not change, so goroutines may share it.
type Schema struct {
	Logical *vector.Schema
	Columns []Node  // top-level, one for each of Logical.Fields
	Leaves  []*Node // in the order of the column chunks

	elements []format.SchemaElement
	parents  []int32 // of each element
	leaves   []int32 // the element of each leaf
}

// AddRangeIndexes appends a column for each index whose name is not taken. It must come before s is shared.
func (s *Schema) AddRangeIndexes(indexes []pandas.RangeIndex) {
	if len(indexes) == 0 {
		return
	}
	isTaken := make(map[string]bool, len(indexes))
	for _, index := range indexes {
		isTaken[index.Name] = false
	}
	for i := range s.Logical.Fields {
		if _, isWanted := isTaken[s.Logical.Fields[i].Name]; isWanted {
			isTaken[s.Logical.Fields[i].Name] = true
		}
	}
	for i, index := range indexes {
		if !isTaken[index.Name] {
			isTaken[index.Name] = true
			field := vector.Field{Name: index.Name, Type: vector.Type{Kind: vector.KindInt64}}
			s.Logical.Fields, s.Columns = append(s.Logical.Fields, field), append(s.Columns, Node{Field: &field, Range: &indexes[i]})
		}
	}
}

// LeafPath returns the stored names from the root down to a leaf.
func (s *Schema) LeafPath(column int) []string {
	var path []string
	for i := s.leaves[column]; i > 0; i = s.parents[i] {
		path = append(path, s.elements[i].Name)
	}
	slices.Reverse(path)
	return path
}

// Project returns the columns that the paths name, cut down to the named fields. Nil names all.
func (s *Schema) Project(paths []string) (*vector.Schema, []Node, error) {
	if paths == nil {
		return s.Logical, s.Columns, nil
	}
	selections, err := colpath.Select(s.Logical, paths)
	if err != nil {
		return nil, nil, err
	}
	fields, nodes := project(s.Columns, selections)
	return &vector.Schema{Fields: fields}, nodes, nil
}

// Descend returns the top-level column that holds the field at path, cut down
// to that field. If only its nulls are needed, one leaf under it is enough.
// parts, if not nil, cuts the field down too. Those of a variant are its stored columns.
func (s *Schema) Descend(path []int, parts []*colpath.Selection, nullsOnly bool) *Node {
	var top colpath.Selection
	selection, node := &top, &Node{Children: s.Columns}
	for depth := 0; depth < len(path) || nullsOnly && len(node.Children) > 0; depth++ {
		part := new(colpath.Selection)
		if depth < len(path) {
			part.Index = path[depth]
		}
		selection.Parts = []*colpath.Selection{part}
		selection, node = part, &node.Children[part.Index]
	}
	selection.Parts = parts
	_, nodes := project(s.Columns, top.Parts)
	return &nodes[0]
}

// NodeAt returns the node at some positions, which lead through the stored struct of a variant.
func (s *Schema) NodeAt(path []int) *Node {
	node := &s.Columns[path[0]]
	for _, position := range path[1:] {
		node = &cmp.Or(node.Stored, node).Children[position]
	}
	return node
}

// StoredAt returns the struct that holds the variant at a path.
func (s *Schema) StoredAt(path []int) *vector.Field { return s.NodeAt(path).Stored.Field }

func project(all []Node, selections []*colpath.Selection) ([]vector.Field, []Node) {
	fields, nodes := make([]vector.Field, len(selections)), make([]Node, len(selections))
	for i, selection := range selections {
		nodes[i] = all[selection.Index]
		if nodes[i].Stored != nil && selection.Parts != nil {
			nodes[i] = *nodes[i].Stored
		}
		fields[i] = *nodes[i].Field
		nodes[i].Field = &fields[i]
		if selection.Parts != nil {
			fields[i].Type.Fields, nodes[i].Children = project(nodes[i].Children, selection.Parts)
		}
	}
	return fields, nodes
}
