package scanexec

import (
	"context"
	"slices"
	"unique"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/cache"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/expr/rewrite"
	"github.com/parqvec/parqvec/internal/expr/tree"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/vector"
)

const (
	maxSkippedSchemas = 16
	// skippedPerWorker is the number of files whose checks repay a goroutine.
	skippedPerWorker = 64
)

// skipByCachedFooters returns the pieces less those that the statistics in their cached footers rule out. Such a
// file costs one stat call in place of a scan. Whenever it is in doubt it keeps a piece, whose scan reports any error.
func (r *splitRun) skipByCachedFooters(ctx context.Context) ([]Piece, error) {
	isSupplied := func(p tree.Path) bool {
		return p[0].Name == r.MetadataColumn || slices.Contains(r.PartitionColumns, p[0].Name)
	}
	if r.Filter == nil || slices.ContainsFunc(rewrite.PathsOf(r.Filter), isSupplied) {
		return r.Pieces, nil
	}
	footers := r.files.footers.peek(r.Pieces)
	if footers == nil {
		return r.Pieces, nil
	}
	filters, skipped := cache.Map[unique.Handle[string], *filter.Predicate]{Max: maxSkippedSchemas}, make([]bool, len(r.Pieces))
	workers := parallel.Work{Threads: r.threads, Tasks: len(r.Pieces) / skippedPerWorker}.Workers()
	err := parallel.For(ctx, workers, len(r.Pieces), func(_ context.Context, i int) error {
		piece, f := &r.Pieces[i], footers[i]
		if f == nil || piece.size() < piece.FileSize || len(piece.MissingKeys) > 0 {
			return nil
		}
		where, _ := filters.Get(f.schemaKey(), func() (*filter.Predicate, error) { return r.pushedFilter(f.file.Schema(), piece), nil })
		skipped[i] = where != nil && !f.file.MayMatch(where) && f.fingerprint.IsCurrent()
		return nil
	})
	var kept []Piece
	var stats reader.Stats
	var skippedBytes int64
	for i := range r.Pieces {
		if skipped[i] {
			stats.RowGroupsSkippedByStatistics += int64(footers[i].file.NumRowGroups())
			skippedBytes += r.Pieces[i].size()
		} else {
			kept = append(kept, r.Pieces[i])
		}
	}
	progress.From(ctx).Advance(skippedBytes)
	if r.addStats != nil {
		r.addStats(stats)
	}
	return kept, err
}

// pushedFilter returns the filter for the files of one schema. It is nil if they must be scanned in any case: to
// report that they do not fit, or to compare the partition values that they store.
func (r *splitRun) pushedFilter(stored *vector.Schema, piece *Piece) *filter.Predicate {
	plan, err := r.planSchema(stored, piece)
	if err != nil || slices.ContainsFunc(r.PartitionColumns, func(name string) bool { return listing.FieldNamed(stored.Fields, name) >= 0 }) {
		return nil
	}
	return plan.Options().Filter
}
