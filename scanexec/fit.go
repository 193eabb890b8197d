package scanexec

import (
	"context"
	"fmt"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

// An inference says that a split's schema was inferred from files, not given. Each file
// is then checked, so that reading it as that schema drops no data silently.
type inference struct {
	// Columns are the table's columns that the split reads, with all their nested fields. It is nil if the schema was
	// inferred from all files, which then need no check.
	Columns *vector.Schema
	// AllColumns says that the query asks for every column, so that a file must have no other.
	AllColumns bool
}

// A schemaMismatch is the error for a file that is valid, but cannot be read as its table's schema.
type schemaMismatch struct{ error }

func (m schemaMismatch) Unwrap() error { return m.error }

// checkFit fails if reading a file as the inferred schema would drop a field or lose precision.
func (s *Split) checkFit(stored *vector.Schema, piece *Piece) error {
	if s.inference == nil || s.inference.Columns == nil {
		return nil
	}
	if !s.inference.AllColumns {
		stored = commonColumns(stored, s.inference.Columns)
	}
	if err := adapt.CheckFit(s.inference.Columns, stored, s.Options.ByFieldID); err != nil {
		return schemaMismatch{dataset.SampleMismatch(piece.Path, err)}
	}
	return nil
}

// checkStoredKeys fails if a file stores other partition values than its path has, unless the schema was given.
func (s *Split) checkStoredKeys(ctx context.Context, f *reader.File, piece *Piece, rowGroups []int) error {
	if s.inference == nil {
		return nil
	}
	for i, name := range s.PartitionColumns {
		at := listing.FieldNamed(f.Schema().Fields, name)
		if at < 0 || f.Schema().Fields[at].Type.Content == vector.ContentNull || slices.Contains(piece.MissingKeys, i) {
			continue
		}
		if err := checkStoredKey(ctx, f, &f.Schema().Fields[at], piece, piece.PartitionValues[i], rowGroups); err != nil {
			return err
		}
	}
	return nil
}

// commonColumns returns the columns of a file that the table has too.
func commonColumns(file, table *vector.Schema) *vector.Schema {
	names := make(map[string]bool, len(table.Fields))
	for i := range table.Fields {
		names[colpath.Fold(table.Fields[i].Name)] = true
	}
	var fields []vector.Field
	for i := range file.Fields {
		if names[colpath.Fold(file.Fields[i].Name)] {
			fields = append(fields, file.Fields[i])
		}
	}
	return &vector.Schema{Fields: fields}
}

// checkStoredKey fails if a row's stored partition value differs from the one in the path. Statistics usually decide that
// without reading a page.
func checkStoredKey(ctx context.Context, f *reader.File, field *vector.Field, piece *Piece, text *string, rowGroups []int) error {
	column := colpath.Path{field.Name}.String()
	differs := filter.IsNotNull(column)
	if value, err := listing.ParseValue(text, &field.Type); value != nil && err == nil {
		differs = filter.Not(filter.EqNullSafe(column, value))
	}
	opts := reader.Options{Columns: []string{column}, Filter: differs, RowGroups: rowGroups, Limit: new(int64(1)), Threads: 1}
	for batch, err := range f.Batches(ctx, opts) {
		if err != nil {
			return err
		}
		return schemaMismatch{fmt.Errorf("%s: the column %q holds the value %q, not that of the path: set the option "+
			"recursiveFileLookup=true to take the stored values, or give a schema to take those of the path",
			piece.Path, field.Name, fmt.Sprint(batch.Column(0).Value(0)))}
	}
	return nil
}
