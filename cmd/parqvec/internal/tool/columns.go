package tool

import (
	"context"
	"slices"

	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// ResolveColumns replaces a * among the scan's columns with all the columns that are not hidden.
// A single file is read as a dataset if a column is in _metadata, which the file itself lacks.
func (s Scan) ResolveColumns(ctx context.Context) (Scan, error) {
	asked := s.Options.Columns
	namesMetadata := slices.ContainsFunc(asked, isInMetadata)
	if !namesMetadata && !slices.Contains(asked, "*") {
		return s, nil
	}
	s.Options.Columns = nil
	all, err := Scan{Input: s.Input, MergeSchema: s.MergeSchema, UserSchema: s.UserSchema}.ColumnNames(ctx)
	s.asDataset = s.asDataset || namesMetadata && !slices.ContainsFunc(all, isInMetadata)
	for _, name := range asked {
		if name == "*" {
			s.Options.Columns = append(s.Options.Columns, all...)
		} else {
			s.Options.Columns = append(s.Options.Columns, name)
		}
	}
	return s, err
}

func isInMetadata(name string) bool {
	path, err := colpath.Parse(name)
	return err == nil && colpath.EqualFold(path[0], "_metadata")
}

// checkColumns fails if a column that was asked for does not exist, for a command that has no other use for them.
func (s Scan) checkColumns(ctx context.Context) error {
	if len(s.Options.Columns) == 0 {
		return nil
	}
	return s.quiet().withBatches(ctx, func(*vector.Schema, batches) error { return nil })
}
