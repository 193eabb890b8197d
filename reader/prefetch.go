package reader

import (
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/scan/parallel"
)

// startPrefetching gives the scan a prefetcher, if its source is a ParallelSource.
func (s *Scanner) startPrefetching() error {
	source, ok := s.file.source.(ParallelSource)
	if !ok {
		return nil
	}
	// The planner goes through the row groups before the workers do, with a schedule of its own. It never reads.
	planner, err := newGroupReader(s.ctx, s.file, &s.opts, nil, nil)
	if err != nil {
		return err
	}
	f, upcoming := s.file, new(schedule)
	upcoming.init(f, &s.opts)
	planNext := func() (sequence int, reads []fetch.Read, ok bool) {
		t, ok := upcoming.next()
		if !ok {
			return 0, nil, false
		}
		return t.sequence, planner.planFromFooter(upcoming.ranges, t.index), true
	}
	s.prefetcher = fetch.NewPrefetcher(fetch.PrefetchOptions{
		Context: s.ctx, Source: source, ParallelReads: source.ParallelReads(), Workers: parallel.Threads(s.opts.Threads),
		Budget: s.budget, PlanNext: planNext, Known: f.dataTail, KnownStart: f.dataEnd - int64(len(f.dataTail)),
	})
	s.workers.readers[0].prefetcher = s.prefetcher
	return nil
}

// Prefetch starts to fetch the first row groups from a [ParallelSource], and returns at once. Otherwise the first call of
// Next starts that. A program that scans files in turn can call it for the next file, while it reads the current one.
func (s *Scanner) Prefetch() {
	if s.prefetcher != nil {
		s.prefetcher.Start()
	}
}

// openPrefetched routes the reads of a row group through the scan's prefetcher, if it has one.
func (g *groupReader) openPrefetched(sequence int) {
	g.closePrefetched()
	if g.prefetcher != nil {
		g.pages.Fetcher.Prefetched = g.prefetcher.Open(sequence)
		g.indexFetcher.Prefetched = g.pages.Fetcher.Prefetched
	}
}

func (g *groupReader) closePrefetched() {
	if group := g.pages.Fetcher.Prefetched; group != nil {
		group.Close()
	}
}
