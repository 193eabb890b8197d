package schema

import (
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/file/arrowmeta"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/rebase"
	"github.com/parqvec/parqvec/vector"
)

// Options change how stored types are read.
type Options struct {
	BinaryAsString   bool
	UnmarkedVariants bool
	Calendar         rebase.Choice
	KeyValues        []format.KeyValue // of the footer, which may hold a CRS or an Arrow schema
	Limits           limit.Limits      // SchemaDepth bounds all recursion over the schema
}

// A stored is an element of the footer with its children.
type stored struct {
	*format.SchemaElement
	children []stored
}

// levels are those of a Node that is being built.
type levels struct{ rep, slotDef, def uint16 }

func (l levels) repeated() levels { return levels{l.rep + 1, l.def + 1, l.def + 1} }

type builder struct {
	*Schema
	options Options
	next    int32 // the first element not yet in the tree

	inVariant bool
}

// Build checks the footer's elements, which it keeps, and makes their tree.
func Build(elements []format.SchemaElement, options Options) (*Schema, error) {
	if len(elements) == 0 {
		return nil, errs.Corrupt("the schema is empty")
	}
	s := &Schema{elements: elements, parents: make([]int32, len(elements)), leaves: make([]int32, 0, len(elements))}
	b := builder{Schema: s, options: options, next: 1}
	// The root's repetition, which some writers set, means nothing.
	columns, err := b.childrenOf(0, 0)
	if err != nil {
		return nil, err
	}
	if int(b.next) < len(elements) {
		return nil, errs.Corrupt("the schema has %d elements, but its tree ends after %d", len(elements), b.next)
	}
	s.Leaves = make([]*Node, 0, len(s.leaves))
	root := Node{Field: new(vector.Field)}
	b.fillChildren(&root, vector.KindStruct, columns, levels{})
	s.Logical, s.Columns = &vector.Schema{Fields: root.Field.Type.Fields}, root.Children
	for _, pair := range options.KeyValues {
		if pair.Key == arrowmeta.Key {
			arrowmeta.Refine(s.Logical.Fields, pair.Value)
			break
		}
	}
	return s, nil
}

// childrenOf reads a group's children from the depth-first list. It leaves out groups without a leaf,
// since the file holds no data for them.
func (b *builder) childrenOf(parent int32, depth int) ([]stored, error) {
	group := &b.elements[parent]
	if err := b.options.Limits.Check(limit.SchemaDepth, int64(depth)); err != nil {
		return nil, err
	}
	if group.NumChildren < 0 {
		return nil, errs.Corrupt("schema group %q has %d children", group.Name, group.NumChildren)
	}
	var children []stored
	if depth == 0 {
		children = make([]stored, 0, min(int(group.NumChildren), len(b.elements)))
	}
	for range group.NumChildren {
		if int(b.next) == len(b.elements) {
			return nil, errs.Corrupt("the schema ends inside group %q", group.Name)
		}
		i := b.next
		b.next++
		b.parents[i] = parent
		child := stored{SchemaElement: &b.elements[i]}
		if err := checkElement(child.SchemaElement); err != nil {
			return nil, err
		}
		if isLeaf(child.SchemaElement) {
			b.leaves = append(b.leaves, i)
		} else {
			var err error
			if child.children, err = b.childrenOf(i, depth+1); err != nil {
				return nil, err
			}
			if len(child.children) == 0 {
				continue
			}
		}
		children = append(children, child)
	}
	return children, nil
}

func isLeaf(e *format.SchemaElement) bool { return e.NumChildren == 0 && e.Type != format.NoType }

func checkElement(e *format.SchemaElement) error {
	switch {
	case e.Repetition != format.Required && e.Repetition != format.Optional && e.Repetition != format.Repeated:
		return errs.Corrupt("column %q has the unknown repetition %v", e.Name, e.Repetition)
	case !isLeaf(e):
		return nil
	case e.Type < format.Boolean || e.Type > format.FixedLenByteArray:
		return errs.Unsupported("column %q has the unsupported physical type %v", e.Name, e.Type)
	case e.Type == format.FixedLenByteArray && e.TypeLength <= 0:
		return errs.Corrupt("column %q has values of the fixed length %d", e.Name, e.TypeLength)
	default:
		return nil
	}
}

func (b *builder) fillChildren(n *Node, kind vector.Kind, children []stored, at levels) {
	makeChildren(n, kind, len(children))
	for i, child := range children {
		b.fillField(&n.Children[i], child, at)
	}
}

func makeChildren(n *Node, kind vector.Kind, count int) {
	n.Field.Type = vector.Type{Kind: kind, Fields: make([]vector.Field, count)}
	n.Children = make([]Node, count)
	for i := range n.Children {
		n.Children[i].Field = &n.Field.Type.Fields[i]
	}
}

// fillField makes n the field s, whose parent is present at those levels.
func (b *builder) fillField(n *Node, s stored, at levels) {
	switch s.Repetition {
	case format.Repeated:
		// Outside a list or a map, a repeated field is a required list of required elements.
		name(n, s, at)
		b.fillRepeated(n, s, at)
	case format.Optional:
		n.Field.Nullable = true
		at.def++
		fallthrough
	default:
		b.fillType(n, s, at)
	}
}

func name(n *Node, s stored, at levels) {
	n.Field.Name, n.Field.ID, n.Field.HasID = s.Name, s.FieldID, s.HasFieldID
	n.Rep, n.SlotDef, n.Def = at.rep, at.slotDef, at.def
}

// fillRepeated makes n a list whose element is the repeated field itself.
func (b *builder) fillRepeated(n *Node, repeated stored, at levels) {
	makeChildren(n, vector.KindList, 1)
	b.fillType(&n.Children[0], repeated, at.repeated())
}

// fillType gives n the type of s, whose repetition the levels already count.
// A group without the shape that its annotation needs is a struct.
func (b *builder) fillType(n *Node, s stored, at levels) {
	name(n, s, at)
	if len(s.children) == 0 {
		n.Field.Type = leafType(s.SchemaElement, b.options)
		if s.Logical.Kind == format.LogicalNull && n.Field.Nullable && !b.inVariant {
			n.Field.Type.Content = vector.ContentNull
		}
		n.Column, n.Element = len(b.Leaves), s.SchemaElement
		n.Calendar = b.options.Calendar.RuleFor(s.Type, &n.Field.Type)
		b.Leaves = append(b.Leaves, n)
		return
	}
	inner := s.children[0]
	wraps := len(s.children) == 1 && inner.Repetition == format.Repeated
	isList := wraps && s.Logical.Kind == format.LogicalList
	isMap := wraps && (s.Logical.Kind == format.LogicalMap || s.Logical.Kind == format.LogicalMapKeyValue)
	switch {
	case s.Logical.Kind == format.LogicalVariant, b.options.UnmarkedVariants && !b.inVariant && looksLikeVariant(s):
		b.fillVariant(n, s, at)
	case isList && isOwnElement(inner, s.Name):
		b.fillRepeated(n, inner, at)
	case isList, isMap && len(inner.children) == 1: // a map without values is a list of its keys
		b.fillChildren(n, vector.KindList, inner.children, at.repeated())
	case isMap && len(inner.children) == 2:
		b.fillChildren(n, vector.KindMap, inner.children, at.repeated())
	default:
		b.fillChildren(n, vector.KindStruct, s.children, at)
	}
}

// looksLikeVariant reports whether a group has a binary metadata, and besides only a value or a typed value.
func looksLikeVariant(s stored) bool {
	hasMetadata := false
	for _, part := range s.children {
		isBinary := len(part.children) == 0 && part.Type == format.ByteArray && part.Logical.Kind == format.LogicalNone
		switch {
		case part.Name == "metadata" && isBinary:
			hasMetadata = true
		case part.Name != "typed_value" && (part.Name != "value" || !isBinary):
			return false
		}
	}
	return hasMetadata && len(s.children) > 1
}

// fillVariant leaves the check of the group's shape to the scans that read it.
func (b *builder) fillVariant(n *Node, s stored, at levels) {
	n.Field.Type, n.Stored = vector.Type{Kind: vector.KindVariant}, &Node{Field: new(vector.Field)}
	name(n.Stored, s, at)
	options, inVariant := b.options, b.inVariant
	b.options.BinaryAsString, b.inVariant = false, true
	b.fillChildren(n.Stored, vector.KindStruct, s.children, at)
	b.options, b.inVariant = options, inVariant
}

// isOwnElement applies the specification's rules for old lists: it reports
// whether a list's repeated field is the element, and not a wrapper around it.
func isOwnElement(repeated stored, listName string) bool {
	return len(repeated.children) != 1 ||
		repeated.children[0].Repetition == format.Repeated ||
		repeated.Name == "array" || repeated.Name == listName+"_tuple"
}
