package structs

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/vector"
)

// A mapping fills a Go type from batches of one schema, which it takes as one column of structs.
type mapping struct {
	columns []string // the paths that it reads; nil for all

	fillRows filler
	rows     column.Data
	plain    []column.Gatherer // for each column, its values in place of a kept dictionary
}

func newMapping(t reflect.Type, schema *vector.Schema) (*mapping, error) {
	m := &mapping{rows: column.Data{Layout: column.Struct}, plain: make([]column.Gatherer, len(schema.Fields))}
	row := t
	if row.Kind() == reflect.Pointer {
		row = row.Elem()
	}
	if row.Kind() == reflect.Struct {
		m.columns = []string{}
	} else if !mem.CanView[map[string]any](row) {
		return nil, fmt.Errorf("a row is a struct, a pointer to one or a map[string]any, and cannot be %v", t)
	}
	var err error
	m.fillRows, err = bind(&site{
		goType: t,
		goName: cmp.Or(row.Name(), "row"),
		column: &vector.Type{Kind: vector.KindStruct, Fields: schema.Fields},
		used:   &m.columns,
	})
	return m, err
}

// load makes the batch the one to fill from.
func (m *mapping) load(batch *vector.Batch) error {
	data := batchdata.Of(batch)
	m.rows.Len, m.rows.Children = data.Rows, append(m.rows.Children[:0], data.Columns...)
	for i, d := range data.Columns {
		if !keepsDictionary(d) {
			continue
		}
		all := make([]uint64, kernel.Words(d.Len))
		kernel.Fill(all, 0, d.Len)
		m.plain[i].Reset()
		if err := m.plain[i].Add(d, all); err != nil {
			return err
		}
		m.rows.Children[i] = &m.plain[i].Data
	}
	return nil
}

func keepsDictionary(d *column.Data) bool {
	return d.Indexed || slices.ContainsFunc(d.Children, keepsDictionary)
}

// fill fills dst with the rows that start at from. On a fault, the rows before the faulty one are filled.
func (m *mapping) fill(dst mem.Cells, from int) *fault {
	f := m.fillRows(dst, &m.rows, from)
	if f == nil || f.slot == from {
		return f
	}
	// The columns after the faulty one are still to be filled, and may fail in an earlier row.
	return cmp.Or(m.fill(dst.Range(0, f.slot-from), from), f)
}
