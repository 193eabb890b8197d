package reader

import (
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/prune"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/internal/scan/parallel"
)

// maxBloomAhead is the largest Bloom filter that is fetched whole before a look-up asks for it.
const maxBloomAhead = 256 << 10

// fetchAhead gives the scan an Ahead, if its source gains from one.
func (s *Scanner) fetchAhead() error {
	source, ok := s.file.source.(ParallelSource)
	if !ok {
		return nil
	}
	g, err := newGroupReader(s.ctx, s.file, &s.opts, nil, nil)
	if err != nil {
		return err
	}
	f, seer := s.file, &seer{group: g}
	seer.schedule.init(f, &s.opts)
	s.ahead = fetch.NewAhead(fetch.AheadOptions{
		Context: s.ctx, Source: source, ParallelReads: source.ParallelReads(), Workers: parallel.Threads(s.opts.Threads),
		Budget: s.budget, Foresee: seer.next, Known: f.dataTail, KnownStart: f.dataEnd - int64(len(f.dataTail)),
	})
	s.crew.readers[0].ahead = s.ahead
	return nil
}

// A seer goes through a scan's row groups before the workers do, and tells from the footer what they will read.
type seer struct {
	group    *groupReader // which never reads
	schedule schedule
}

func (s *seer) next() (turn int, needs []fetch.Need, ok bool) {
	t, ok := s.schedule.next()
	if !ok {
		return 0, nil, false
	}
	g := s.group
	// Which pages hold a few rows is known only once the row group is open.
	isFew := countRows(s.schedule.ranges) <= g.file.footer.RowGroups[t.index].NumRows/2
	if isFew || g.filter != nil && g.filter.statisticsRuleOut(t.index) {
		return t.turn, nil, true
	}
	for i := range g.columns {
		g.columns[i].EachLeaf(func(leaf *schema.Node) { needs = s.appendNeeds(needs, t.index, leaf, false) })
	}
	for i := 0; g.filter != nil && i < len(g.filter.inputs); i++ {
		g.filter.inputs[i].column.EachLeaf(func(leaf *schema.Node) { needs = s.appendNeeds(needs, t.index, leaf, true) })
	}
	return t.turn, needs, true
}

// appendNeeds adds a leaf's chunk and, for a scan with a filter, the metadata that it prunes by.
func (s *seer) appendNeeds(needs []fetch.Need, rowGroup int, leaf *schema.Node, isTested bool) []fetch.Need {
	f, filter := s.group.file, s.group.filter
	chunk, err := f.locate(s.group.ctx, rowGroup, leaf)
	var meta format.Chunk
	if err == nil {
		_, err = f.chunk(s.group.ctx, &meta, rowGroup, leaf.Column)
	}
	if err != nil { // an error is for the scan to report
		return needs
	}
	if filter == nil {
		return append(needs, fetch.Need{Range: chunk.Range})
	}
	add := func(e format.Extent) {
		if place, ok := prune.Within(e, f.dataEnd); ok {
			needs = append(needs, fetch.Need{Range: place})
		}
	}
	add(meta.OffsetIndex)
	if isTested {
		add(meta.ColumnIndex)
	}
	if isTested && filter.isLookup && meta.BloomFilter.Length <= maxBloomAhead {
		add(meta.BloomFilter)
	}
	pages := fetch.Need{Range: chunk.Range}
	if !isTested {
		pages.Doubt = fetch.MayLackSurvivors
	} else if filter.isLookup && (meta.BloomFilter.Offset != 0 || meta.ColumnIndex.Offset != 0) {
		pages.Doubt = fetch.MayBePruned
	}
	return append(needs, pages)
}

// openAhead routes the reads of a row group through the scan's Ahead, if it has one.
func (g *groupReader) openAhead(turn int) {
	if g.closeAhead(); g.ahead != nil {
		g.pages.Fetcher.Ahead = g.ahead.Open(turn)
		g.indexFetcher.Ahead = g.pages.Fetcher.Ahead
	}
}

func (g *groupReader) closeAhead() {
	if group := g.pages.Fetcher.Ahead; group != nil {
		group.Close()
		g.pages.Fetcher.Ahead, g.indexFetcher.Ahead = nil, nil
	}
}
