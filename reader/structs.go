package reader

import (
	"context"
	"errors"
	"iter"

	"github.com/parqvec/parqvec/internal/scan/structs"
	"github.com/parqvec/parqvec/vector"
)

// Rows scans the file, and yields each row as a T that is the caller's to keep.
// T is a struct, a pointer to one, or map[string]any for an unknown schema.
//
// A field takes the column that its tag names, as in `parquet:"unit_price"`, or
// else the one with its own name, without regard to case or underscores. Only
// those columns are read, unless opts.Columns chooses others for T to draw on.
//
// A missing column or an unfit type is an error before the first row. A value
// that its field cannot hold is an error that names the row, and follows the
// rows before it. That goes for a null too, unless the field is a pointer, a
// slice, a map, an interface or a sql.Scanner. After the name, a tag may have options:
//
//	optional                 a null gives the zero value
//	allowmissing             a missing column gives the zero value
//	decimal(2:15), date,     an integer takes the stored number of a column
//	timestamp(microsecond)   with that scale or unit
//
// The manual's page docs/structs.md has all the types and options.
func Rows[T any](ctx context.Context, f *File, opts Options) iter.Seq2[T, error] {
	return structs.Rows[T](rowSource{ctx, f, opts})
}

// RowsInto is like [Rows], but fills buffer again and again, and yields the part
// that is filled: all of it, except at the end. A T that is copied out of the
// buffer is the caller's to keep, with all that it refers to.
func RowsInto[T any](ctx context.Context, f *File, opts Options, buffer []T) iter.Seq2[[]T, error] {
	return structs.Into(rowSource{ctx, f, opts}, buffer)
}

// RowsFrom is like [Rows], for batches from anywhere, such as [File.Take] or a [vector.Builder]. They must all have
// one schema, against which T is checked at the first batch. Row numbers in errors count from 0 at the first row.
func RowsFrom[T any](batches iter.Seq2[*vector.Batch, error]) iter.Seq2[T, error] {
	return structs.Rows[T](batchSource(batches))
}

type batchSource batches

func (batchSource) Schema() (*vector.Schema, error) { return nil, nil }

func (s batchSource) Batches([]string) batches {
	return func(yield func(*vector.Batch, error) bool) {
		var schema *vector.Schema
		for batch, err := range s {
			if err == nil && batch.Schema() != schema {
				if schema != nil && batch.Schema().String() != schema.String() {
					err = errors.New("a batch has other columns than the one before it")
				}
				schema = batch.Schema()
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}

func (batchSource) RowNumber(_ *vector.Batch, i int, numBefore int64) int64 {
	return numBefore + int64(i)
}

func (batchSource) Placed(err error) error { return err }

type rowSource struct {
	ctx  context.Context
	file *File
	opts Options
}

func (s rowSource) Schema() (*vector.Schema, error) {
	schema, _, err := s.file.schema.Project(s.opts.Columns)
	return schema, err
}

func (s rowSource) Batches(columns []string) iter.Seq2[*vector.Batch, error] {
	if s.opts.Columns == nil {
		s.opts.Columns = columns
	}
	s.opts.KeepDictionaries, s.opts.RowIndexes = false, true
	return s.file.Batches(s.ctx, s.opts)
}

func (rowSource) RowNumber(batch *vector.Batch, i int, _ int64) int64 { return batch.RowIndexes()[i] }

func (s rowSource) Placed(err error) error { return s.file.errorIn(err) }
