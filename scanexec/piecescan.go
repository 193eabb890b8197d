package scanexec

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/deletes"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// A pieceScan is the scan of one piece, ready to decode.
type pieceScan struct {
	ctx     context.Context
	files   *opener
	file    openFile
	piece   *Piece
	plan    *adapt.Plan
	deleted *deletes.Positions // nil if no row is
	scanner *reader.Scanner
}

// withScan opens a piece, and calls use unless it has no row groups, or is a file that the options say to ignore.
func (r *splitRun) withScan(ctx context.Context, piece *Piece, threads int, slots fetch.Slots, use func(*pieceScan) error) (err error) {
	ctx, finish := progress.Part(ctx, piece.size())
	defer finish()
	defer func() { err = r.files.ignoreIfAllowed(ctx, err, piece.Path) }()

	s := &pieceScan{ctx: ctx, files: r.files}
	if s.file, s.piece, err = r.files.openPiece(ctx, piece); err != nil {
		return err
	}
	defer s.file.Close()
	if err := r.prepare(s, threads, slots); err != nil || s.scanner == nil {
		return err
	}
	defer func() {
		s.scanner.Close()
		if r.addStats != nil {
			r.addStats(s.scanner.Stats())
		}
	}()
	return use(s)
}

// prepare plans the scan of an open file. It leaves the scanner nil if no row group lies in the piece.
func (r *splitRun) prepare(s *pieceScan, threads int, slots fetch.Slots) (err error) {
	ctx, f, piece := s.ctx, s.file, s.piece
	var rowGroups []int // nil for all
	if piece.Start > 0 || piece.End < piece.FileSize {
		if rowGroups, err = f.footer.rowGroupsIn(ctx, piece); err != nil || len(rowGroups) == 0 {
			return err
		}
	}
	if s.plan, err = r.planFile(ctx, f.File, piece); err != nil {
		return err
	}
	if err := r.checkStoredKeys(ctx, f.File, piece, rowGroups); err != nil {
		return err
	}
	if s.deleted, err = r.deletedRows(ctx, f.File, piece); err != nil {
		return fmt.Errorf("%s: %w", piece.Path, err)
	}
	options := s.plan.Options()
	options.BatchSize, options.SkipChecksums = r.Options.BatchSize, r.Options.SkipChecksums
	options.Threads, options.RowGroups, options.RowRanges = threads, rowGroups, piece.rows
	options.RowIndexes = options.RowIndexes || s.deleted != nil || r.needsPositions
	options.KeepDictionaries = batchdata.AcceptsDictionaries(ctx)
	s.scanner, err = f.Scan(fetch.WithSlots(ctx, slots), options)
	return err
}

// emitAll emits the rows of the piece with the split's schema, until emit reports false.
func (s *pieceScan) emitAll(emit func(*vector.Batch) bool) error {
	var adapter *adapt.Adapter // made at the first batch, since many files have no matching row
	defer func() {
		if adapter != nil {
			adapter.Release()
		}
	}()
	for batch, err := range s.scanner.Batches() {
		if err == nil {
			err = s.verify()
		}
		if err == nil && s.deleted != nil {
			batch, err = s.deleted.Drop(batch)
		}
		if err != nil {
			return err
		}
		if adapter == nil {
			adapter = s.plan.NewAdapter()
		}
		if batch, err = adapter.Adapt(batch); err != nil {
			return schemaMismatch{fmt.Errorf("%s: %w", s.piece.Path, err)}
		}
		if batch.NumRows() > 0 && !emit(batch) {
			return nil
		}
	}
	return s.verify()
}

// verify checks once that the file has not changed, if the scan was answered from a cached footer without any read.
func (s *pieceScan) verify() error {
	source := s.file.unverified
	if source == nil || source.hasAnswered.Load() {
		return nil
	}
	s.file.unverified = nil
	_, err := s.files.currentVersion(s.ctx, s.file.footer.id)
	return err
}

// deletedRows returns nil if the table has deleted no row of a file.
func (r *splitRun) deletedRows(ctx context.Context, f *reader.File, piece *Piece) (*deletes.Positions, error) {
	deleted, err := piece.deletes.Positions(ctx, r.files.fs, limit.Limits(r.Options.Limits), f.NumRows())
	if deleted == nil {
		return nil, err
	}
	supplied, err := r.suppliedValues(piece, r.files.fs)
	if err != nil {
		return nil, err
	}
	return deleted, r.deleteKeys.Attach(ctx, deleted, piece.deletes, f, supplied)
}

// planFile matches a file with the split's schema. A column that holds no value may have any type.
func (r *splitRun) planFile(ctx context.Context, f *reader.File, piece *Piece) (*adapt.Plan, error) {
	if plan, err := r.planSchema(f.Schema(), piece); err == nil {
		return plan, nil
	}
	return r.planSchema(dataset.UntypeAllNull(ctx, f), piece)
}

func (r *splitRun) planSchema(stored *vector.Schema, piece *Piece) (*adapt.Plan, error) {
	if err := r.checkFit(stored, piece); err != nil {
		return nil, err
	}
	supplied, err := r.suppliedValues(piece, r.files.fs)
	var plan *adapt.Plan
	if err == nil {
		plan, err = r.planner.Plan(stored, supplied)
	}
	if err != nil {
		return nil, schemaMismatch{fmt.Errorf("%s: %w", piece.Path, err)}
	}
	for _, id := range piece.neededIDs {
		if field := plan.Lacking(id); field != nil {
			err := errs.Unsupported("it lacks the field %q, and a partition value cannot stand in for a nested field or for bytes that are not text", field.Name)
			return nil, schemaMismatch{fmt.Errorf("%s: %w", piece.Path, err)}
		}
	}
	return plan, nil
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
