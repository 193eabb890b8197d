package dataset

import (
	"context"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/listing"
)

// A List is the index of files that are all known, and whose paths give their partitions.
type List struct {
	Described    Table
	Partitioning *listing.Partitioning
	All          []listing.File
}

// OpenList returns the index of some files, with the schema and the partitions that they would have in folders.
func OpenList(ctx context.Context, r Request, files []listing.File) (Index, error) {
	sample := listing.SampleOf(files, sampleFiles)
	if r.MergeSchema {
		sample = listing.SampleOf(files, len(files))
	}
	stored, err := r.Schema, error(nil)
	if stored == nil {
		stored, err = r.inferTolerantly(ctx, sample.Files)
	}
	if err != nil {
		return nil, err
	}
	x := &List{All: files}
	x.Described, x.Partitioning, err = r.describe(stored, sample, r.Paths)
	return x, err
}

// Table implements [Index].
func (x *List) Table() *Table { return &x.Described }

// Files implements [Index].
func (x *List) Files(_ context.Context, where *filter.Predicate) ([]File, error) {
	pruner, err := x.Partitioning.NewPruner(where)
	if err != nil {
		return nil, err
	}
	var kept []listing.File
	var ruledOut bool
	for i, file := range x.All {
		if i == 0 || !slices.Equal(file.Pairs, x.All[i-1].Pairs) {
			if ruledOut, err = pruner.RulesOut(file.Pairs); err != nil {
				return nil, err
			}
		}
		if !ruledOut {
			kept = append(kept, file)
		}
	}
	return withPartitionValues(kept, x.Partitioning)
}
