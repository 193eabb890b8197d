package scanexec

import (
	"context"
	"slices"

	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/deletes"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

const (
	// largePiece is the size from which one piece keeps all threads busy. Smaller pieces are read concurrently.
	largePiece = 8 << 20
	// These estimate the cost of scanning a file, in decoded bytes, from which the number of workers follows.
	decodedPerStoredByte = 4
	bytesPerOpening      = 512 << 10
)

func (p *Piece) size() int64 { return p.End - p.Start }

func (p *Piece) isLarge() bool { return p.size() >= largePiece }

// A splitRun is one scan of a split.
type splitRun struct {
	*Split
	files      *opener
	planner    *adapt.Planner
	deleteKeys *deletes.Keys
	threads    int
	// stopsEarly says that only the first few rows are wanted, so that nothing is read ahead.
	stopsEarly bool
	// needsPositions makes batches carry their row indexes.
	needsPositions bool
	addStats       func(reader.Stats) // may be nil
}

// batches scans the pieces in order.
func (r splitRun) batches(ctx context.Context) batches {
	return deferred(func() (batches, error) {
		rest, err := r.skipByCachedFooters(ctx)
		if err != nil {
			return nil, err
		}
		if r.stopsEarly {
			return concatenated(len(rest), func(i int) batches { return r.scan(ctx, &rest[i], 1) }), nil
		}
		if slow, ok := r.files.fs.(storage.ParallelFS); ok && len(rest) > 1 {
			return r.scanAhead(ctx, rest, max(1, slow.ParallelReads())), nil
		}
		var groups [][]Piece // each is one large piece, or a run of small ones
		for len(rest) > 0 {
			n := slices.IndexFunc(rest, func(p Piece) bool { return p.isLarge() })
			if n < 0 {
				n = len(rest)
			}
			groups, rest = append(groups, rest[:max(n, 1)]), rest[max(n, 1):]
		}
		return concatenated(len(groups), func(i int) batches { return r.scanGroup(ctx, groups[i]) }), nil
	})
}

func (r *splitRun) scanGroup(ctx context.Context, pieces []Piece) batches {
	work := parallel.Work{Threads: r.threads, Tasks: len(pieces), TaskBytes: parallel.MinTaskBytes}
	for i := range pieces {
		work.Bytes += decodedPerStoredByte*float64(pieces[i].size()) + bytesPerOpening
	}
	if work.Workers() == 1 {
		return concatenated(len(pieces), func(i int) batches { return r.scan(ctx, &pieces[i], r.threads) })
	}
	return concatenatedAhead(ctx, work.Workers(), len(pieces), func(ctx context.Context, i int) batches { return r.scan(ctx, &pieces[i], 1) })
}

func (r *splitRun) scan(ctx context.Context, piece *Piece, threads int) batches {
	return generate(func(emit func(*vector.Batch) bool) error {
		return r.withScan(ctx, piece, threads, fetch.Slots{}, func(s *pieceScan) error { return s.emitAll(emit) })
	})
}
