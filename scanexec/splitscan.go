package scanexec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"path"
	"slices"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/internal/text/sparktext"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// SplitOptions say where a split runs. The zero value reads local files.
type SplitOptions struct {
	// FS is where paths lead. Nil means storage.Local().
	FS storage.FS
	// Decryption is as in [LoadOptions]. A split holds no key, so each worker brings its own.
	Decryption func(path string) reader.Decryption
	// Report, if not nil, is told of each file that the split's options make it drop.
	// Workers may call it at the same time.
	Report func(Skipped)
	// Threads is the most goroutines that decode, and so the most files open at once,
	// but for those that a storage.ParallelFS opens ahead. 0 means GOMAXPROCS.
	Threads int

	addStats func(reader.Stats)
	footers  *footerCache // of the plan, if the split is run by one
}

// Batches scans the split's pieces in order. No batch is empty, and each
// is lent until the loop moves on or ends.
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
		seq := s.scanPieces(ctx, opts)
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

// Large files keep all threads busy by themselves. Small ones are read side by
// side, if there are enough of them or of their bytes to be worth a goroutine.
const (
	largePiece  = 8 << 20
	manyPieces  = 16
	enoughBytes = 2 << 20
)

func (s *Split) scanPieces(ctx context.Context, opts SplitOptions) batches {
	return func(yield func(*vector.Batch, error) bool) {
		run := *s
		run.Filter = s.coercedFilter()
		files := run.newOpener(ctx, opts)
		defer files.close()
		run.scanFiles(ctx, files, opts)(yield)
	}
}

// coercedFilter returns the filter in the form that is evaluated.
func (s *Split) coercedFilter() *filter.Predicate {
	if len(s.PartitionColumns) == 0 {
		return s.Filter
	}
	return dataset.Coerce(s.Filter, s.Schema, func(i int) bool { return slices.Contains(s.PartitionColumns, s.Schema.Fields[i].Name) })
}

func (s *Split) scanFiles(ctx context.Context, files *opener, opts SplitOptions) batches {
	piece := func(ctx context.Context, i int) batches {
		return generate(func(emit func(*vector.Batch) bool) error {
			ctx, finish := progress.Part(ctx, s.Pieces[i].End-s.Pieces[i].Start)
			defer finish()
			f, rowGroups, err := files.open(ctx, i)
			if f != nil {
				defer f.Close()
				err = s.scanPiece(ctx, f, rowGroups, &s.Pieces[i], opts, emit)
			}
			return s.Options.excuse(ctx, err, s.Pieces[i].Path, opts.Report)
		})
	}
	var size int64
	for _, p := range s.Pieces {
		size += p.End - p.Start
	}
	n := len(s.Pieces)
	if workers := min(parallel.Threads(opts.Threads), n); workers > 1 && size/int64(n) < largePiece && (n >= manyPieces || size >= enoughBytes) {
		opts.Threads = 1
		return concatenatedAhead(ctx, workers, n, piece)
	}
	return concatenated(n, func(i int) batches { return piece(ctx, i) })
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
	if err := (*limit.Limits)(&s.Options.Limits).Validate(); err != nil {
		return err
	}
	if _, err := vector.NewBuilder(s.Schema); err != nil {
		return fmt.Errorf("the split's schema: %w", err)
	}
	if s.Inference != nil && s.Inference.Columns != nil {
		if _, err := vector.NewBuilder(s.Inference.Columns); err != nil {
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

func (s *Split) scanPiece(ctx context.Context, f *reader.File, rowGroups []int, piece *Piece, opts SplitOptions, emit func(*vector.Batch) bool) error {
	if err := s.checkFit(ctx, f, piece, rowGroups); err != nil {
		return err
	}
	plan, options, err := s.planPiece(f, piece, opts.FS)
	if err != nil {
		return err
	}
	options.Threads, options.RowGroups = opts.Threads, rowGroups
	scanner, err := f.Scan(ctx, options)
	if err != nil {
		return err
	}
	defer func() {
		if scanner.Close(); opts.addStats != nil {
			opts.addStats(scanner.Stats())
		}
	}()
	adapter := plan.NewAdapter()
	for batch, err := range scanner.Batches() {
		if err != nil {
			return err
		}
		if batch, err = adapter.Adapt(batch); err != nil {
			return misfit{fmt.Errorf("%s: %w", piece.Path, err)}
		}
		if batch.NumRows() > 0 && !emit(batch) {
			break
		}
	}
	return nil
}

func (s *Split) planPiece(f *reader.File, piece *Piece, files storage.FS) (*adapt.Plan, reader.Options, error) {
	supplied, err := s.suppliedValues(piece, files)
	var plan *adapt.Plan
	if err == nil {
		plan, err = adapt.NewPlan(f.Schema(), adapt.Request{
			Schema: s.Schema, Supplied: supplied, RowIndexIn: s.MetadataColumn, Filter: s.Filter,
			ByFieldID: s.Options.ByFieldID, ExactNames: s.ExactNames,
		})
	}
	if err != nil {
		return nil, reader.Options{}, misfit{fmt.Errorf("%s: %w", piece.Path, err)}
	}
	options := plan.Options()
	options.BatchSize, options.SkipChecksums = s.Options.BatchSize, s.Options.SkipChecksums
	return plan, options, nil
}

// suppliedValues returns the columns that are the same for all rows of a piece.
func (s *Split) suppliedValues(piece *Piece, files storage.FS) (map[string]any, error) {
	values := map[string]any{}
	for i, name := range s.PartitionColumns {
		if slices.Contains(piece.MissingKeys, i) {
			continue
		}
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

// open opens a file as a listing found it.
func (o *FileOptions) open(ctx context.Context, opts SplitOptions, file listing.File) (*reader.File, error) {
	var decryption reader.Decryption
	if opts.Decryption != nil {
		decryption = opts.Decryption(file.Path)
	}
	if file.Version == "" { // as in a split of the first release, or on a file system that has none
		if now, err := opts.FS.Stat(ctx, file.Path); err == nil && file.Size > 0 && now.Size != file.Size {
			return nil, fmt.Errorf("%s: %w", file.Path, reader.ErrChanged)
		}
	}
	source, err := opts.FS.Open(ctx, file.Path, file.Version)
	if err != nil {
		return nil, err
	}
	f, err := reader.OpenSource(ctx, source, reader.OpenOptions{
		Name: file.Path, Size: file.Size, BinaryAsString: o.BinaryAsString, DateTimeRebase: o.DateTimeRebase, Int96Rebase: o.Int96Rebase, Limits: o.Limits,
		Decryption: decryption,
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
	switch {
	case errors.Is(err, reader.ErrKey): // whatever the callback's error matches
		ignore = false
	case errors.Is(err, fs.ErrNotExist):
		ignore, what = o.IgnoreMissing, "ignored a missing file: "
	case errors.Is(err, errs.ErrTransfer) || errors.Is(err, reader.ErrChanged) || errors.As(err, new(misfit)):
		ignore = false
	}
	if err == nil || !ignore || ctx.Err() != nil || errors.Is(err, reader.ErrLimit) || errors.As(err, new(*eval.FuncError)) {
		return err
	}
	if report != nil {
		report(Skipped{path, what + err.Error()})
	}
	return nil
}
