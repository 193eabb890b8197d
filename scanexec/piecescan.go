package scanexec

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/deletes"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// scanFile emits the rows of a piece with the split's schema, until emit reports false.
func (r *splitRun) scanFile(ctx context.Context, f openFile, piece *Piece, threads int, emit func(*vector.Batch) bool) (err error) {
	var rowGroups []int // nil for all
	if piece.Start > 0 || piece.End < piece.FileSize {
		if rowGroups, err = f.footer.rowGroupsIn(ctx, piece); err != nil || len(rowGroups) == 0 {
			return err
		}
	}
	plan, err := r.planFile(ctx, f.File, piece)
	if err != nil {
		return err
	}
	if err := r.checkStoredKeys(ctx, f.File, piece, rowGroups); err != nil {
		return err
	}
	deleted, err := r.deletedRows(ctx, f.File, piece)
	if err != nil {
		return fmt.Errorf("%s: %w", piece.Path, err)
	}
	options := plan.Options()
	options.BatchSize, options.SkipChecksums = r.Options.BatchSize, r.Options.SkipChecksums
	options.Threads, options.RowGroups, options.RowRanges = threads, rowGroups, piece.rows
	options.RowIndexes = options.RowIndexes || deleted != nil || r.needsPositions
	options.KeepDictionaries = batchdata.AcceptsDictionaries(ctx)
	scanner, err := f.Scan(ctx, options)
	if err != nil {
		return err
	}
	defer func() {
		scanner.Close()
		if r.addStats != nil {
			r.addStats(scanner.Stats())
		}
	}()
	// A scan may be answered from a cached footer without any read, so check that the file has not changed.
	verify := func() error {
		if !f.unverified {
			return nil
		}
		f.unverified = false
		if scanner.Stats().ReadCalls > 0 {
			return nil
		}
		_, err := r.files.currentVersion(ctx, f.footer.id)
		return err
	}
	var adapter *adapt.Adapter // made at the first batch, since many files have no matching row
	defer func() {
		if adapter != nil {
			adapter.Release()
		}
	}()
	for batch, err := range scanner.Batches() {
		if err == nil {
			err = verify()
		}
		if err == nil && deleted != nil {
			batch, err = deleted.Drop(batch)
		}
		if err != nil {
			return err
		}
		if adapter == nil {
			adapter = plan.NewAdapter()
		}
		if batch, err = adapter.Adapt(batch); err != nil {
			return schemaMismatch{fmt.Errorf("%s: %w", piece.Path, err)}
		}
		if batch.NumRows() > 0 && !emit(batch) {
			return nil
		}
	}
	return verify()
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
