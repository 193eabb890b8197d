package reader

import (
	"slices"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/pandas"
)

const int64Width = 8

func (f *File) addRangeIndexes() {
	f.numStored = len(f.schema.Columns)
	if i := slices.IndexFunc(f.footer.KeyValues, func(e format.KeyValue) bool { return e.Key == pandas.Key }); i >= 0 {
		f.schema.AddRangeIndexes(pandas.RangeIndexes(f.footer.KeyValues[i].Value, f.NumRows()))
	}
}

// NumStoredColumns returns how many of the columns of [File.Schema] the file stores. Any that
// follow them are named range indexes of pandas, whose values come from the footer.
func (f *File) NumStoredColumns() int { return f.numStored }

// A rangeColumn computes the values of a range index.
type rangeColumn struct {
	index *pandas.RangeIndex
	data  column.Data
}

func newRangeColumn(index *pandas.RangeIndex) *rangeColumn {
	return &rangeColumn{index: index, data: column.Data{Layout: column.Fixed, Width: int64Width}}
}

// fill makes a batch of the runs of a row group that starts at firstRow.
func (c *rangeColumn) fill(firstRow int64, numRows int, runs ...run) {
	c.data.Len = numRows
	mem.Reuse(&c.data.Values, numRows*int64Width)
	values := mem.Cast[int64](c.data.Values)
	numberRows(values, firstRow, runs)
	for i, row := range values {
		values[i] = c.index.At(row)
	}
}

// mayPass reports whether a test can pass in a row group. It overwrites c.data with the first and last values.
func (c *rangeColumn) mayPass(t *eval.Test, firstRow, numRows int64) bool {
	c.fill(firstRow, 2, run{start: 0, numRows: 1}, run{start: numRows - 1, numRows: 1})
	least, most := c.data, c.data
	if c.index.Step > 0 {
		most.Values = most.Values[int64Width:]
	} else {
		least.Values = least.Values[int64Width:]
	}
	overlaps, _ := t.Overlaps(eval.Bounds{Min: &least, Max: &most}, 0)
	return overlaps
}

// rangesRuleOut reports whether no row of a row group can pass the tests on range indexes.
func (f *rowFilter) rangesRuleOut(index int) bool {
	file := f.group.file
	return file.numStored < len(file.schema.Columns) && !f.predicate.Possible(func(t *eval.Test) bool {
		c := f.inputs[t.Input].computed
		return c == nil || !t.CanPrune() || c.mayPass(t, file.firstRows[index], file.footer.RowGroups[index].NumRows)
	})
}
