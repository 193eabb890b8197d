// Package adapt reads one file as the schema of its dataset.
//
// A [Plan] matches the wanted fields with the file's, and says what to scan. An
// [Adapter] turns the batches of that scan into the wanted ones:
//
//	file     ID: int32, s: struct<a, b>
//	wanted   id: int64, s: struct<b, c>, k: string     where id > 5 AND k = 'x', with k supplied as 'x'
//	scan     ID, s.b                                   where ID > 5
//	adapter  widens id, shares s.b, and adds nulls for s.c and a constant for k
package adapt

import (
	"errors"
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// A Request says what is wanted of a file.
type Request struct {
	// Schema is the output, cut down to the columns and nested fields that are needed. It may have no field.
	Schema *vector.Schema
	// Supplied holds, by exact name, the columns of Schema that are not read but
	// constant for this file, in the form of vector.Vector.Value. Columns and
	// struct fields that Schema lacks are ignored.
	Supplied map[string]any
	// RowIndexIn, unless it is "", names the supplied struct whose field
	// row_index, if it has one, gets each row's index in the file.
	RowIndexIn string
	// Filter is over Schema, supplied fields included. Nil keeps all rows.
	Filter *filter.Predicate
	// ByFieldID matches the wanted fields that have an id by that alone.
	ByFieldID bool
	// ExactNames match in their own case alone. They come from the whole schema, as Schema may lack the sibling.
	ExactNames []string
}

// A Plan is the way to read files of one schema for one request. It never changes, so goroutines may share it.
type Plan struct {
	schema     *vector.Schema
	nodes      []node
	paths      []string // to scan
	numScanned int      // the columns that those make
	rowIndexes bool
	pushed     *filter.Predicate // over the file's schema, or nil
	residual   *filter.Predicate // over the output, or nil
}

// An origin says where the values of a wanted field come from.
type origin uint8

const (
	fromFile     origin = iota
	fromConstant        // a supplied value, or null for a missing field
	fromRowIndex
	fromChildren // a supplied struct that holds the row index
)

// A node is a wanted field.
type node struct {
	field    *vector.Field
	origin   origin
	children []node       // none under a constant
	value    *column.Data // a constant's one slot

	stored     *vector.Field // in the file
	path       colpath.Path  // of stored, as a scan names it
	position   int           // of stored among its siblings: in the file at first, and then in the scan
	conversion conversion
}

// NewPlan matches the request with a file's schema.
func NewPlan(file *vector.Schema, r Request) (*Plan, error) {
	if _, err := vector.NewBuilder(r.Schema); err != nil {
		return nil, fmt.Errorf("the wanted schema: %w", err)
	}
	p := &Plan{schema: r.Schema, nodes: make([]node, len(r.Schema.Fields))}
	m := matcher{byFieldID: r.ByFieldID, exactNames: r.ExactNames, paths: []string{}}
	columns, lacksIDs := siblings{fields: file.Fields}, r.ByFieldID && !hasAnyID(file.Fields)
	for i := range p.nodes {
		n := &p.nodes[i]
		n.field = &r.Schema.Fields[i]
		var err error
		switch value, isSupplied := r.Supplied[n.field.Name]; {
		case isSupplied:
			err = n.supply(value, r.RowIndexIn != "" && n.field.Name == r.RowIndexIn)
			p.rowIndexes = p.rowIndexes || n.origin == fromChildren
		case lacksIDs && hasAnyID(r.Schema.Fields[i:i+1]):
			err = errors.New("it is to be matched by field id, but the file has no field ids")
		default:
			err = m.find(n, &columns, nil)
		}
		if err != nil {
			return nil, within(n.field.Name, err)
		}
	}
	scanned, err := colpath.Select(file, m.paths)
	if err != nil {
		return nil, err
	}
	p.paths, p.numScanned = m.paths, len(scanned)
	locate(p.nodes, scanned)
	if err := p.splitFilter(r.Filter); err != nil {
		return nil, err
	}
	return p, nil
}

// Options returns the Columns, Filter and RowIndexes of the file's scan. The caller may set the others.
func (p *Plan) Options() reader.Options {
	return reader.Options{Columns: slices.Clone(p.paths), Filter: p.pushed, RowIndexes: p.rowIndexes}
}

// locate turns the nodes' positions in the file into those in a scan of some parts.
func locate(nodes []node, parts []*colpath.Selection) {
	if parts == nil {
		return // the whole field is scanned
	}
	positions := make(map[int]int, len(parts))
	for i, part := range parts {
		positions[part.Index] = i
	}
	for i := range nodes {
		if n := &nodes[i]; n.origin == fromFile {
			n.position = positions[n.position]
			locate(n.children, parts[n.position].Parts)
		}
	}
}
