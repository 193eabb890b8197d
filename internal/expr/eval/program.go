// Package eval binds a filter to a schema, and evaluates it on vectors, on
// dictionaries and on the bounds in statistics.
//
// [Bind] makes a [Program], which never changes. Each worker runs it with an [Evaluator] of its own.
//
// Binding pushes every NOT down to the tests. After that a row passes where the
// tree of ANDs and ORs is true, and unknown can be taken as false: three-valued
// logic costs one flag in each test, which says whether a null passes.
//
// A compound test looks into a list, a map or a variant, or at a second column. It runs plain tests on whole
// child vectors, and maps their results up to the rows. For pruning it stands for tests of its leaves.
//
// # Adding a filter function
//
// A test such as LIKE passes through these places, in this order:
//
//  1. Package filter: an Op and a constructor in predicate.go, the syntax in parse.go and
//     print.go, and an entry in the shapes of json.go.
//  2. bindTest in comparison.go turns it into a [Test]. If the values that pass are ranges, give it
//     their keys: statistics, dictionaries, Bloom filters and the kernels then serve it with no further
//     code. Otherwise give it a matcher, as bindPattern does.
//  3. keepsMeaning in internal/table/adapt says whether it can be pushed down to a file
//     that stores the column in another type than the table's.
//  4. Coerce in internal/table/dataset casts its literals for a partition column, and
//     internal/text/sparktext prints it in plans.
//
// Then add it to the random filters of reader/oracle_test.go, and to docs/filters.md.
package eval

// A Program is a filter that is bound to a schema. It never changes, so goroutines may share it.
type Program struct {
	Inputs []Input
	// Leaves are the paths of the leaves within inputs whose statistics can prune. Those below a variant lead through its stored struct.
	Leaves [][]int
	*code
}

// code is the compiled part of a program. Schemas share it if they give the inputs the same types.
type code struct {
	Tests       []*Test
	root        *node
	needsValues map[int]bool // by input: a test looks at more than its nulls
}

// A node is a test, an AND or an OR. An empty AND is true, and an empty OR is false.
type node struct {
	test     *Test
	isOr     bool
	children []*node
}

func (n *node) eachTest(visit func(*Test)) {
	if n.test != nil {
		visit(n.test)
	}
	for _, child := range n.children {
		child.eachTest(visit)
	}
}

// IsLookup reports whether the filter asks for particular values, so that few rows are likely to pass.
func (p *Program) IsLookup() bool {
	return !p.Possible(func(t *Test) bool { return t.points == nil })
}

// Possible reports whether any row can pass, given a function that says so for each test. It short-circuits.
func (p *Program) Possible(possible func(*Test) bool) bool { return p.root.possible(possible) }

func (n *node) possible(possible func(*Test) bool) bool {
	if n.test != nil && n.test.compound != nil {
		return n.test.compound.required.possible(possible)
	}
	if n.test != nil {
		return possible(n.test)
	}
	for _, child := range n.children {
		if child.possible(possible) == n.isOr {
			return n.isOr
		}
	}
	return !n.isOr
}

// Candidates returns the rows that can pass, given those that can pass each test. Both are
// lists of ranges in ascending order: start, end, start, end and so on.
func (p *Program) Candidates(numRows int64, rowsOf func(*Test) []int64) []int64 {
	var rows tally[int64]
	rows.add(set[int64]{cuts: []int64{0, numRows}})
	rows.add(p.root.candidates(rowsOf))
	return rows.join(false).cuts
}

func (n *node) candidates(rowsOf func(*Test) []int64) set[int64] {
	if n.test != nil && n.test.compound != nil {
		return n.test.compound.required.candidates(rowsOf)
	}
	if n.test != nil {
		return set[int64]{cuts: rowsOf(n.test)}
	}
	var rows tally[int64]
	for _, child := range n.children {
		rows.add(child.candidates(rowsOf))
	}
	return rows.join(n.isOr)
}
