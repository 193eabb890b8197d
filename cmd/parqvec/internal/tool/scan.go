// Package tool does the work of the parqvec commands. It scans through the
// public API, and knows nothing of flags or exit codes.
package tool

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strconv"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/vector"
)

// A Scan reads one file through package reader, and anything else as a dataset through package scanexec.
type Scan struct {
	Input
	Options     reader.Options
	Pick        Pick
	MergeSchema bool
	UserSchema  *vector.Schema // nil to infer it

	// flatBatchSize replaces the default batch size for one file, unless nested columns may make its rows long.
	flatBatchSize int
	// asDataset reads even one file through package scanexec.
	asDataset bool
}

// isOneFile reports whether package reader can do the scan by itself.
func (s Scan) isOneFile(ctx context.Context) bool {
	return len(s.Paths) == 1 && !s.asDataset && s.UserSchema == nil && len(s.SourceOptions) == 0 && s.isFile(ctx, s.Paths[0])
}

type batches = iter.Seq2[*vector.Batch, error]

// withBatches calls use with the scan's schema and its batches.
func (s Scan) withBatches(ctx context.Context, use func(*vector.Schema, batches) error) error {
	if !s.isOneFile(ctx) {
		return s.withFrame(ctx, scanexec.NewSession(), func(frame *scanexec.Frame) error { return use(frame.Schema(), frame.Batches(ctx)) })
	}
	return s.withFile(ctx, s.Paths[0], func(f *reader.File) error {
		if !slices.ContainsFunc(f.Schema().Fields, func(field vector.Field) bool { return len(field.Type.Fields) > 0 }) {
			s.Options.BatchSize = cmp.Or(s.Options.BatchSize, s.flatBatchSize)
		}
		if s.Pick.isSet() {
			return s.Pick.withBatchesOf(ctx, f, s.Options, use)
		}
		scanner, err := f.Scan(ctx, s.Options)
		if err != nil {
			return err
		}
		defer scanner.Close()
		return use(scanner.Schema(), scanner.Batches())
	})
}

// forEach calls use with the scan's batches in any order, on as many workers as the options allow.
func (s Scan) forEach(ctx context.Context, use func(batch *vector.Batch, worker int) error) error {
	if !s.isOneFile(ctx) {
		return s.withFrame(ctx, scanexec.NewSession(), func(frame *scanexec.Frame) error {
			return frame.ForEach(ctx, func(batch *vector.Batch, from scanexec.Origin) error { return use(batch, from.Worker) })
		})
	}
	return s.withFile(ctx, s.Paths[0], func(f *reader.File) error {
		if s.Pick.isSet() {
			return each(s.Pick.ofFile(ctx, f, s.Options), func(batch *vector.Batch) error { return use(batch, 0) })
		}
		return f.ForEach(ctx, s.Options, func(batch *vector.Batch, from reader.Origin) error { return use(batch, from.Worker) })
	})
}

func (s Scan) withFrame(ctx context.Context, session *scanexec.Session, use func(*scanexec.Frame) error) error {
	table, err := s.load(ctx, session, s.UserSchema, map[string]string{
		"parqvec.threads": strconv.Itoa(s.Options.Threads),
		"spark.sql.parquet.columnarReaderBatchSize": strconv.Itoa(s.Options.BatchSize),
		"spark.sql.parquet.mergeSchema":             strconv.FormatBool(s.MergeSchema),
		"skipChecksums":                             strconv.FormatBool(s.Options.SkipChecksums),
	}, s.Paths...)
	if err != nil {
		return err
	}
	frame, err := s.query(table)
	if err == nil {
		err = use(frame)
	}
	for _, skipped := range table.Skipped() {
		s.Warn(skipped)
	}
	return err
}

func (s Scan) query(frame *scanexec.Frame) (_ *scanexec.Frame, err error) {
	opts := &s.Options
	if opts.Filter != nil {
		frame, err = frame.Where(opts.Filter)
	}
	if opts.Columns != nil && err == nil {
		frame, err = frame.Columns(opts.Columns...)
	}
	if err == nil {
		frame, err = s.Pick.ofFrame(frame)
	}
	if opts.Offset > 0 && err == nil {
		frame, err = frame.Offset(opts.Offset)
	}
	if opts.Limit != nil && err == nil {
		frame, err = frame.Limit(*opts.Limit)
	}
	return frame, err
}

// each calls use with each item, until either fails.
func each[T any](seq iter.Seq2[T, error], use func(T) error) error {
	for item, err := range seq {
		if err == nil {
			err = use(item)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
