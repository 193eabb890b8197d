package reader

import (
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/prune"
	"github.com/parqvec/parqvec/internal/file/schema"
)

// A readPlan decides how the chunks of one row group are read. For a slow source it is made twice: from
// the footer, for the prefetcher, and again once the row group is open and pruned.
type readPlan struct {
	hasFewRows bool // at most half are chosen
	isLookup   bool
	// defersOutput says that the columns which the filter does not test are read only if some row matches.
	defersOutput bool
}

// A chunkUse is what the plan needs to know of a chunk.
type chunkUse struct {
	fetch.Range
	isTested       bool // by the filter
	hasOffsetIndex bool
	mayBePruned    bool // by metadata that has not been read yet
}

func (g *groupReader) newReadPlan(ranges []RowRange, rowGroup int) readPlan {
	return readPlan{
		hasFewRows:   countRows(ranges) <= g.file.footer.RowGroups[rowGroup].NumRows/2,
		isLookup:     g.filter != nil && g.filter.isLookup,
		defersOutput: g.filter != nil,
	}
}

// readOf plans to read a whole chunk, so that small ones can share a request. It reports
// false if few of its rows are likely to be needed, and an offset index can find their pages.
func (p readPlan) readOf(c chunkUse) (fetch.Read, bool) {
	read := fetch.Read{Range: c.Range}
	if p.defersOutput && !c.isTested {
		read.Speculation = fetch.MayLackMatches
	} else if p.isLookup && c.mayBePruned {
		read.Speculation = fetch.MayBePruned
	}
	needsFewPages := p.hasFewRows || p.isLookup && !c.isTested
	return read, !needsFewPages || !c.hasOffsetIndex
}

// planReads plans the open row group, in which pruning has left some of numBeforePruning rows.
func (g *groupReader) planReads(numBeforePruning int64) error {
	ranges, numTested := g.rows.ranges, 0
	if g.filter != nil {
		numTested = g.filter.numChunks
	}
	plan, wasPruned := g.newReadPlan(ranges, g.index), countRows(ranges) < numBeforePruning
	// If the other columns are small, read them along with the filter's: that saves requests and wastes little.
	plan.defersOutput = plan.defersOutput && remainingBytes(g.chunks[numTested:]) > 2*remainingBytes(g.chunks[:numTested])
	skipsRows := plan.isLookup || ranges[0].Start > 0 || len(ranges) > 1 || wasPruned
	usesIndexes := skipsRows && g.opts.DisablePruning&PrunePageIndex == 0
	if usesIndexes {
		if err := g.pageIndexes().Load(g.chunks); err != nil {
			return err
		}
	}
	for i, r := range g.chunks {
		var index []format.PageLocation
		if usesIndexes {
			index = g.indexes.Offsets(r.Chunk().Column)
		}
		if index != nil {
			r.UseIndex(index)
		}
		if wasPruned {
			g.counts.PagesSkippedByPageIndex += pagesOutside(ranges, index, g.numRows())
		}
		if read, ok := plan.readOf(chunkUse{Range: r.Remaining(), isTested: i < numTested, hasOffsetIndex: index != nil}); ok {
			g.pages.Fetcher.Want(read)
		}
	}
	g.pages.Fetcher.Prefetch(float64(ranges[len(ranges)-1].End) / float64(g.numRows()))
	g.pages.Fetcher.Plan(len(g.chunks))
	return nil
}

// planFromFooter returns the likely reads of a row group that is not open yet, including the indexes and
// Bloom filters that pruning will need.
func (g *groupReader) planFromFooter(ranges []RowRange, rowGroup int) (reads []fetch.Read) {
	plan := g.newReadPlan(ranges, rowGroup)
	// If few rows are chosen, their pages are known only once the row group is open.
	if plan.hasFewRows || g.filter != nil && g.filter.statisticsRuleOut(rowGroup) {
		return nil
	}
	for i := range g.columns {
		g.columns[i].EachLeaf(func(leaf *schema.Node) { reads = g.appendReads(reads, plan, rowGroup, leaf, false) })
	}
	for i := 0; g.filter != nil && i < len(g.filter.inputs); i++ {
		g.filter.inputs[i].column.EachLeaf(func(leaf *schema.Node) { reads = g.appendReads(reads, plan, rowGroup, leaf, true) })
	}
	return reads
}

// maxPrefetchedBloom is the largest Bloom filter that is fetched whole before a look-up asks for it.
const maxPrefetchedBloom = 256 << 10

func (g *groupReader) appendReads(reads []fetch.Read, plan readPlan, rowGroup int, leaf *schema.Node, isTested bool) []fetch.Read {
	chunk, err := g.file.locate(g.ctx, rowGroup, leaf)
	var meta format.Chunk
	if err == nil {
		_, err = g.file.chunk(g.ctx, &meta, rowGroup, leaf.Column)
	}
	if err != nil { // it is for the scan to report
		return reads
	}
	addMetadata := func(isUsed bool, e format.Extent) {
		if place, ok := prune.Within(e, g.file.dataEnd); ok && isUsed {
			reads = append(reads, fetch.Read{Range: place})
		}
	}
	addMetadata(g.filter != nil, meta.OffsetIndex)
	addMetadata(isTested, meta.ColumnIndex)
	addMetadata(isTested && plan.isLookup && meta.BloomFilter.Length <= maxPrefetchedBloom, meta.BloomFilter)
	read, ok := plan.readOf(chunkUse{
		Range: chunk.Range, isTested: isTested, hasOffsetIndex: meta.OffsetIndex.Offset != 0,
		mayBePruned: meta.BloomFilter.Offset != 0 || meta.ColumnIndex.Offset != 0,
	})
	if ok {
		reads = append(reads, read)
	}
	return reads
}

func remainingBytes(chunks []*page.Reader) (n int64) {
	for _, r := range chunks {
		n += r.Remaining().Len()
	}
	return n
}

func pagesOutside(ranges []RowRange, index []format.PageLocation, numRows int64) (n int64) {
	for i := range index {
		if len(overlapping(ranges, RowRange{index[i].FirstRow, page.EndRow(index, i, numRows)})) == 0 {
			n++
		}
	}
	return n
}
