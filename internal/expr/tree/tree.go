// Package tree is the storage behind filter.Predicate, which is defined over [Node].
//
// A *filter.Predicate converts to a *Node and back. That gives internal packages what the
// public API hides: a test's column as typed steps, its literals without a copy, and the
// programs compiled from it. Package filter defines the operators and checks the literals.
package tree

import (
	"errors"
	"slices"
	"sync"

	"github.com/parqvec/parqvec/internal/base/cache"
	"github.com/parqvec/parqvec/vector"
)

// MaxNumberLength is the most characters in a filter.Number.
const MaxNumberLength = 1000

// maxPrograms is how many compiled programs a node caches: one for each combination of column types.
const maxPrograms = 16

// A Node is a test of one column, or a connective (AND, OR or NOT) of other nodes. It is immutable,
// so goroutines may share it. Do not modify the slices that it takes or returns.
type Node struct {
	op       string // a filter.Op
	path     Path   // nil unless it is a test: the head of operand
	operand  Path
	values   []any
	match    func(vector.Vector, vector.Bitmap) error
	children []*Node
	depth    int
	err      error

	isCompound bool
	other      Path
	variable   string
	body       *Node

	paths    func() []Path // nil for a test of one column
	programs *cache.Map[string, any]
}

// Test returns a test of the column at path. The values have the types that filter.Predicate.Values lists.
func Test(op string, path Path, values ...any) *Node {
	return &Node{
		op: op, path: path.Head(), operand: path, isCompound: len(path.Head()) < len(path), values: values,
		programs: &cache.Map[string, any]{Max: maxPrograms},
	}
}

// Call returns a test that calls a function.
func Call(op string, path Path, match func(vector.Vector, vector.Bitmap) error) *Node {
	n := Test(op, path)
	n.match = match
	return n
}

// Connect returns a connective, which has the first error of its children.
func Connect(op string, children ...*Node) *Node {
	n := &Node{op: op, children: children, programs: &cache.Map[string, any]{Max: maxPrograms}}
	for _, child := range children {
		if err := child.Err(); err != nil {
			return Failed(op, nil, err)
		}
		n.depth, n.isCompound = max(n.depth, child.depth+1), n.isCompound || child.isCompound
	}
	n.paths = sync.OnceValue(func() []Path { return distinct(appendPaths(nil, children)) })
	return n
}

// Failed returns a node that could not be built. path is nil unless it was to be a test.
func Failed(op string, path Path, err error) *Node {
	return &Node{op: op, path: path, operand: path, err: err}
}

// Err returns the first mistake that was made in building n, which may be nil.
func (n *Node) Err() error {
	if n == nil || n.op == "" {
		return errors.New("a predicate is nil or empty")
	}
	return n.err
}

// Op returns the node's filter.Op.
func (n *Node) Op() string { return n.op }

// Path returns the column of a test, and nil for other nodes.
func (n *Node) Path() Path { return n.path }

// Values returns the literals of a test.
func (n *Node) Values() []any { return n.values }

// Func returns the function of a [Call].
func (n *Node) Func() func(vector.Vector, vector.Bitmap) error { return n.match }

// Children returns the operands of a connective.
func (n *Node) Children() []*Node { return n.children }

// Depth counts the levels below n.
func (n *Node) Depth() int { return n.depth }

// Paths returns the columns of all the tests at or below n, each once, in order of appearance.
func (n *Node) Paths() []Path {
	switch {
	case n.paths != nil:
		return n.paths()
	case n.path != nil:
		return []Path{n.path}
	default:
		return nil
	}
}

func appendPaths(paths []Path, nodes []*Node) []Path {
	for _, n := range nodes {
		switch {
		case n.path == nil:
			paths = appendPaths(paths, n.children)
		case n.paths != nil:
			paths = append(paths, n.paths()...)
		case len(paths) == 0 || !slices.Equal(n.path, paths[len(paths)-1]):
			paths = append(paths, n.path)
		}
	}
	return paths
}

func distinct(paths []Path) []Path {
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(p Path) bool {
		key := p.String()
		isRepeat := seen[key]
		seen[key] = true
		return isRepeat
	})
}

// Compiled returns the result of compile, cached in n under key. The key must identify
// everything that the result depends on, including its type. n must have no error.
func Compiled[T any](n *Node, key string, compile func() (T, error)) (T, error) {
	program, err := n.programs.Get(key, func() (any, error) { return compile() })
	return program.(T), err
}
