package spark

import (
	"context"
	"iter"
	"time"

	"github.com/parqvec/parqvec/scanexec"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// maxReadAheadBytes bounds the memory of a piece that waits for its turn.
const maxReadAheadBytes = 1 << 20

// byPiece scans a split with an empty batch between its pieces, and no other, so that the connector knows each row's file.
// On remote storage it starts small pieces early, to overlap their round trips.
func byPiece(ctx context.Context, split scanexec.Split, opts scanexec.SplitOptions, schema *vector.Schema) batches {
	var window int
	if remote, ok := opts.FS.(storage.ParallelFS); ok && split.Limit == nil {
		window = remote.ParallelReads()
	}
	if split.MetadataColumn != "" {
		opts.FS = javaURIs{opts.FS}
	}
	return func(yield func(*vector.Batch, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		empty, err := vector.NewBuilder(schema)
		if err != nil {
			yield(nil, err)
			return
		}
		var numRows int64
		scans := make([]batches, len(split.Pieces))
		for i := range scans {
			for j := i + 1; j < min(i+window, len(scans)); j++ {
				if scans[j] == nil && split.Pieces[j].End-split.Pieces[j].Start <= maxReadAheadBytes {
					scans[j] = started(ctx, onePiece(split, j, numRows).Batches(ctx, opts))
				}
			}
			if scans[i] == nil {
				scans[i] = onePiece(split, i, numRows).Batches(ctx, opts)
			}
			for batch, err := range scans[i] {
				if err != nil {
					yield(nil, err)
					return
				}
				numRows += int64(batch.NumRows())
				if batch.NumRows() > 0 && !yield(batch, nil) {
					return
				}
			}
			scans[i] = nil
			isLast := i == len(scans)-1 || split.Limit != nil && numRows == *split.Limit
			if isLast || !yield(empty.Batch(), nil) {
				return
			}
		}
	}
}

// onePiece returns a split of piece i alone, whose limit allows for the rows before it.
func onePiece(split scanexec.Split, i int, rowsBefore int64) *scanexec.Split {
	piece := split.Pieces[i]
	piece.ModTime = piece.ModTime.Truncate(time.Millisecond) // Hadoop's precision, for _metadata
	split.Pieces = []scanexec.Piece{piece}
	if split.Limit != nil {
		split.Limit = new(*split.Limit - rowsBefore)
	}
	return &split
}

// started reads the first batch of input in the background. The result can be used once, and is dropped when ctx ends.
func started(ctx context.Context, input batches) batches {
	next, stop := iter.Pull2(input)
	var (
		batch *vector.Batch
		err   error
		ok    bool
	)
	ready := make(chan struct{})
	go func() {
		batch, err, ok = next()
		select {
		case ready <- struct{}{}:
		case <-ctx.Done():
			stop()
		}
	}()
	return func(yield func(*vector.Batch, error) bool) {
		select {
		case <-ready:
		case <-ctx.Done():
			yield(nil, ctx.Err())
			return
		}
		defer stop()
		for ok && yield(batch, err) {
			batch, err, ok = next()
		}
	}
}
