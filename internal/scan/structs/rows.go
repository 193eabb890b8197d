// Package structs fills Go values from batches.
//
// Binding walks a Go type and a schema side by side, and compiles a filler for
// each pair of a field and a column. A filler serves many rows a call, so types
// are looked at once for a column and never for a value.
//
// To support another type of column, write its rule and enter it in ruleFor.
package structs

import (
	"errors"
	"fmt"
	"iter"
	"reflect"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/vector"
)

// A Source is a scan whose columns are yet to be chosen.
type Source interface {
	// Schema returns the columns to choose from, or nil if only its batches have them.
	Schema() (*vector.Schema, error)
	// Batches scans the columns at some paths, or for nil those that the user has chosen.
	Batches(columns []string) iter.Seq2[*vector.Batch, error]
	// RowNumber returns the number by which a user finds row i of a batch that follows numBefore rows.
	RowNumber(batch *vector.Batch, i int, numBefore int64) int64
	// Placed prefixes an error of this package with the source's name.
	Placed(error) error
}

// Rows are filled in tiles, a column at a time. A tile is small enough to stay in the L1 cache.
const (
	tileBytes   = 24 << 10
	minTileRows = 16
	maxTileRows = 256
)

func tileRows[T any]() int {
	return min(max(tileBytes/max(mem.SizeOf[T](), 1), minTileRows), maxTileRows)
}

// Rows yields each row of the source as a T.
func Rows[T any](source Source) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		// Yield rows at the end of each batch, since a selective filter may take long to produce the next.
		err := scan(source, make([]T, tileRows[T]()), true, func(rows []T) bool {
			for i := range rows {
				if !yield(rows[i], nil) {
					return false
				}
			}
			return true
		})
		if err != nil {
			var none T
			yield(none, err)
		}
	}
}

// Into fills the buffer with rows again and again, and yields the part that is filled.
func Into[T any](source Source, buffer []T) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		if err := scan(source, buffer, false, func(rows []T) bool { return yield(rows, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

// scan emits the buffer when it is full, at the end and, if eager, after each batch. It emits
// all the rows before an error. Once emit has returned false, scan returns nil.
func scan[T any](source Source, buffer []T, eager bool, emit func([]T) bool) error {
	if len(buffer) == 0 {
		return errors.New("the buffer for rows has the length 0")
	}
	schema, err := source.Schema()
	if err != nil {
		return source.Placed(err)
	}
	m := new(mapping)
	if schema != nil {
		if m, err = newMapping(reflect.TypeFor[T](), schema); err != nil {
			return source.Placed(err)
		}
	}
	cells, filled, rowsBefore := mem.CellsOf(reflect.ValueOf(buffer)), 0, int64(0)
	end := func(err error) error {
		if filled > 0 && !emit(buffer[:filled]) {
			return nil
		}
		return err
	}
	for batch, err := range source.Batches(m.columns) {
		if err != nil {
			return end(err)
		}
		if rowsBefore == 0 { // bind again, as selecting columns changed their positions
			if m, err = newMapping(reflect.TypeFor[T](), batch.Schema()); err != nil {
				return source.Placed(err)
			}
		}
		if err := m.load(batch); err != nil {
			return end(source.Placed(err))
		}
		for from := 0; from < batch.NumRows(); {
			n := min(tileRows[T](), len(buffer)-filled, batch.NumRows()-from)
			if fault := m.fill(cells.Range(filled, filled+n), from); fault != nil {
				filled += fault.slot - from
				row := source.RowNumber(batch, fault.slot, rowsBefore)
				return end(source.Placed(fmt.Errorf("row %d, %w", row, fault.err)))
			}
			filled, from = filled+n, from+n
			if filled == len(buffer) || eager && from == batch.NumRows() {
				if !emit(buffer[:filled]) {
					return nil
				}
				filled = 0
			}
		}
		rowsBefore += int64(batch.NumRows())
	}
	return end(nil)
}
