package tree

import (
	"slices"
	"sync"
)

// A test is plain if it compares a column with literals. A compound test looks into a list, a map or a
// variant, or at a second column. To a rewrite it is an opaque test of the columns in [Node.Paths].

// Compare returns a test of one operand against another.
func Compare(op string, operand, other Path) *Node {
	n := Test(op, operand)
	n.other, n.isCompound = other, true
	n.paths = sync.OnceValue(func() []Path { return distinct([]Path{n.path, other.Head()}) })
	return n
}

// Quantify returns a test of a list's elements, which body knows as variable.
func Quantify(op string, list Path, variable string, body *Node) *Node {
	if err := body.Err(); err != nil {
		return Failed(op, list, err)
	}
	n := Test(op, list)
	n.variable, n.body, n.depth, n.isCompound = variable, body, body.depth+1, true
	n.paths = sync.OnceValue(func() []Path { return distinct(append([]Path{n.path}, n.Captures()...)) })
	return n
}

// AsCompound marks a new test whose operator looks into its operand.
func (n *Node) AsCompound() *Node {
	n.isCompound = true
	return n
}

// IsCompound reports whether there is a compound test at or below n.
func (n *Node) IsCompound() bool { return n.isCompound }

// Operand returns the whole path of a test, of which [Node.Path] is the head.
func (n *Node) Operand() Path { return n.operand }

// Other returns the second operand of a [Compare], or nil.
func (n *Node) Other() Path { return n.other }

// Lambda returns the parts of a [Quantify].
func (n *Node) Lambda() (variable string, body *Node) { return n.variable, n.body }

// Captures returns the columns and outer variables that the body of a [Quantify] names.
func (n *Node) Captures() []Path {
	return slices.DeleteFunc(slices.Clone(n.body.Paths()), func(p Path) bool { return p.StartsAt(n.variable) })
}

// MapPaths returns the same predicate over other columns. If no path changes, that is n itself.
func (n *Node) MapPaths(replace func(Path) Path) *Node {
	if !slices.ContainsFunc(n.Paths(), func(p Path) bool { return !slices.Equal(p, replace(p)) }) {
		return n
	}
	if n.path == nil {
		children := make([]*Node, len(n.children))
		for i, child := range n.children {
			children[i] = child.MapPaths(replace)
		}
		return Connect(n.op, children...)
	}
	operand := n.operand.withHead(replace(n.path))
	switch {
	case n.other != nil:
		return Compare(n.op, operand, n.other.withHead(replace(n.other.Head())))
	case n.body != nil:
		return n.mapLambda(operand, replace)
	default: // the two share their programs, which hold no names
		moved := *n
		moved.operand, moved.path = operand, operand.Head()
		return &moved
	}
}

// mapLambda renames the variable if it would hide a column's new name.
func (n *Node) mapLambda(list Path, replace func(Path) Path) *Node {
	replaced := map[string]Path{}
	var captures []Path
	for _, p := range n.Captures() {
		captures = append(captures, replace(p))
		replaced[p.String()] = captures[len(captures)-1]
	}
	variable := n.variable
	for slices.ContainsFunc(captures, func(p Path) bool { return p.StartsAt(variable) }) {
		variable += "_"
	}
	return Quantify(n.op, list, variable, n.body.MapPaths(func(p Path) Path {
		if p.StartsAt(n.variable) {
			return append(FieldPath(variable), p[1:]...)
		}
		return replaced[p.String()]
	}))
}
