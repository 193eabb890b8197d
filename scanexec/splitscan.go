package scanexec

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/deletes"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// SplitOptions say where a split runs. The zero value reads local files.
type SplitOptions struct {
	// FS is the file system of the paths. Nil means storage.Local().
	FS storage.FS
	// Decryption is as in [LoadOptions]. A split holds no key, so each worker brings its own.
	Decryption func(path string) reader.Decryption
	// Report, if not nil, is told of each file that the split's options make it drop.
	// Workers may call it at the same time.
	Report func(Skipped)
	// Threads is the most goroutines that decode, and so the most files open at once,
	// but for those that a storage.ParallelFS opens ahead. 0 means GOMAXPROCS.
	Threads int
}

// Batches scans the split's pieces in order. No batch is empty, and each
// is valid until the loop moves on or ends.
func (s *Split) Batches(ctx context.Context, opts SplitOptions) iter.Seq2[*vector.Batch, error] {
	if opts.FS == nil {
		opts.FS = storage.Local()
	}
	return batchdata.Lent(deferred(func() (batches, error) {
		if opts.Threads < 0 {
			return nil, fmt.Errorf("the number of threads, %d, is negative", opts.Threads)
		}
		if err := s.check(); err != nil {
			return nil, err
		}
		planner, err := s.newPlanner()
		if err != nil {
			return nil, err
		}
		files := opener{fs: opts.FS, decryption: opts.Decryption, report: opts.Report, options: s.Options, footers: newFooterCache(0)}
		seq := splitRun{Split: s, files: files.forNewRun(), planner: planner, deleteKeys: s.newDeleteKeys(opts.FS), threads: opts.Threads}.batches(ctx)
		if s.Limit != nil {
			seq = window(seq, 0, *s.Limit, (*vector.Batch).NumRows, new(eval.Slicer).Slice)
		}
		if s.Columns == nil {
			return seq, nil
		}
		project, err := s.newProjection() // now, so that a wrong name is an error even without rows
		return transformed(seq, func() (step, error) { return project, nil }), err
	}))
}

// coercedFilter returns the filter after [dataset.Coerce].
func (s *Split) coercedFilter() *filter.Predicate {
	if len(s.PartitionColumns) == 0 {
		return s.Filter
	}
	return dataset.Coerce(s.Filter, s.Schema, func(i int) bool { return slices.Contains(s.PartitionColumns, s.Schema.Fields[i].Name) })
}

// newPlanner returns a planner that serves s, and any split that differs from s only in its pieces.
func (s *Split) newPlanner() (*adapt.Planner, error) {
	request := s.Options.matching(s.ExactNames)
	request.Schema, request.RowIndexIn, request.Filter = s.Schema, s.MetadataColumn, s.coercedFilter()
	return adapt.NewPlanner(request)
}

func (s *Split) newDeleteKeys(files storage.FS) *deletes.Keys {
	return deletes.NewKeys(files, limit.Limits(s.Options.Limits), s.Options.matching(s.ExactNames))
}

func (s *Split) newProjection() (step, error) {
	inputs := make([]sparktext.Column, len(s.Schema.Fields))
	for i := range inputs {
		inputs[i] = sparktext.Column{Field: &s.Schema.Fields[i], ID: int64(i)}
	}
	f, err := new(Frame).withOutputs(passedThrough(inputs)).Columns(s.Columns...)
	if err != nil {
		return nil, err
	}
	return projecting(f.schema, f.outputs, inputs), nil
}

// check validates a split that may have been deserialised or built by hand, so that its errors are not mistaken for a
// corrupt file.
func (s *Split) check() error {
	if s.Schema == nil || s.Limit != nil && *s.Limit < 0 || s.Options.BatchSize < 0 {
		return errors.New("the split has no schema, or a negative limit or batch size")
	}
	if err := (*limit.Limits)(&s.Options.Limits).Validate(); err != nil {
		return err
	}
	if _, err := vector.NewBuilder(s.Schema); err != nil {
		return fmt.Errorf("the split's schema: %w", err)
	}
	if s.inference != nil && s.inference.Columns != nil {
		if _, err := vector.NewBuilder(s.inference.Columns); err != nil {
			return fmt.Errorf("the split's inferred columns: %w", err)
		}
	}
	for _, name := range s.PartitionColumns {
		if s.Schema.Index(name) < 0 {
			return fmt.Errorf("the split's schema lacks its partition column %q", name)
		}
	}
	for _, piece := range s.Pieces {
		if piece.Start < 0 || piece.End < piece.Start || piece.FileSize < 0 {
			return fmt.Errorf("%s: the bytes from %d to %d of %d are no piece of a file", piece.Path, piece.Start, piece.End, piece.FileSize)
		}
		if len(piece.PartitionValues) != len(s.PartitionColumns) {
			return fmt.Errorf("%s has %d partition values for %d columns", piece.Path, len(piece.PartitionValues), len(s.PartitionColumns))
		}
	}
	if s.Filter == nil {
		return nil
	}
	_, err := eval.Bind(s.coercedFilter(), s.Schema)
	return err
}
