package testfile

import (
	"maps"

	"github.com/parqvec/parqvec/vector"
)

// A Repetition says how often a node occurs in its parent.
type Repetition int32

// The repetitions.
const (
	Required Repetition = iota
	Optional
	Repeated
)

// A Node is an element of a Parquet schema.
type Node struct {
	repetition Repetition
	name       string
	typ        vector.Type // of a group, only the kind counts
	children   []Node
	overrides  Struct
}

// Leaf returns a column of a type that is not nested. Its physical type and
// annotations follow from the type and from the column's options.
func Leaf(repetition Repetition, name string, typ vector.Type) Node {
	return Node{repetition: repetition, name: name, typ: typ}
}

// Group returns a group with no annotation.
func Group(repetition Repetition, name string, children ...Node) Node {
	return group(vector.KindStruct, repetition, name, children)
}

// ListGroup returns a group annotated as LIST, whatever its children are.
func ListGroup(repetition Repetition, name string, children ...Node) Node {
	return group(vector.KindList, repetition, name, children)
}

// MapGroup returns a group annotated as MAP, whatever its children are.
func MapGroup(repetition Repetition, name string, children ...Node) Node {
	return group(vector.KindMap, repetition, name, children)
}

func group(kind vector.Kind, repetition Repetition, name string, children []Node) Node {
	return Node{repetition: repetition, name: name, typ: vector.Type{Kind: kind}, children: children}
}

// With returns the node with these fields of its SchemaElement replaced. For
// instance, Struct{6: int32(2)} marks a group as MAP_KEY_VALUE.
func (n Node) With(fields Struct) Node {
	merged := Struct{}
	maps.Copy(merged, n.overrides)
	maps.Copy(merged, fields)
	n.overrides = merged
	return n
}

func isNested(kind vector.Kind) bool {
	return kind == vector.KindStruct || kind == vector.KindList || kind == vector.KindMap
}

// nodesOf gives lists and maps their standard three levels.
func nodesOf(fields []vector.Field) []Node {
	nodes := make([]Node, len(fields))
	for i, field := range fields {
		node := Leaf(Required, field.Name, field.Type)
		if field.Nullable {
			node.repetition = Optional
		}
		if field.HasID {
			node.overrides = Struct{9: field.ID}
		}
		node.children = nodesOf(field.Type.Fields)
		switch field.Type.Kind {
		case vector.KindList:
			node.children = []Node{Group(Repeated, "list", node.children...)}
		case vector.KindMap:
			node.children = []Node{Group(Repeated, "key_value", node.children...)}
		}
		nodes[i] = node
	}
	return nodes
}
