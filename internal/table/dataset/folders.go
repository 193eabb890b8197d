package dataset

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/vector"
)

// sampleFiles is the most files that a schema is inferred from, unless the user asks for all.
const sampleFiles = 1000

// SampleMismatch returns the error, with advice, for a file that does not fit a schema which was inferred from other files.
func SampleMismatch(path string, err error) error {
	return fmt.Errorf("%s: %w", path, WithSampleHint(err))
}

// WithSampleHint adds to err that the schema was not inferred from all files, and how to change that.
func WithSampleHint(err error) error {
	return fmt.Errorf("%w. The schema comes from a sample of %d files, or from before a file was written: "+
		"load or create the table again, with the option mergeSchema=true (--merge-schema) or with a schema", err, sampleFiles)
}

// folders is the index of a table that is nothing but files in directories.
type folders struct {
	table        Table
	partitioning *listing.Partitioning
	request      Request

	mu   sync.Mutex
	tree *listing.Tree // nil until a relisted index is first used
}

// OpenFolders is the [Format] of plain files in directories.
func OpenFolders(ctx context.Context, r Request) (Index, error) {
	tree, err := listing.New(ctx, r.FS, r.Paths, r.Listing)
	if err != nil {
		return nil, err
	}
	var sample *listing.Sample
	if r.MergeSchema {
		sample, err = tree.Whole(ctx)
	} else {
		sample, err = tree.Sample(ctx, sampleFiles)
	}
	if err != nil {
		return nil, err
	}
	stored, files := r.Schema, sample.Files
	if stored == nil && len(files) == 0 { // a table with no rows yet may have a summary file
		files, err = tree.Summaries(ctx)
	}
	if stored == nil && err == nil {
		stored, err = r.inferTolerantly(ctx, files)
	}
	if err != nil {
		return nil, err
	}
	x := &folders{request: r, tree: tree}
	x.table, x.partitioning, err = r.describe(stored, sample, tree.Roots())
	return x, err
}

// describe joins the columns of some files with the partitions in their paths.
func (r *Request) describe(stored *vector.Schema, sample *listing.Sample, roots []string) (Table, *listing.Partitioning, error) {
	stored = adapt.Nullable(stored)
	partitioning, err := sample.Partitioning(stored)
	if err != nil {
		return Table{}, nil, withPartitionHint(err)
	}
	table := NewTable(stored, partitioning, roots)
	table.Inferred = r.Schema == nil
	table.Unchecked = table.Inferred && !sample.Complete
	return table, partitioning, nil
}

// NewTable appends the partition columns to the stored ones. A partition column that is also stored keeps its position.
func NewTable(stored *vector.Schema, partitioning *listing.Partitioning, roots []string) Table {
	fields := slices.Clone(stored.Fields)
	for _, partition := range partitioning.Schema.Fields {
		if i := listing.FieldNamed(stored.Fields, partition.Name); i >= 0 {
			fields[i] = partition
		} else {
			fields = append(fields, partition)
		}
	}
	return Table{Schema: &vector.Schema{Fields: fields}, Partitions: partitioning.Schema.Fields, Roots: roots}
}

func (x *folders) Table() *Table { return &x.table }

func (x *folders) Relist(report func(path, reason string)) Index {
	other := &folders{table: x.table, partitioning: x.partitioning, request: x.request}
	other.table.Unchecked, other.request.Listing.Report = x.table.Inferred, report
	return other
}

func (x *folders) listedTree(ctx context.Context) (_ *listing.Tree, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.tree == nil {
		x.tree, err = listing.New(ctx, x.request.FS, x.request.Paths, x.request.Listing)
	}
	return x.tree, err
}

func (x *folders) Files(ctx context.Context, where *filter.Predicate) ([]File, error) {
	tree, err := x.listedTree(ctx)
	if err != nil {
		return nil, err
	}
	pruner, err := x.partitioning.NewPruner(where)
	if err != nil {
		return nil, err
	}
	found, err := tree.Files(ctx, pruner)
	if err != nil {
		return nil, err
	}
	return withPartitionValues(found, x.partitioning)
}

// withPartitionValues gives each file the values of the pairs in its path.
func withPartitionValues(found []listing.File, partitioning *listing.Partitioning) ([]File, error) {
	files := make([]File, len(found))
	for i, file := range found {
		files[i].File = file
		if i > 0 && slices.Equal(file.Pairs, found[i-1].Pairs) {
			files[i].Partition = files[i-1].Partition
			continue
		}
		var err error
		files[i].Partition, err = partitioning.ValuesOf(file.Pairs)
		if errors.Is(err, listing.ErrNotInSample) {
			return nil, SampleMismatch(file.Path, err)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path, withPartitionHint(err))
		}
	}
	return files, nil
}

// withPartitionHint adds advice to the error for an unusable partition value.
func withPartitionHint(err error) error {
	const noPartitions = "set the option recursiveFileLookup=true to take no column from paths"
	if errors.Is(err, listing.ErrRepeatedKey) {
		return fmt.Errorf("%w; %s", err, noPartitions)
	}
	return fmt.Errorf("%w; give a schema with another type for it, or %s", err, noPartitions)
}
