package bench

import (
	"math/rand/v2"
	"os"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/testfile"
	"github.com/parqvec/parqvec/vector"
)

// A file is a recipe for one benchmark's input.
type file struct {
	name    string
	fill    func(*table)
	codec   testfile.Codec
	numRows int
}

var files = []file{
	{"lineitem.none", lineitem, testfile.Uncompressed, 1_000_000},
	{"lineitem.snappy", lineitem, testfile.Snappy, 1_000_000},
	{"lineitem.zstd", lineitem, testfile.Zstd, 1_000_000},
	{"nullable.none", nullable, testfile.Uncompressed, 1_000_000},
	{"strings.snappy", longStrings, testfile.Snappy, 250_000},
	{"delta.none", deltas, testfile.Uncompressed, 1_000_000},
	{"split.none", splits, testfile.Uncompressed, 1_000_000},
	{"nested.snappy", nested, testfile.Snappy, 1_000_000},
	{"wide.snappy", wide, testfile.Snappy, 10_000},
}

const rowGroupRows = 250_000

func (f file) write(tb testing.TB, path string, numRows int) { f.draw(numRows).write(tb, path) }

func (f file) draw(numRows int) *table {
	t := &table{
		Rand:    rand.New(rand.NewPCG(1, 1)),
		numRows: numRows,
		codec:   f.codec,
		options: testfile.Options{RowGroupRows: rowGroupRows, Columns: map[string]testfile.ColumnOptions{}},
	}
	f.fill(t)
	return t
}

func (t *table) write(tb testing.TB, path string) {
	if err := os.WriteFile(path, testfile.WriteColumns(t.schema, t.columns, t.options), 0o600); err != nil {
		tb.Fatal(err)
	}
}

// A table is a file's content while it is being drawn.
type table struct {
	*rand.Rand
	numRows int
	codec   testfile.Codec

	schema  []testfile.Node
	columns []testfile.Column
	options testfile.Options
}

// add appends a top-level column, with the content of each of its leaves.
func (t *table) add(name string, node testfile.Node, encoding testfile.Encoding, leaves ...testfile.Column) {
	t.schema = append(t.schema, node)
	t.columns = append(t.columns, leaves...)
	t.options.Columns[name] = testfile.ColumnOptions{
		Codec: t.codec, Encoding: encoding, Decimal: testfile.DecimalInt64, Statistics: true,
	}
}

// flat adds a column with no null. It is optional all the same, as most writers make theirs.
func flat[T any](t *table, name string, typ vector.Type, encoding testfile.Encoding, value func(row int) T) {
	sparse(t, name, typ, encoding, 0, value)
}

// sparse adds a column in which that share of the rows is null.
func sparse[T any](t *table, name string, typ vector.Type, encoding testfile.Encoding, nullShare float64, value func(row int) T) {
	levels, values := make([]uint16, t.numRows), make([]T, 0, t.numRows)
	for row := range levels {
		if t.Float64() >= nullShare {
			levels[row], values = 1, append(values, value(row))
		}
	}
	t.add(name, testfile.Leaf(testfile.Optional, name, typ), encoding, testfile.Column{Def: levels, Values: values})
}

// A leafBuilder collects the levels and values of a leaf of a nested column.
type leafBuilder[T any] struct {
	rep, def []uint16
	values   []T
}

func (l *leafBuilder[T]) absent(rep, def uint16) {
	l.rep, l.def = append(l.rep, rep), append(l.def, def)
}

func (l *leafBuilder[T]) present(rep, def uint16, value T) {
	l.absent(rep, def)
	l.values = append(l.values, value)
}

// list appends a row of an optional list or map of n required values.
func (l *leafBuilder[T]) list(n int, value func(i int) T) {
	if n == 0 {
		l.absent(0, 1)
	}
	for i := range n {
		l.present(uint16(min(i, 1)), 2, value(i))
	}
}

func (l *leafBuilder[T]) column() testfile.Column {
	return testfile.Column{Rep: l.rep, Def: l.def, Values: l.values}
}
