package spark

import (
	"context"
	"slices"
	"strconv"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// byPiece scans a split with an empty batch between its pieces, and no other, so that the connector knows each row's file.
func byPiece(ctx context.Context, split scanexec.Split, opts scanexec.SplitOptions, schema *vector.Schema) batches {
	if len(split.Pieces) < 2 {
		return split.Batches(ctx, opts)
	}
	return func(yield func(*vector.Batch, error) bool) {
		empty, err := vector.NewBuilder(schema)
		if err != nil {
			yield(nil, err)
			return
		}
		var current int32
		for batch, err := range withPieceNumbers(split).Batches(ctx, opts) {
			if err != nil {
				yield(nil, err)
				return
			}
			last := len(schema.Fields)
			for piece := batch.Column(last).Value(0).(int32); current < piece; current++ { // no batch spans two pieces
				if !yield(empty.Batch(), nil) {
					return
				}
			}
			data := batchdata.Of(batch)
			if !yield(batchdata.View(schema, &column.Batch{Rows: data.Rows, Columns: data.Columns[:last]}), nil) {
				return
			}
		}
	}
}

// withPieceNumbers adds a last partition column, whose value is the position of the piece.
func withPieceNumbers(split scanexec.Split) *scanexec.Split {
	name := "_piece"
	for listing.FieldNamed(split.Schema.Fields, name) >= 0 {
		name = "_" + name
	}
	number := vector.Field{Name: name, Type: vector.Type{Kind: vector.KindInt32}, Nullable: true}
	split.Schema = &vector.Schema{Fields: append(slices.Clip(split.Schema.Fields), number)}
	split.PartitionColumns = append(slices.Clip(split.PartitionColumns), name)
	if split.Columns != nil {
		split.Columns = append(slices.Clip(split.Columns), name)
	}
	split.Pieces = slices.Clone(split.Pieces)
	for i := range split.Pieces {
		piece := &split.Pieces[i]
		piece.PartitionValues = append(slices.Clip(piece.PartitionValues), new(strconv.Itoa(i)))
	}
	return &split
}
