package scanexec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"time"

	"github.com/parqvec/parqvec/internal/batchop"
	"github.com/parqvec/parqvec/internal/evolve"
	"github.com/parqvec/parqvec/internal/listing"
	"github.com/parqvec/parqvec/internal/predicate"
	"github.com/parqvec/parqvec/internal/sparktext"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// SplitOptions say where a split runs. The zero value reads local files.
type SplitOptions struct {
	// FS is where paths lead. Nil means storage.Local().
	FS storage.FS
	// Report, if not nil, is told of each file that the split's options make it drop.
	Report func(Skipped)

	addStats func(reader.Stats)
}

// Batches scans the split's pieces in order, with one file open at a time. No
// batch is empty, and each is lent until the loop moves on or ends.
func (s *Split) Batches(ctx context.Context, opts SplitOptions) iter.Seq2[*vector.Batch, error] {
	if opts.FS == nil {
		opts.FS = storage.Local()
	}
	return deferred(func() (batches, error) {
		if err := s.check(); err != nil {
			return nil, err
		}
		seq := concatenated(len(s.Pieces), func(i int) batches {
			return generate(func(emit func(*vector.Batch) bool) error {
				err := s.scanPiece(ctx, &s.Pieces[i], opts, emit)
				return s.Options.excuse(ctx, err, s.Pieces[i].Path, opts.Report)
			})
		})
		if s.Limit != nil {
			seq = window(seq, 0, *s.Limit, (*vector.Batch).NumRows, new(batchop.Slicer).Slice)
		}
		if s.Columns == nil {
			return seq, nil
		}
		return transformed(seq, s.newProjection), nil
	})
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

// check finds what could go wrong in a split that came from outside, before any file is blamed for it.
func (s *Split) check() error {
	if s.Schema == nil || s.Limit != nil && *s.Limit < 0 || s.Options.BatchSize < 0 {
		return errors.New("the split has no schema, or a negative limit or batch size")
	}
	if _, err := vector.NewBuilder(s.Schema); err != nil {
		return fmt.Errorf("the split's schema: %w", err)
	}
	for _, name := range s.PartitionColumns {
		if s.Schema.Index(name) < 0 {
			return fmt.Errorf("the split's schema lacks its partition column %q", name)
		}
	}
	for _, piece := range s.Pieces {
		if len(piece.PartitionValues) != len(s.PartitionColumns) {
			return fmt.Errorf("%s has %d partition values for %d columns", piece.Path, len(piece.PartitionValues), len(s.PartitionColumns))
		}
	}
	if s.Filter == nil {
		return nil
	}
	_, err := predicate.Bind(s.Filter, s.Schema)
	return err
}

func (s *Split) scanPiece(ctx context.Context, piece *Piece, opts SplitOptions, emit func(*vector.Batch) bool) error {
	f, err := s.Options.open(ctx, opts.FS, piece.Path, piece.FileSize)
	if err != nil {
		return err
	}
	defer f.Close()
	plan, options, err := s.planPiece(f, piece, opts.FS)
	if err != nil {
		return err
	}
	scanner, err := f.Scan(ctx, options)
	if err != nil {
		return err
	}
	defer scanner.Close()
	if opts.addStats != nil {
		defer func() { opts.addStats(scanner.Stats()) }()
	}
	adapter := plan.NewAdapter()
	for batch, err := range scanner.All() {
		if err != nil {
			return err
		}
		if batch, err = adapter.Adapt(batch); err != nil {
			return fmt.Errorf("%s: %w", piece.Path, err)
		}
		if batch.NumRows() > 0 && !emit(batch) {
			break
		}
	}
	return nil
}

func (s *Split) planPiece(f *reader.File, piece *Piece, files storage.FS) (*evolve.Plan, reader.Options, error) {
	supplied, err := s.suppliedValues(piece, files)
	var plan *evolve.Plan
	if err == nil {
		plan, err = evolve.NewPlan(f.Schema(), evolve.Request{
			Schema: s.Schema, Supplied: supplied, RowIndexIn: s.MetadataColumn, Filter: s.Filter, ByFieldID: s.Options.ByFieldID,
		})
	}
	if err != nil {
		return nil, reader.Options{}, fmt.Errorf("%s: %w", piece.Path, err)
	}
	options := plan.Options()
	options.BatchSize, options.SkipChecksums = s.Options.BatchSize, s.Options.SkipChecksums
	options.RowGroups, err = piece.rowGroups(f)
	return plan, options, err
}

// suppliedValues returns the columns that are the same for all rows of a piece.
func (s *Split) suppliedValues(piece *Piece, files storage.FS) (map[string]any, error) {
	values := map[string]any{}
	for i, name := range s.PartitionColumns {
		var err error
		if values[name], err = listing.ParseValue(piece.PartitionValues[i], &s.Schema.Fields[s.Schema.Index(name)].Type); err != nil {
			return nil, fmt.Errorf("partition column %q: %w", name, err)
		}
	}
	if at := s.Schema.Index(s.MetadataColumn); at >= 0 && s.MetadataColumn != "" {
		uri := files.URI(piece.Path)
		all := map[string]any{
			"file_path": uri, "file_name": path.Base(uri), "file_size": piece.FileSize,
			"file_block_start": piece.Start, "file_block_length": piece.End - piece.Start,
			"file_modification_time": piece.ModTime.Truncate(time.Microsecond), "row_index": int64(0),
		}
		wanted := map[string]any{}
		for _, field := range s.Schema.Fields[at].Type.Fields {
			wanted[field.Name] = all[field.Name]
		}
		values[s.MetadataColumn] = wanted
	}
	return values, nil
}

// open opens a file whose size a listing gave.
func (o *FileOptions) open(ctx context.Context, files storage.FS, path string, size int64) (*reader.File, error) {
	source, err := files.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	f, err := reader.OpenSource(ctx, source, reader.OpenOptions{
		Name: path, Size: size, BinaryAsString: o.BinaryAsString, DateTimeRebase: o.DateTimeRebase, Int96Rebase: o.Int96Rebase,
	})
	if err != nil {
		closeSource(source)
	}
	return f, err
}

func closeSource(source reader.Source) {
	if closer, ok := source.(io.Closer); ok {
		closer.Close()
	}
}

// excuse reports the failure of a file and returns nil, if the options say to ignore it.
func (o *FileOptions) excuse(ctx context.Context, err error, path string, report func(Skipped)) error {
	ignore, what := o.IgnoreCorrupt, "ignored the rest of a corrupt file: "
	if errors.Is(err, fs.ErrNotExist) {
		ignore, what = o.IgnoreMissing, "ignored a missing file: "
	}
	if err == nil || !ignore || ctx.Err() != nil || errors.As(err, new(*predicate.FuncError)) {
		return err
	}
	if report != nil {
		report(Skipped{path, what + err.Error()})
	}
	return nil
}
