package scanexec

import (
	"context"
	"slices"

	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

const (
	// largePiece bytes keep all threads busy by themselves. Smaller pieces are read side by side.
	largePiece = 8 << 20
	// These turn the sizes of files into the bytes of decoding that take as long as their scan.
	decodedPerStoredByte = 4
	bytesPerOpening      = 512 << 10
)

func (p *Piece) size() int64 { return p.End - p.Start }

func (p *Piece) isLarge() bool { return p.size() >= largePiece }

// A splitRun is one scan of a split.
type splitRun struct {
	*Split
	files   *opener
	planner *adapt.Planner
	threads int
	// stopsEarly says that only the first few rows are wanted, so that nothing is read ahead.
	stopsEarly bool
	addStats   func(reader.Stats) // may be nil
}

// batches scans the pieces in order.
func (r splitRun) batches(ctx context.Context) batches {
	return deferred(func() (batches, error) {
		var groups [][]Piece // a large piece, or all the small ones between two
		for rest := r.Pieces; len(rest) > 0; {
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
	decoders := work.Workers()
	workers := decoders
	if slow, ok := r.files.fs.(storage.ParallelFS); ok {
		workers = max(decoders, min(len(pieces), slow.ParallelReads())) // the others wait for their footers
	}
	switch {
	case r.stopsEarly:
		return concatenated(len(pieces), func(i int) batches { return r.scan(ctx, &pieces[i], 1, nil) })
	case workers == 1:
		return concatenated(len(pieces), func(i int) batches { return r.scan(ctx, &pieces[i], r.threads, nil) })
	}
	var slots decoderSlots
	if workers > decoders {
		slots = make(decoderSlots, decoders)
	}
	return concatenatedAhead(ctx, workers, len(pieces), func(ctx context.Context, i int) batches { return r.scan(ctx, &pieces[i], 1, slots) })
}

// decoderSlots bound the workers that decode at one time. Nil has no bound.
type decoderSlots chan struct{}

func (s decoderSlots) acquire() {
	if s != nil {
		s <- struct{}{}
	}
}

func (s decoderSlots) release() {
	if s != nil {
		<-s
	}
}

func (r *splitRun) scan(ctx context.Context, piece *Piece, threads int, slots decoderSlots) batches {
	return generate(func(emit func(*vector.Batch) bool) error {
		ctx, finish := progress.Part(ctx, piece.size())
		defer finish()
		f, err := r.files.open(ctx, piece.id())
		if err != nil {
			return r.files.excuse(ctx, err, piece.Path)
		}
		defer f.Close()
		slots.acquire()
		defer slots.release()
		// A worker that waits for room in the queue must not keep the first piece from being decoded.
		err = r.scanFile(ctx, f, piece, threads, func(batch *vector.Batch) bool {
			slots.release()
			defer slots.acquire()
			return emit(batch)
		})
		return r.files.excuse(ctx, err, piece.Path)
	})
}
