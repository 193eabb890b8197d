package scanexec

import (
	"context"
	"io"

	"github.com/parqvec/parqvec/internal/table/dataset"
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

func (r unsafeRowRelation) relisted(report func(Skipped)) Relation {
	return unsafeRowRelation{r.withNewListing(report)}
}

func (r unsafeRowRelation) NewScan(ctx context.Context, _ Query) (Scan, error) {
	files, err := r.index.Files(ctx, nil)
	rowsOf := func(ctx context.Context, partition int) rows { return r.rows(ctx, files[partition]) }
	return Scan{Schema: r.schema, Partitions: len(files), Rows: rowsOf}, err
}

func (r unsafeRowRelation) rows(ctx context.Context, file dataset.File) rows {
	return generate(func(emit func(rowconv.UnsafeRow) bool) error {
		return r.read(ctx, file, func(stored io.Reader) error {
			stream, err := rowconv.NewReader(stored, r.schema)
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
