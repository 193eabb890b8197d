package fetch

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
)

const (
	// MaxGroupBytes are prefetched for one row group, which keeps a fast network busy.
	MaxGroupBytes = 32 << 20
	// MaxScanBytes are prefetched for all the workers of a scan together.
	MaxScanBytes = 256 << 20
	// maxPlannedGroups bounds the row groups that are planned before they are opened.
	maxPlannedGroups = 128
)

// A Planner returns the next row group of a scan: its sequence number, and what it is likely to read.
type Planner func() (sequence int, reads []Read, ok bool)

// A Prefetcher reads from a slow source for all the workers of a scan, in parallel
// and before they ask. Each open row group may hold byteBudget bytes, and all later
// ones together as many. A wrong plan costs only time: bytes that were not prefetched
// are read on demand, and a failed prefetch is an error only for a worker that needs its bytes.
type Prefetcher struct {
	PrefetchOptions
	source  countedSource
	slots   Slots
	working sync.WaitGroup

	mu          sync.Mutex
	byteBudget  int64
	holdsAll    bool
	groups      []*Group // by sequence number
	lastPlanned int      // a sequence number
	inFlight    int
	needed      Speculation // the most speculative kind of read that the last row group needed
}

// PrefetchOptions describe a scan.
type PrefetchOptions struct {
	Context       context.Context
	Source        Source
	ParallelReads int
	Workers       int
	Budget        *limit.Budget
	PlanNext      Planner

	// Known holds bytes that are in memory already, from KnownStart to the end of the file's data.
	Known      []byte
	KnownStart int64
}

// NewPrefetcher returns a prefetcher that must be closed. It reads nothing until it is started, or a row group is opened.
func NewPrefetcher(opts PrefetchOptions) *Prefetcher {
	byteBudget := opts.Budget.Allow(min(MaxGroupBytes, MaxScanBytes/int64(opts.Workers)))
	return &Prefetcher{PrefetchOptions: opts, source: countedSource{Source: opts.Source}, slots: slotsOf(opts.Context), byteBudget: byteBudget}
}

// Start begins to read the first row groups.
func (a *Prefetcher) Start() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.advance()
}

// HoldAll makes a scan of that many bytes keep them all until it ends, so that several workers can share a row group. It
// reports false if they are too many. No row group may be open yet.
func (a *Prefetcher) HoldAll(bytes float64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if most := a.Budget.Allow(MaxScanBytes); bytes <= float64(most) {
		a.byteBudget, a.holdsAll = most, true
	}
	return a.holdsAll
}

// A Group is the reads of one row group. It serves one worker, unless the prefetcher holds all its bytes.
type Group struct {
	prefetcher *Prefetcher
	sequence   int
	segments   []*segment // by position
	held       int64      // bytes of the started segments

	isOpen, isPlanned bool
	needed            Speculation // the most speculative kind of read that was needed so far
}

// Open starts on the row group with that sequence number. Each of its workers calls it once.
func (a *Prefetcher) Open(sequence int) *Group {
	a.mu.Lock()
	defer a.mu.Unlock()
	for more := true; more && a.lastPlanned < sequence; {
		more = a.planNext()
	}
	i, found := slices.BinarySearchFunc(a.groups, sequence, func(g *Group, sequence int) int { return cmp.Compare(g.sequence, sequence) })
	if !found {
		a.groups = slices.Insert(a.groups, i, &Group{prefetcher: a, sequence: sequence})
	}
	g := a.groups[i]
	g.isOpen = true
	a.advance()
	return g
}

// planNext adds the next row group, and reports false if there is none.
func (a *Prefetcher) planNext() bool {
	sequence, reads, ok := a.PlanNext()
	a.lastPlanned = max(a.lastPlanned, sequence)
	if len(reads) > 0 {
		g := &Group{prefetcher: a, sequence: sequence}
		g.expect(reads, 1)
		a.groups = append(a.groups, g)
	}
	return ok
}

// advance starts as many reads as the byte budgets and the connections allow, the soonest needed first.
func (a *Prefetcher) advance() {
	shared := a.byteBudget
	for i := 0; a.inFlight < a.ParallelReads; i++ {
		for i == len(a.groups) {
			if i >= a.Workers+maxPlannedGroups || !a.planNext() {
				return
			}
		}
		if g := a.groups[i]; g.isOpen {
			g.fill(a.byteBudget)
		} else if !g.fill(shared - a.heldAfter(i)) {
			return
		} else {
			shared -= g.held
		}
	}
}

// heldAfter returns the bytes held by the unopened row groups after group i.
func (a *Prefetcher) heldAfter(i int) (n int64) {
	for _, g := range a.groups[i+1:] {
		if !g.isOpen {
			n += g.held
		}
	}
	return n
}

// Counts returns the reads from the source so far.
func (a *Prefetcher) Counts() (calls, bytes int64) {
	return a.source.calls.Load(), a.source.bytes.Load()
}

// A countedSource counts the reads that reach it. A prefetch may be cancelled before it does.
type countedSource struct {
	Source
	calls, bytes atomic.Int64
}

func (s *countedSource) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	s.calls.Add(1)
	s.bytes.Add(int64(len(p)))
	return s.Source.ReadAt(ctx, p, offset)
}

// Close cancels the reads in flight, and waits for them. No worker may be reading.
func (a *Prefetcher) Close() {
	a.mu.Lock()
	for _, g := range a.groups {
		g.dropWhere(func(*segment) bool { return true })
	}
	a.groups, a.ParallelReads = nil, 0
	a.mu.Unlock()
	a.working.Wait()
}

// Plan replaces the reads that were planned from the footer. The chosen rows end at the
// fraction upTo of the row group.
func (g *Group) Plan(reads []Read, upTo float64) {
	g.prefetcher.mu.Lock()
	defer g.prefetcher.mu.Unlock()
	for _, planned := range reads {
		if planned.Speculation == Certain {
			g.confirm(planned.Range)
		}
	}
	g.dropWhere(func(s *segment) bool { return !s.started() })
	g.expect(reads, upTo)
	g.isPlanned = true
	g.prefetcher.advance()
}

func (g *Group) expect(reads []Read, upTo float64) {
	for i := range reads {
		reads[i].End = max(reads[i].Start, min(reads[i].End, g.prefetcher.KnownStart))
	}
	g.segments = append(g.segments, splitReads(reads, upTo, g.segments, g.prefetcher.byteBudget)...)
	slices.SortStableFunc(g.segments, func(a, b *segment) int { return cmp.Compare(a.position, b.position) })
}

// fill starts segments while the group holds no more than byteBudget, and reports whether none is left waiting.
func (g *Group) fill(byteBudget int64) bool {
	a := g.prefetcher
	for {
		i := slices.IndexFunc(g.segments, func(s *segment) bool {
			return !s.started() && len(s.unread) > 0 && s.speculation <= max(g.needed, a.needed)
		})
		if i < 0 {
			return true
		}
		s := g.segments[i]
		// A consumed segment stays until its memory is needed, since a worker may go back for a dictionary.
		if g.held+s.Len() > byteBudget {
			g.dropWhere(func(s *segment) bool { return len(s.unread) == 0 })
		}
		if a.inFlight < a.ParallelReads {
			g.startWithin(s, byteBudget)
		}
		if !s.started() {
			return false
		}
	}
}

// startWithin starts a segment if there is memory for it.
func (g *Group) startWithin(s *segment, byteBudget int64) {
	if g.held+s.Len() > byteBudget {
		return
	}
	if err := s.claim.Raise(g.prefetcher.Budget, s.Len()); err == nil {
		g.held += s.Len()
		g.prefetcher.start(s)
	}
}

func (a *Prefetcher) start(s *segment) {
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(a.Context)
	s.done = make(chan struct{})
	a.inFlight++
	a.working.Go(func() {
		defer s.cancel()
		a.slots.Reads.Acquire()
		bytes := mem.Get[byte](int(s.Len()))
		err := ReadFull(ctx, &a.source, bytes, s.Start)
		a.slots.Reads.Release()

		a.mu.Lock()
		defer a.mu.Unlock()
		s.bytes, s.err, s.arrived = bytes, err, true
		if s.dropped {
			s.release()
		}
		close(s.done)
		a.inFlight--
		a.advance()
	})
}

func (g *Group) dropWhere(unwanted func(*segment) bool) {
	g.segments = slices.DeleteFunc(g.segments, func(s *segment) bool {
		s.dropped = unwanted(s)
		if s.dropped && s.started() {
			g.held -= s.Len()
			s.cancel()
			if s.arrived {
				s.release()
			}
		}
		return s.dropped
	})
}

// read fills p from offset.
func (g *Group) read(ctx context.Context, p []byte, offset int64) error {
	a, whole := g.prefetcher, Range{offset, offset + int64(len(p))}
	if whole.End > a.KnownStart {
		before := max(0, a.KnownStart-offset)
		copy(p[before:], a.Known[offset+before-a.KnownStart:])
		p = p[:before]
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for {
		g.noteProgress(whole, offset)
		if len(p) == 0 {
			return nil
		}
		n, err := g.readSome(ctx, p, offset)
		if err != nil {
			return err
		}
		p, offset = p[n:], offset+int64(n)
	}
}

// noteProgress records that a read has got as far as offset, which may free memory for more prefetching.
func (g *Group) noteProgress(read Range, offset int64) {
	if !g.prefetcher.holdsAll { // otherwise another worker may still need what this one has skipped
		for _, s := range g.segments {
			s.pass(read, offset)
		}
	}
	if g.isPlanned { // before that, a read is for pruning
		g.confirm(read)
	}
	g.prefetcher.advance()
}

// confirm records that a worker needs r, so that speculative reads of the same kind are prefetched from now on.
func (g *Group) confirm(r Range) {
	for _, s := range g.segments {
		if s.speculation > g.needed && s.overlaps(r) {
			g.needed, g.prefetcher.needed = s.speculation, max(s.speculation, g.prefetcher.needed)
		}
	}
}

// readSome fills the start of p, or waits until it can.
func (g *Group) readSome(ctx context.Context, p []byte, offset int64) (int, error) {
	a := g.prefetcher
	s, next := find(g.segments, offset)
	if s != nil && !s.started() && a.holdsAll {
		g.startWithin(s, a.byteBudget) // out of turn, since a read on demand would be repeated for the other workers
	}
	switch {
	case s != nil && s.arrived && s.err != nil:
		return 0, s.err
	case s != nil && s.arrived:
		return copy(p, s.bytes[offset-s.Start:]), nil
	case s != nil && s.started():
		return 0, a.waitFor(func() error {
			select {
			case <-s.done:
			case <-ctx.Done():
			}
			return ctx.Err()
		})
	case s != nil:
		next = s.End
	}
	p = p[:min(int64(len(p)), next-offset)]
	return len(p), a.waitFor(func() error { return ReadFull(ctx, &a.source, p, offset) })
}

// waitFor gives up the lock and the worker's decoder slot while it waits for the source.
func (a *Prefetcher) waitFor(source func() error) error {
	a.mu.Unlock()
	defer a.mu.Lock()
	a.slots.Decoders.Release()
	defer a.slots.Decoders.Acquire()
	return source()
}

// Close frees the row group's memory for those that follow, unless the prefetcher holds all its bytes. It may be called again.
func (g *Group) Close() {
	a := g.prefetcher
	a.mu.Lock()
	defer a.mu.Unlock()
	if !g.isOpen || a.holdsAll && len(g.segments) > 0 {
		return
	}
	g.isOpen = false
	g.dropWhere(func(*segment) bool { return true })
	a.groups = slices.DeleteFunc(a.groups, func(other *Group) bool { return other == g })
	a.needed = g.needed
	a.advance()
}
