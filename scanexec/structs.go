package scanexec

import (
	"context"
	"iter"

	"github.com/parqvec/parqvec/internal/scan/structs"
	"github.com/parqvec/parqvec/vector"
)

// Rows runs the frame, and yields each row as a T that is the caller's to keep,
// by the rules of [github.com/parqvec/parqvec/reader.Rows]. Only the columns of
// T are read. Row numbers in errors count from 0 at the frame's first row.
func Rows[T any](ctx context.Context, f *Frame) iter.Seq2[T, error] {
	return structs.Rows[T](rowSource{ctx, f})
}

// RowsInto is like [Rows], but fills buffer again and again, and yields the part
// that is filled: all of it, except at the end.
func RowsInto[T any](ctx context.Context, f *Frame, buffer []T) iter.Seq2[[]T, error] {
	return structs.Into(rowSource{ctx, f}, buffer)
}

type rowSource struct {
	ctx   context.Context
	frame *Frame
}

func (s rowSource) Schema() (*vector.Schema, error) { return s.frame.schema, nil }

func (s rowSource) Batches(columns []string) batches {
	if columns == nil {
		return s.frame.Batches(s.ctx)
	}
	return deferred(func() (batches, error) {
		chosen, err := s.frame.Columns(columns...)
		if err != nil {
			return nil, err
		}
		return chosen.Batches(s.ctx), nil
	})
}

func (rowSource) RowNumber(_ *vector.Batch, i int, numBefore int64) int64 {
	return numBefore + int64(i)
}

func (rowSource) Placed(err error) error { return err }
