package scanexec

import (
	"context"
	"sync"

	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// An opener opens the files of a split. Where each takes a request, it does so ahead of their turn, side by side.
type opener struct {
	split *Split
	opts  SplitOptions
	ahead int // the most files that are opened before their turn

	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup

	mu      sync.Mutex
	results []chan opened // for each piece that has been started
}

type opened struct {
	file      *reader.File
	rowGroups []int
	err       error
}

// newOpener returns an opener that must be closed.
func (s *Split) newOpener(ctx context.Context, opts SplitOptions) *opener {
	o := &opener{split: s, opts: opts}
	if parallel, ok := opts.FS.(storage.ParallelFS); ok {
		o.ahead = parallel.ParallelReads() - 1
	}
	o.ctx, o.cancel = context.WithCancel(ctx)
	return o
}

func (o *opener) openNow(ctx context.Context, i int) (*reader.File, []int, error) {
	return o.split.Options.openPiece(ctx, &o.split.Pieces[i], o.opts)
}

// open is like openPiece, and is called once for a piece. The caller closes the file.
func (o *opener) open(ctx context.Context, i int) (*reader.File, []int, error) {
	if o.ahead <= 0 {
		return o.openNow(ctx, i)
	}
	select {
	case result := <-o.start(i):
		return result.file, result.rowGroups, result.err
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}

func (o *opener) start(i int) <-chan opened {
	o.mu.Lock()
	defer o.mu.Unlock()
	for next := len(o.results); next <= i+o.ahead && next < len(o.split.Pieces); next++ {
		result := make(chan opened, 1)
		o.results = append(o.results, result)
		o.working.Go(func() {
			file, rowGroups, err := o.openNow(o.ctx, next)
			result <- opened{file, rowGroups, err}
		})
	}
	return o.results[i]
}

// close closes the files whose turn never came.
func (o *opener) close() {
	o.cancel()
	o.working.Wait()
	for _, result := range o.results {
		close(result)
		if file := (<-result).file; file != nil {
			file.Close()
		}
	}
}
