package reader

import (
	"context"
	"errors"

	"github.com/parqvec/parqvec/internal/colread"
	"github.com/parqvec/parqvec/internal/column"
	"github.com/parqvec/parqvec/internal/fetch"
	"github.com/parqvec/parqvec/internal/format"
	"github.com/parqvec/parqvec/internal/mem"
	"github.com/parqvec/parqvec/internal/page"
	"github.com/parqvec/parqvec/internal/schema"
	"github.com/parqvec/parqvec/vector"
)

const (
	// defaultBatchSize keeps a few columns in cache, and makes the cost per batch negligible.
	defaultBatchSize = 4096
	// defaultBatchBytes shortens the batches of very large rows.
	defaultBatchBytes = 64 << 20
)

// A groupReader decodes one row group after another into the same batch.
type groupReader struct {
	file    *File
	opts    *Options
	pages   page.Scan
	columns []colread.Column
	data    column.Batch
	batch   *vector.Batch // the view of data

	index     int // of the current row group
	rows      rowCursor
	runs      []run
	batchSize int

	counts Stats
}

func newGroupReader(ctx context.Context, f *File, opts *Options) (*groupReader, error) {
	output, nodes, err := f.schema.Project(opts.Columns)
	if err != nil {
		return nil, err
	}
	g := &groupReader{file: f, opts: opts, columns: make([]colread.Column, len(nodes))}
	_, local := f.source.(localFile)
	g.pages = page.Scan{
		Fetcher:       fetch.New(ctx, f.source, local),
		SkipChecksums: opts.SkipChecksums,
		Barrier:       func(column int, chunk fetch.Range) int64 { return f.barrier(g.index, column, chunk) },
	}
	g.data.Columns = make([]*column.Data, len(nodes))
	for i := range nodes {
		g.columns[i].Init(&nodes[i], &g.pages, opts.KeepDictionaries)
		g.data.Columns[i] = g.columns[i].Data
	}
	g.batch = vector.View(output, &g.data)
	return g, nil
}

func (g *groupReader) done() bool { return g.rows.done() }

// open chooses the rows of a row group, and plans the reads for them.
func (g *groupReader) open(index int, q *quota) error {
	g.index = index
	g.rows = rowCursor{ranges: q.takeAll(g.file.rowsOf(g.rows.ranges[:0], index, g.opts.RowRanges))}
	if g.done() {
		return nil
	}
	g.counts.RowGroupsRead++
	g.pages.Fetcher.Reset()
	var meta format.Chunk
	var numChunks int
	var bytesPerRow float64
	locate := func(leaf *schema.Node) (page.Chunk, error) {
		place, err := g.file.readableChunk(&meta, index, leaf.Column)
		g.pages.Fetcher.Want(place)
		numChunks++
		bytesPerRow += max(float64(meta.UncompressedSize)/float64(g.numRows()), float64(leaf.Field.Type.Width()))
		return page.Chunk{Range: place, Column: leaf.Column, Codec: meta.Codec, NumValues: meta.NumValues}, err
	}
	for i := range g.columns {
		if err := g.columns[i].Open(locate); err != nil {
			return g.placed(err)
		}
	}
	g.pages.Fetcher.Plan(numChunks)
	if g.batchSize = min(g.opts.BatchSize, column.MaxElements); g.batchSize == 0 {
		g.batchSize = int(max(1, min(defaultBatchSize, defaultBatchBytes/max(1, bytesPerRow))))
	}
	return nil
}

func (g *groupReader) numRows() int64 { return g.file.footer.RowGroups[g.index].NumRows }

// readBatch fills the batch with the next chosen rows, of which there must be one.
func (g *groupReader) readBatch() error {
	firstRow := g.rows.row
	g.runs, g.data.Rows = g.rows.deal(g.runs[:0], g.batchSize)
	for i := range g.columns {
		if err := g.readColumn(&g.columns[i]); err != nil {
			return g.placed(err)
		}
	}
	if g.opts.RowIndexes {
		g.numberRows(g.file.firstRows[g.index] + firstRow)
	}
	g.counts.RowsReturned += int64(g.data.Rows)
	return nil
}

func (g *groupReader) readColumn(c *colread.Column) error {
	c.Begin()
	for _, r := range g.runs {
		c.Skip(r.skip)
		if err := c.Read(r.read); err != nil {
			return err
		}
	}
	if g.rows.row == g.numRows() {
		if err := c.CheckEnd(); err != nil {
			return err
		}
	}
	return c.Finish()
}

func (g *groupReader) numberRows(row int64) {
	g.data.RowIndexes = g.data.RowIndexes[:0]
	for _, r := range g.runs {
		row += r.skip
		indexes := mem.Extend(&g.data.RowIndexes, r.read)
		for i := range indexes {
			indexes[i] = row + int64(i)
		}
		row += int64(r.read)
	}
}

// placed adds the file and the row group to the fault of a column.
func (g *groupReader) placed(err error) error {
	fault, ok := errors.AsType[*colread.Error](err)
	if !ok {
		return &Error{File: g.file.name, RowGroup: g.index, Err: err}
	}
	placed := g.file.errorInChunk(g.index, fault.Column, fault.Err)
	placed.Offset = fault.Offset
	return placed
}

func (g *groupReader) stats() Stats {
	stats := g.counts
	stats.PagesRead, stats.PagesSkipped = g.pages.PagesRead, g.pages.PagesSkipped
	stats.ReadCalls, stats.BytesRead = g.pages.Fetcher.Calls, g.pages.Fetcher.Bytes
	return stats
}

func (g *groupReader) release() {
	for i := range g.columns {
		g.columns[i].Release()
	}
	g.pages.Fetcher.Reset()
	mem.Put(&g.data.RowIndexes)
}
