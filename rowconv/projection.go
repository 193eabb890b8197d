package rowconv

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// A Projection turns batches of one schema into rows. It serves one loop at a
// time, and allocates nothing once warm.
type Projection struct {
	source, output *vector.Schema
	accepted       *vector.Schema // the last batch's, whose types are the source's

	inputs []input
	gap    int     // between rows in a tile
	sizes  []int64 // of the variable parts of each row in the batch
	tile   tile
}

// An input is the column behind one field of the output.
type input struct {
	*layout
	index int

	data       *column.Data // in the batch at hand, or resolved
	resolved   column.Data  // a kept dictionary's values
	lengthBits uint32       // the OR of its strings' lengths: an upper bound on them
}

// NewProjection returns a projection whose rows hold these columns of schema, in
// that order, or all of them if none is given. The schema must not change afterwards.
func NewProjection(schema *vector.Schema, columns ...int) (*Projection, error) {
	p := &Projection{source: schema, output: schema, accepted: schema, gap: wordSize}
	if len(columns) > 0 {
		p.output = new(vector.Schema)
	}
	for _, index := range columns {
		if index < 0 || index >= len(schema.Fields) {
			return nil, fmt.Errorf("no column %d in a schema of %d", index, len(schema.Fields))
		}
		p.output.Fields = append(p.output.Fields, schema.Fields[index])
	}
	layouts, err := newLayouts(p.output.Fields)
	if err != nil {
		return nil, inColumn(err)
	}
	p.inputs = make([]input, len(layouts))
	for i := range layouts {
		p.inputs[i] = input{layout: &layouts[i], index: i}
		if len(columns) > 0 {
			p.inputs[i].index = columns[i]
		}
		if layouts[i].form == formString {
			p.gap = wideMove
		}
	}
	return p, nil
}

// Schema returns the schema of the rows.
func (p *Projection) Schema() *vector.Schema { return p.output }

// Rows yields the batch's rows, each valid until the next. An error ends the
// loop, and may come some rows before the value that caused it.
//
// The batch must have the types of the schema that p was made for. Names,
// nullability and [vector.Content] do not matter. A value that Spark's type cannot
// hold, or a row over 2 GiB, is an error that matches reader.ErrLimit.
func (p *Projection) Rows(batch *vector.Batch) iter.Seq2[UnsafeRow, error] {
	return func(yield func(UnsafeRow, error) bool) {
		err := p.load(batch)
		for first := 0; err == nil && first < len(p.sizes); first += len(p.tile.rows) {
			if err = p.fillTile(first); err != nil {
				break
			}
			buf, numFields := p.tile.buf, len(p.inputs)
			for _, row := range p.tile.rows {
				if !yield(rowOf(buf[row.start:row.start+row.size], numFields), nil) {
					return
				}
			}
		}
		if err != nil {
			yield(UnsafeRow{}, err)
		}
	}
}

// load finds the batch's columns and measures its rows.
func (p *Projection) load(batch *vector.Batch) error {
	if err := p.accept(batch.Schema()); err != nil {
		return err
	}
	mem.Reuse(&p.sizes, batch.NumRows())
	clear(p.sizes)
	columns := batchdata.Of(batch).Columns
	for i := range p.inputs {
		in := &p.inputs[i]
		if err := in.load(columns[in.index]); err != nil {
			return inColumn(in.withName(err))
		}
		in.addSizes(p.sizes)
	}
	return nil
}

func (p *Projection) accept(schema *vector.Schema) error {
	if schema == p.accepted {
		return nil
	}
	if len(schema.Fields) != len(p.source.Fields) {
		return fmt.Errorf("a batch of %d columns for a projection of %d", len(schema.Fields), len(p.source.Fields))
	}
	for i, want := range p.source.Fields {
		if got := schema.Fields[i]; !sameType(got, want) {
			return fmt.Errorf("column %q: the batch has %v, but the projection is for %v", want.Name, got.Type, want.Type)
		}
	}
	p.accepted = schema
	return nil
}

func sameType(f, g vector.Field) bool {
	a, b := &f.Type, &g.Type
	return a.Kind == b.Kind && a.UTC == b.UTC && a.Unit == b.Unit && a.Precision == b.Precision &&
		a.Scale == b.Scale && a.Size == b.Size && slices.EqualFunc(a.Fields, b.Fields, sameType)
}

func (p *Projection) fillTile(first int) error {
	p.tile.place(first, p.sizes, len(p.inputs), p.gap)
	if len(p.tile.rows) == 0 {
		return p.tooLarge(first)
	}
	firstSlot := bitmapSize(len(p.inputs)) / wordSize
	for i := range p.inputs {
		in := &p.inputs[i]
		if err := p.tile.put(in, firstSlot+i); err != nil {
			return inColumn(in.withName(err))
		}
		if in.data.Nulls > 0 {
			p.tile.putNulls(in, i, firstSlot+i)
		}
	}
	return nil
}

// tooLarge returns the error for an oversized row. It names the column that takes the most bytes.
func (p *Projection) tooLarge(row int) error {
	largest := slices.MaxFunc(p.inputs, func(a, b input) int {
		return cmp.Compare(a.fieldSize(a.data, row), b.fieldSize(b.data, row))
	})
	return inColumn(largest.withName(errs.Limit("an UnsafeRow cannot hold over %d bytes", maxRowSize)))
}

// load takes d as the input's data, and resolves it if it is a kept dictionary.
func (in *input) load(d *column.Data) error {
	in.data = d
	if !d.Indexed {
		return nil
	}
	values := in.resolved.Values
	mem.Reuse(&values, d.Len*d.Dictionary.Width)
	in.resolved = *d.Dictionary
	in.resolved.Len, in.resolved.Nulls, in.resolved.Valid, in.resolved.Values = d.Len, d.Nulls, d.Valid, values
	in.data = &in.resolved
	if d.Nulls < d.Len { // or else the dictionary may be empty
		if err := d.Dictionary.Lookup(values, d.Indices()); err != nil {
			return err
		}
	}
	for i := 0; i < d.Len && d.Nulls > 0; i++ {
		if d.IsNull(i) {
			clear(values[i*in.data.Width:][:in.data.Width])
		}
	}
	return nil
}

// addSizes adds each row's variable part to its size.
func (in *input) addSizes(sizes []int64) {
	switch {
	case in.form == formString:
		var lengthBits uint32
		for i, span := range in.data.Spans()[:len(sizes)] {
			sizes[i] += padded(int64(span.Length))
			lengthBits |= span.Length
		}
		in.lengthBits = lengthBits
	case in.isVariable():
		for i := range sizes {
			sizes[i] += in.fieldSize(in.data, i)
		}
	}
}
