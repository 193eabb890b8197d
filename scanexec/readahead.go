package scanexec

import (
	"context"
	"sync"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/vector"
)

// readAheadPerThread lets two of the largest files prefetch at once: the one being decoded, and the next.
const readAheadPerThread = 2 * fetch.MaxGroupBytes

// A readAhead keeps a slow file system busy. The pieces within a window of bytes all open their files and prefetch, each on a
// goroutine of its own, but only as many decode as the scan has threads.
type readAhead struct {
	pieces   []Piece
	slots    fetch.Slots
	maxBytes int64

	mu       sync.Mutex
	changed  sync.Cond
	finished []bool
	// The window is the pieces from oldest up to next, of which the unfinished may prefetch that many bytes.
	oldest, next int
	bytes        int64
}

// scanAhead scans pieces in order, with up to parallelReads of them open.
func (r *splitRun) scanAhead(ctx context.Context, pieces []Piece, parallelReads int) batches {
	threads := parallel.Threads(r.threads)
	budget := (*limit.Limits)(&r.Options.Limits).NewBudget(1)
	a := &readAhead{
		pieces: pieces, finished: make([]bool, len(pieces)),
		slots:    fetch.Slots{Reads: make(fetch.Semaphore, parallelReads), Decoders: make(fetch.Semaphore, threads)},
		maxBytes: budget.Allow(min(readAheadPerThread*int64(threads), fetch.MaxScanBytes)),
	}
	a.changed.L = &a.mu
	return concatenatedAhead(ctx, min(len(pieces), max(threads, parallelReads)), len(pieces), func(ctx context.Context, i int) batches {
		return generate(func(emit func(*vector.Batch) bool) error {
			a.enter(i)
			defer a.leave(i)
			if pieces[i].isLarge() {
				return r.withScan(ctx, &pieces[i], threads, fetch.Slots{Reads: a.slots.Reads}, func(s *pieceScan) error { return a.decodeAlone(i, s, emit) })
			}
			return r.withScan(ctx, &pieces[i], 1, a.slots, func(s *pieceScan) error { return a.decodeBesideOthers(s, emit) })
		})
	})
}

// decodeAlone gives a large piece all threads, once the pieces before it are done. Until then it holds only compressed bytes.
func (a *readAhead) decodeAlone(i int, s *pieceScan, emit func(*vector.Batch) bool) error {
	s.scanner.Prefetch()
	a.mu.Lock()
	for a.oldest < i {
		a.changed.Wait()
	}
	a.mu.Unlock()
	for range cap(a.slots.Decoders) {
		a.slots.Decoders.Acquire()
		defer a.slots.Decoders.Release()
	}
	return s.emitAll(emit)
}

// decodeBesideOthers gives a small piece one thread.
func (a *readAhead) decodeBesideOthers(s *pieceScan, emit func(*vector.Batch) bool) error {
	s.scanner.Prefetch()
	a.slots.Decoders.Acquire()
	defer a.slots.Decoders.Release()
	// Free the slot while emit blocks on a full queue, or the piece that the consumer waits for might never get one.
	return s.emitAll(func(batch *vector.Batch) bool {
		a.slots.Decoders.Release()
		defer a.slots.Decoders.Acquire()
		return emit(batch)
	})
}

func (a *readAhead) weight(i int) int64 { return min(a.pieces[i].size(), fetch.MaxGroupBytes) }

// enter waits until piece i fits in the window. Pieces enter in order, so none waits for a later one.
func (a *readAhead) enter(i int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.next < i || a.oldest < i && a.bytes+a.weight(i) > a.maxBytes {
		a.changed.Wait()
	}
	a.next++
	a.bytes += a.weight(i)
	a.changed.Broadcast()
}

func (a *readAhead) leave(i int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.finished[i] = true
	a.bytes -= a.weight(i)
	for a.oldest < a.next && a.finished[a.oldest] {
		a.oldest++
	}
	a.changed.Broadcast()
}
