package fetch

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
)

const (
	// maxRoom keeps a fast network busy. All workers together have no more than maxTotalRoom.
	maxRoom      = 32 << 20
	maxTotalRoom = 256 << 20
	// maxForeseen bounds the work of keeping track.
	maxForeseen = 128
)

// A Foresight gives the row groups of a scan in order, each by its turn and with what it is likely to read.
type Foresight func() (turn int, needs []Need, ok bool)

// An Ahead fetches from a slow source for all the workers of a scan: side by
// side, and before they ask. Each open row group has a room of bytes to
// itself, and those to come share one more. It only guesses: a read
// that it did not foresee goes to the source, and an error waits for the read that it concerns.
type Ahead struct {
	AheadOptions
	room    int64
	working sync.WaitGroup

	mu           sync.Mutex
	groups       []*Group // by turn
	foreseen     int      // the last turn
	inFlight     int
	needed       Doubt // the greatest that came to a read in the last row group
	calls, bytes int64
}

// AheadOptions describe a scan.
type AheadOptions struct {
	Context       context.Context
	Source        Source
	ParallelReads int
	Workers       int
	Budget        *limit.Budget
	Foresee       Foresight

	// Known is in memory already, and reaches from KnownStart to the end of all that is read.
	Known      []byte
	KnownStart int64
}

// NewAhead returns an Ahead that must be closed. It reads nothing until a row group is opened.
func NewAhead(opts AheadOptions) *Ahead {
	return &Ahead{AheadOptions: opts, room: opts.Budget.Allow(min(maxRoom, maxTotalRoom/int64(opts.Workers)))}
}

// A Group is the reads of one row group. It serves one worker.
type Group struct {
	ahead    *Ahead
	turn     int
	segments []*segment // in the order in which they are due
	held     int64      // by the started ones

	isOpen, isPlanned bool
	needed            Doubt // the greatest that has come to a read
}

// Open starts on the row group of a turn, once.
func (a *Ahead) Open(turn int) *Group {
	a.mu.Lock()
	defer a.mu.Unlock()
	for more := true; more && a.foreseen < turn; {
		more = a.foresee()
	}
	i, found := slices.BinarySearchFunc(a.groups, turn, func(g *Group, turn int) int { return cmp.Compare(g.turn, turn) })
	if !found {
		a.groups = slices.Insert(a.groups, i, &Group{ahead: a, turn: turn})
	}
	g := a.groups[i]
	g.isOpen = true
	a.advance()
	return g
}

// foresee adds the next row group, and reports false if there is none.
func (a *Ahead) foresee() bool {
	turn, needs, ok := a.Foresee()
	if a.foreseen = max(a.foreseen, turn); len(needs) > 0 {
		g := &Group{ahead: a, turn: turn}
		g.expect(needs, 1)
		a.groups = append(a.groups, g)
	}
	return ok
}

// advance starts the reads that there are room and connections for, in the order in which they are due.
func (a *Ahead) advance() {
	shared := a.room
	for i := 0; a.inFlight < a.ParallelReads; i++ {
		for i == len(a.groups) {
			if i >= a.Workers+maxForeseen || !a.foresee() {
				return
			}
		}
		if g := a.groups[i]; g.isOpen {
			g.fill(a.room)
		} else if !g.fill(shared - a.heldAfter(i)) {
			return
		} else {
			shared -= g.held
		}
	}
}

// heldAfter returns the bytes of the row groups to come that follow group i.
func (a *Ahead) heldAfter(i int) (n int64) {
	for _, g := range a.groups[i+1:] {
		if !g.isOpen {
			n += g.held
		}
	}
	return n
}

// Counts returns the reads from the source so far.
func (a *Ahead) Counts() (calls, bytes int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.calls, a.bytes
}

// Close cancels the reads in flight, and waits for them. No worker may be reading.
func (a *Ahead) Close() {
	a.mu.Lock()
	for _, g := range a.groups {
		g.dropWhere(func(*segment) bool { return true })
	}
	a.groups, a.ParallelReads = nil, 0
	a.mu.Unlock()
	a.working.Wait()
}

// Plan replaces the guess at what the row group needs. Its chosen rows end at the fraction upTo of it.
func (g *Group) Plan(needs []Need, upTo float64) {
	g.ahead.mu.Lock()
	defer g.ahead.mu.Unlock()
	for _, need := range needs {
		if need.Doubt == NoDoubt {
			g.confirm(need.Range)
		}
	}
	g.dropWhere(func(s *segment) bool { return !s.started() })
	g.expect(needs, upTo)
	g.isPlanned = true
	g.ahead.advance()
}

func (g *Group) expect(needs []Need, upTo float64) {
	for i := range needs {
		needs[i].End = max(needs[i].Start, min(needs[i].End, g.ahead.KnownStart))
	}
	g.segments = append(g.segments, cut(needs, upTo, g.segments, g.ahead.room)...)
	slices.SortStableFunc(g.segments, func(a, b *segment) int { return cmp.Compare(a.due, b.due) })
}

// fill starts segments while the group holds no more than room, and reports whether none is left waiting.
func (g *Group) fill(room int64) bool {
	a := g.ahead
	for {
		i := slices.IndexFunc(g.segments, func(s *segment) bool {
			return !s.started() && len(s.unread) > 0 && s.doubt <= max(g.needed, a.needed)
		})
		if i < 0 {
			return true
		}
		s := g.segments[i]
		// What has been read stays until its room is needed, as a dictionary is read out of turn.
		if g.held+s.Len() > room {
			g.dropWhere(func(s *segment) bool { return len(s.unread) == 0 })
		}
		if a.inFlight >= a.ParallelReads || g.held+s.Len() > room || s.claim.Raise(a.Budget, s.Len()) != nil {
			return false
		}
		g.held += s.Len()
		a.start(s)
	}
}

func (a *Ahead) start(s *segment) {
	var ctx context.Context
	ctx, s.cancel = context.WithCancel(a.Context)
	s.done = make(chan struct{})
	a.inFlight, a.calls, a.bytes = a.inFlight+1, a.calls+1, a.bytes+s.Len()
	a.working.Go(func() {
		defer s.cancel()
		bytes := mem.Get[byte](int(s.Len()))
		err := ReadFull(ctx, a.Source, bytes, s.Start)

		a.mu.Lock()
		defer a.mu.Unlock()
		if s.bytes, s.err, s.arrived = bytes, err, true; s.dropped {
			s.release()
		}
		close(s.done)
		a.inFlight--
		a.advance()
	})
}

func (g *Group) dropWhere(unwanted func(*segment) bool) {
	g.segments = slices.DeleteFunc(g.segments, func(s *segment) bool {
		if s.dropped = unwanted(s); s.dropped && s.started() {
			g.held -= s.Len()
			if s.cancel(); s.arrived {
				s.release()
			}
		}
		return s.dropped
	})
}

// read fills p from offset.
func (g *Group) read(ctx context.Context, p []byte, offset int64) error {
	a, whole := g.ahead, Range{offset, offset + int64(len(p))}
	if whole.End > a.KnownStart {
		before := max(0, a.KnownStart-offset)
		copy(p[before:], a.Known[offset+before-a.KnownStart:])
		p = p[:before]
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for {
		g.reach(whole, offset)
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

// reach notes that a read has got as far as offset, which may make room for more.
func (g *Group) reach(read Range, offset int64) {
	for _, s := range g.segments {
		s.pass(read, offset)
	}
	if g.isPlanned { // before that, a read is for pruning
		g.confirm(read)
	}
	g.ahead.advance()
}

// confirm notes that r is needed, whatever doubt there was.
func (g *Group) confirm(r Range) {
	for _, s := range g.segments {
		if s.doubt > g.needed && s.overlaps(r) {
			g.needed, g.ahead.needed = s.doubt, max(s.doubt, g.ahead.needed)
		}
	}
}

// readSome fills the start of p, or waits until it can. It gives up the lock meanwhile.
func (g *Group) readSome(ctx context.Context, p []byte, offset int64) (int, error) {
	a := g.ahead
	s, next := find(g.segments, offset)
	switch {
	case s != nil && s.arrived && s.err != nil:
		return 0, s.err
	case s != nil && s.arrived:
		return copy(p, s.bytes[offset-s.Start:]), nil
	case s != nil && s.started():
		a.mu.Unlock()
		defer a.mu.Lock()
		select {
		case <-s.done:
		case <-ctx.Done():
		}
		return 0, ctx.Err()
	case s != nil:
		next = s.End
	}
	p = p[:min(int64(len(p)), next-offset)]
	a.calls, a.bytes = a.calls+1, a.bytes+int64(len(p))
	a.mu.Unlock()
	defer a.mu.Lock()
	return len(p), ReadFull(ctx, a.Source, p, offset)
}

// Close gives the row group's room to those that follow.
func (g *Group) Close() {
	a := g.ahead
	a.mu.Lock()
	defer a.mu.Unlock()
	g.dropWhere(func(*segment) bool { return true })
	a.groups = slices.DeleteFunc(a.groups, func(other *Group) bool { return other == g })
	a.needed = g.needed
	a.advance()
}
