package listing

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/parqvec/parqvec/scanexec/storage"
)

// listAhead lists side by side those of the directories that are sure to be
// entered, if the file system gains from that.
func (x *Index) listAhead(ctx context.Context, dirs []*directory, willEnter func(*directory) bool) error {
	fsys, ok := x.fsys.(storage.ParallelFS)
	if !ok || len(dirs) < 2 {
		return nil
	}
	dirs = slices.DeleteFunc(slices.Clone(dirs), func(d *directory) bool { return !willEnter(d) })
	if err := x.takeTurn(ctx); err != nil {
		return err
	}
	defer x.endTurn()
	dirs = slices.DeleteFunc(dirs, func(d *directory) bool {
		_, known := x.listings[d.path]
		return known || d.filled
	})
	found := make([][]storage.Entry, len(dirs))
	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(max(1, fsys.ParallelReads()))
	for i, d := range dirs {
		requests.Go(func() (err error) {
			found[i], err = x.listNow(ctx, d.path)
			return err
		})
	}
	if err := requests.Wait(); err != nil {
		return err
	}
	for i, d := range dirs {
		x.listings[d.path] = found[i]
	}
	return nil
}
