package reader

import (
	"context"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/prune"
)

// Pruning is a set of the predicate pushdown steps, by which a filtered scan skips data that cannot match.
type Pruning uint

// The steps, in the order in which they are tried.
const (
	PruneStatistics Pruning = 1 << iota
	PruneBloomFilters
	PruneDictionaries
	// PrunePageIndex also lets any scan find the page of a row without reading those before it.
	PrunePageIndex

	// PruneAll also includes any steps that later releases add.
	PruneAll = ^Pruning(0)
)

// MayMatch reports false if the statistics in the footer show that no row passes the filter. It reads
// nothing. It reports true for a filter that is nil or invalid, and for an encrypted file.
func (f *File) MayMatch(where *filter.Predicate) bool {
	if where == nil || f.crypt != nil { // its statistics may need a key
		return true
	}
	program, err := eval.BindStored(where, f.Schema(), f.schema.StoredAt)
	if err != nil {
		return true
	}
	pruner := prune.New(program.NewEvaluator(), f.footer, f.schema, prune.NewIndexes(nil, f.writer, f.dataEnd))
	for index := range f.footer.RowGroups {
		f.openPruner(context.Background(), pruner, index)
		if !pruner.ByStatistics() {
			return true
		}
	}
	return false
}

func (f *File) openPruner(ctx context.Context, pruner *prune.Pruner, index int) {
	pruner.Open(f.footer.RowGroups[index].NumRows, func(dst *format.Chunk, column int) (*crypt.Cipher, error) {
		return f.chunk(ctx, dst, index, column)
	})
}

// statisticsRuleOut opens the pruner on a row group, and reports whether its statistics rule
// it out. It reads nothing.
func (f *rowFilter) statisticsRuleOut(index int) bool {
	g := f.group
	g.file.openPruner(g.ctx, f.pruner, index)
	return g.opts.DisablePruning&PruneStatistics == 0 && (f.rangesRuleOut(index) || f.pruner.ByStatistics())
}

// prune removes the rows that metadata rules out from the row group's chosen rows. If any remain, the
// filter's columns are left open.
func (f *rowFilter) prune() (err error) {
	g := f.group
	uses := func(step Pruning) bool { return g.opts.DisablePruning&step == 0 }
	ruledOut := false
	drop := func(counter *int64) error {
		g.rows.ranges = g.rows.ranges[:0]
		if err == nil {
			*counter++
		}
		return err
	}

	f.predicate.ForgetDictionaries()
	if f.statisticsRuleOut(g.index) {
		return drop(&g.counts.RowGroupsSkippedByStatistics)
	}
	if uses(PruneBloomFilters) {
		if ruledOut, err = f.pruner.ByBloomFilters(); ruledOut || err != nil {
			return drop(&g.counts.RowGroupsSkippedByBloomFilters)
		}
	}
	if err := f.open(); err != nil {
		return err
	}
	if uses(PruneDictionaries) {
		load := func(input, leaf int) (*column.Data, error) { return f.inputs[input].column.Dictionary(leaf) }
		if ruledOut, err = f.pruner.ByDictionaries(load); ruledOut || err != nil {
			return drop(&g.counts.RowGroupsSkippedByDictionaries)
		}
	}
	if uses(PrunePageIndex) {
		var candidates []int64
		candidates, err = f.pruner.ByPageIndex(g.chunks[:f.numChunks])
		g.rows.ranges = intersect(nil, g.rows.ranges, candidates...)
		if g.done() || err != nil {
			return drop(&g.counts.RowGroupsSkippedByPageIndex)
		}
	}
	return nil
}
