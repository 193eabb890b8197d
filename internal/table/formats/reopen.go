package formats

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/table/dataset"
)

// reopening lets a table in a session's catalog follow its log, for as long as its columns stay the same.
type reopening struct {
	table   *dataset.Table
	open    dataset.Format
	request dataset.Request

	mu    sync.Mutex
	index dataset.Index // nil until a relisted table is first used
}

func (x *reopening) Table() *dataset.Table { return x.table }

func (x *reopening) Relist(report func(path, reason string)) dataset.Index {
	other := &reopening{table: new(*x.table), open: x.open, request: x.request}
	other.request.Listing.Report, other.table.IndexName = report, dataset.WithoutVersion(x.table.IndexName)
	if x.table.Inferred { // each file is then checked against the schema, as those of a folder are
		other.request.Schema, other.table.Unchecked = x.table.Schema, true
	}
	return other
}

func (x *reopening) Files(ctx context.Context, where *filter.Predicate) ([]dataset.File, error) {
	index, err := x.current(ctx)
	if err != nil {
		return nil, err
	}
	return index.Files(ctx, where)
}

func (x *reopening) current(ctx context.Context) (dataset.Index, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.index != nil {
		return x.index, nil
	}
	index, err := x.open(ctx, x.request)
	if err != nil {
		return nil, err
	}
	was, now := x.table, index.Table()
	if !reflect.DeepEqual([]any{was.Schema, was.Partitions, was.Log}, []any{now.Schema, now.Partitions, now.Log}) {
		return nil, fmt.Errorf("the columns of %s: %w: drop the table, and create it again", x.request.Paths[0], errs.ErrChanged)
	}
	x.index = index
	return index, nil
}
