// Package adapt reads one file as the schema of its dataset.
//
// A [Planner] matches the wanted fields with those of each distinct file schema. A file's [Plan]
// says what to scan, and its [Adapter] turns the batches of that scan into the wanted ones:
//
//	file     ID: int32, s: struct<a, b>
//	wanted   id: int64, s: struct<b, c>, k: string     where id > 5 AND k = 'x', with k supplied as 'x'
//	scan     ID, s.b                                   where ID > 5
//	adapter  widens id, shares s.b, and adds nulls for s.c and a constant for k
package adapt

import (
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/cache"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A Request says what is wanted of the files of a scan.
type Request struct {
	// Schema is the output, cut down to the columns and nested fields that are needed. It may have no field.
	Schema *vector.Schema
	// RowIndexIn, unless it is "", names the supplied struct whose field
	// row_index, if it has one, gets each row's index in the file.
	RowIndexIn string
	// Filter is over Schema, supplied fields included. Nil keeps all rows.
	Filter *filter.Predicate
	// ByFieldID matches the wanted fields that have an id by that alone.
	ByFieldID bool
	// StoredNames, if not nil, has by field id the names under which files store a field. They replace
	// its own name, and under ByFieldID they serve the files that have no ids.
	StoredNames map[int32][]string
	// Default, if not nil, gives the value of a field that a file lacks, in place of null.
	Default func(*vector.Field) (any, error)
	// ExactNames are matched case-sensitively. They come from the table's whole schema, since Schema may lack the sibling
	// that differs only in case.
	ExactNames []string
}

// Sizes of a planner's caches. If all files differ, each is planned from scratch, in bounded memory.
const (
	maxLayouts      = 16
	maxFilterSplits = 64
)

// A Planner plans the files of a scan. It matches fields once for each distinct file schema,
// and translates the filter once for each way in which files store its columns. Goroutines may share it.
type Planner struct {
	request Request
	tested  []eval.Input // the fields of the request's schema that the filter looks at

	layouts  cache.Map[string, *layout]
	foldings cache.Map[string, *folding]
	splits   cache.Map[splitKey, filterSplit]
}

// NewPlanner checks the request's schema, and the names in its filter.
func NewPlanner(r Request) (*Planner, error) {
	if _, err := vector.NewBuilder(r.Schema); err != nil {
		return nil, fmt.Errorf("the wanted schema: %w", err)
	}
	p := &Planner{request: r}
	p.layouts.Max, p.foldings.Max, p.splits.Max = maxLayouts, maxLayouts, maxFilterSplits
	if r.Filter == nil {
		return p, nil
	}
	if err := r.Filter.Err(); err != nil {
		return nil, err
	}
	resolve := eval.Resolver(r.Schema)
	for _, path := range rewrite.PathsOf(r.Filter) {
		input, err := resolve(path)
		if err != nil {
			return nil, err
		}
		p.tested = append(p.tested, input)
	}
	return p, nil
}

// A Plan is the way to read one file. It never changes, so goroutines may share it.
type Plan struct {
	*layout
	filterSplit
	schema    *vector.Schema
	constants []*node // for each wanted column; nil unless it is supplied
}

// Plan returns the plan for a file with that schema. supplied holds, by exact name, the wanted columns
// that are not read but constant for this file, in the form of vector.Vector.Value.
// Columns and struct fields that the request's schema lacks are ignored.
func (p *Planner) Plan(file *vector.Schema, supplied map[string]any) (*Plan, error) {
	r := &p.request
	constants, err := constantsOf(r, supplied)
	if err != nil {
		return nil, err
	}
	plan := &Plan{schema: r.Schema, constants: constants}
	plan.layout, err = p.layouts.Get(layoutKey(file, constants), func() (*layout, error) { return newLayout(file, r, constants) })
	if err != nil {
		return nil, err
	}
	if r.Filter != nil {
		if plan.filterSplit, err = p.splitFilter(plan); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

// NewPlan plans a single file, for which nothing is supplied.
func NewPlan(file *vector.Schema, r Request) (*Plan, error) {
	planner, err := NewPlanner(r)
	if err != nil {
		return nil, err
	}
	return planner.Plan(file, nil)
}

// Options returns the Columns, Filter and RowIndexes of the file's scan. The caller may set the others.
func (p *Plan) Options() reader.Options {
	return reader.Options{Columns: slices.Clone(p.paths), Filter: p.pushed, RowIndexes: p.rowIndexes}
}

// column returns the node of a wanted column.
func (p *Plan) column(i int) *node {
	if p.constants[i] != nil {
		return p.constants[i]
	}
	return &p.nodes[i]
}
