package scanexec

import (
	"context"
	"io"

	"github.com/parqvec/parqvec/rowconv"
	"github.com/parqvec/parqvec/vector"
)

// unsafeRowSource reads streams of UnsafeRows, which do not hold their schema.
type unsafeRowSource struct{}

type unsafeRowRelation struct{ streamRelation }

func (unsafeRowSource) ReadWithSchema(ctx context.Context, schema *vector.Schema, request Request) (Relation, error) {
	files, err := newStreamRelation(ctx, schema, request)
	return unsafeRowRelation{files}, err
}

func (r unsafeRowRelation) NewScan(context.Context, Query) (Scan, error) {
	return Scan{Schema: r.schema, Partitions: len(r.files), Rows: r.rows}, nil
}

func (r unsafeRowRelation) rows(ctx context.Context, partition int) rows {
	return generate(func(emit func(rowconv.UnsafeRow) bool) error {
		return r.read(ctx, partition, func(file io.Reader) error {
			stream, err := rowconv.NewReader(file, r.schema)
			for err == nil {
				var row rowconv.UnsafeRow
				if row, err = stream.Next(); err == nil && !emit(row) {
					break
				}
			}
			return unlessEnd(err)
		})
	})
}
