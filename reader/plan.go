package reader

import (
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/file/colread"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/prune"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/vector"
)

// open chooses the rows of a row group, and plans the reads for them.
func (g *groupReader) open(t task) error {
	g.sequence, g.index, g.row = t.sequence, t.index, 0
	g.rows = rowCursor{ranges: g.opts.chosen(g.rows.ranges[:0], g.file, t.index, &t.quota)}
	g.openPrefetched(t.sequence)
	if err := g.plan(); err != nil {
		return g.errorInGroup(err)
	}
	return nil
}

func (g *groupReader) plan() error {
	g.pages.Fetcher.Reset()
	if g.indexes != nil {
		g.indexes.Reset()
	}
	numChosen := countRows(g.rows.ranges)
	if g.filter != nil {
		if err := g.filter.prune(); err != nil || g.done() {
			return err
		}
	}
	g.counts.RowGroupsRead++
	for i := range g.columns {
		if err := g.openColumn(&g.columns[i]); err != nil {
			return err
		}
	}
	g.guessBatchSize()
	if len(g.chunks) == 0 {
		return g.recountOneColumn()
	}
	for _, r := range g.chunks {
		if err := g.recount(r.Chunk()); err != nil {
			return err
		}
	}
	return g.planReads(numChosen)
}

func (g *groupReader) openColumn(c *colread.Column) error {
	return c.Open(func(leaf *schema.Node) (page.Chunk, error) { return g.file.locate(g.ctx, g.index, leaf) })
}

func (g *groupReader) guessBatchSize() {
	bytesPerRow, ofLargestLeaf := float64(1+g.computedBytesPerRow()), 1.0
	for _, r := range g.chunks {
		ofLeaf := g.file.bytesPerRow(r.Chunk())
		bytesPerRow, ofLargestLeaf = bytesPerRow+ofLeaf, max(ofLargestLeaf, ofLeaf)
	}
	g.size.expect(bytesPerRow, ofLargestLeaf)
}

// bytesPerRow estimates what a row of a chunk takes once it is decoded.
func (f *File) bytesPerRow(c *page.Chunk) float64 {
	stored, t := float64(c.UncompressedSize), &f.schema.Leaves[c.Column].Field.Type
	if t.Kind == vector.KindString || t.Kind == vector.KindBinary {
		return (stored + column.SpanWidth*float64(c.NumValues)) / float64(c.NumRows)
	}
	return max(stored, float64(t.Width())*float64(max(c.NumValues, c.NumRows))) / float64(c.NumRows)
}

// decodedBytesPerRow estimates what a row of all the scan's columns takes in a row group that is not open.
func (g *groupReader) decodedBytesPerRow(index int) (n float64) {
	g.eachChunk(index, func(chunk *page.Chunk) { n += g.file.bytesPerRow(chunk) })
	return n
}

// storedBytes returns the size in the file of the scan's columns in a row group that is not open.
func (g *groupReader) storedBytes(index int) (n float64) {
	g.eachChunk(index, func(chunk *page.Chunk) { n += float64(chunk.Len()) })
	return n
}

func (g *groupReader) eachChunk(index int, use func(*page.Chunk)) {
	var chunk page.Chunk
	add := func(leaf *schema.Node) {
		var err error
		if chunk, err = g.file.locate(g.ctx, index, leaf); err == nil { // an error is for the scan to report
			use(&chunk)
		}
	}
	for i := range g.columns {
		g.columns[i].EachLeaf(add)
	}
	for i := 0; g.filter != nil && i < len(g.filter.inputs); i++ {
		g.filter.inputs[i].column.EachLeaf(add)
	}
}

func (g *groupReader) pageIndexes() *prune.Indexes {
	if g.indexes == nil {
		g.indexes = prune.NewIndexes(g.indexFetcher, g.file.writer, g.file.dataEnd)
	}
	return g.indexes
}
