package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// footersAtOnce bounds the schemas that wait to be merged, each of which may be very wide.
const footersAtOnce = 256

// inferTolerantly returns the union of the files' schemas. If they conflict, the types of columns without values do not count.
func (r *Request) inferTolerantly(ctx context.Context, files []listing.File) (*vector.Schema, error) {
	schema, err := r.InferSchema(ctx, files, (*reader.File).Schema)
	if errors.Is(err, errFilesDiffer) {
		return r.InferSchema(ctx, files, func(f *reader.File) *vector.Schema { return UntypeAllNull(ctx, f) })
	}
	return schema, err
}

// InferSchema reads the footers in parallel, and returns the union of what schemaOf finds in each.
func (r *Request) InferSchema(ctx context.Context, files []listing.File, schemaOf func(*reader.File) *vector.Schema) (*vector.Schema, error) {
	union, isEmpty := adapt.Union{ByFieldID: r.ByFieldID}, true
	for some := range slices.Chunk(files, footersAtOnce) {
		schemas := make([]*vector.Schema, len(some))
		err := parallel.For(ctx, r.Listing.Workers, len(some), func(ctx context.Context, i int) error {
			f, err := r.Open(ctx, some[i])
			if f == nil {
				return err
			}
			schemas[i] = schemaOf(f)
			return f.Close()
		})
		if err != nil {
			return nil, err
		}
		for i, schema := range schemas {
			if schema == nil {
				continue
			}
			if err := union.Add(some[i].Path, schema); err != nil {
				return nil, fmt.Errorf("%w: %w; give a schema (--schema) that reads it as one type, or leaves it out", errFilesDiffer, err)
			}
			isEmpty = false
		}
	}
	if isEmpty {
		return nil, fmt.Errorf("%w: there is no Parquet file to read in %s", ErrNoSchema, strings.Join(r.Paths, ", "))
	}
	return union.Schema(), nil
}

// ErrNoSchema means that there is no readable file to infer a schema from.
var ErrNoSchema = errors.New("cannot infer a schema")

var errFilesDiffer = errors.New("the files differ")
