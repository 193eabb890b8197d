package reader

import (
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/internal/file/colread"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/prune"
	"github.com/parqvec/parqvec/internal/file/schema"
)

const (
	// maxWindow is the most rows that the filter evaluates at once.
	maxWindow = 4096
	// maxWindows is the most windows in a batch. It bounds the memory of their masks, and
	// the work lost in a rewind.
	maxWindows = 256
)

// A rowFilter selects the rows of a batch, a window at a time, with late materialisation: each filter
// column is decoded only for the rows that earlier tests left selected. The selection vector is a bitmap.
type rowFilter struct {
	group     *groupReader
	predicate *eval.Evaluator
	pruner    *prune.Pruner
	inputs    []filterInput
	numChunks int // the filter's chunks are the first numChunks of group.chunks
	isLookup  bool

	byElement map[*format.SchemaElement]*filterInput // the inputs that are top-level leaves

	window   run
	selected []uint64 // storage for window.mask
	masks    []uint64 // storage for the masks of the batch's runs
	kept     []uint64

	windowBytes, maxWindowBytes int64 // decoded size of the inputs: in this window, and in the batch's largest window
}

type filterInput struct {
	node     *schema.Node // top-level
	column   colread.Column
	computed *rangeColumn // for a range index; column is then empty
	chunks   []*page.Reader
	data     *column.Data     // the tested field, within column.Data
	output   *column.Gatherer // nil unless the column is also in the output

	row       int64 // the row that column has reached
	markedRow int64
	slots     []uint64 // the rows of the window that data holds
	hasAll    bool
}

func newRowFilter(g *groupReader) (*rowFilter, error) {
	program, err := eval.BindStored(g.opts.Filter, g.file.Schema(), g.file.schema.StoredAt)
	if err != nil {
		return nil, err
	}
	p := program.NewEvaluator()
	f := &rowFilter{group: g, predicate: p, isLookup: p.IsLookup(), inputs: make([]filterInput, len(p.Inputs))}
	f.pruner = prune.New(p, g.file.footer, g.file.schema, g.pageIndexes())
	f.byElement = make(map[*format.SchemaElement]*filterInput, len(p.Inputs))
	for i, wanted := range p.Inputs {
		in := &f.inputs[i]
		in.node = g.file.schema.Descend(wanted.Path, wanted.Parts, wanted.NullsOnly)
		if in.node.Range != nil {
			in.computed = newRangeColumn(in.node.Range)
			continue
		}
		if in.node.IsLeaf() {
			f.byElement[in.node.Element] = in
		}
		keepsDictionaries := len(wanted.Field.Type.Fields) == 0 || wanted.Parts != nil // a function gets a nested column plain
		in.column.Init(in.node, &g.pages, keepsDictionaries)
		in.data, in.chunks = in.column.Data, in.column.AppendPages(nil)
		for range wanted.Path[1:] {
			in.data = in.data.Children[0]
		}
		g.chunks = append(g.chunks, in.chunks...)
	}
	f.numChunks = len(g.chunks)
	return f, nil
}

// outputStorage returns the storage in which the filter will collect an output column, or nil if the
// filter does not read that column.
func (f *rowFilter) outputStorage(node *schema.Node, keepDictionary bool) *column.Data {
	in := f.byElement[node.Element]
	if in == nil {
		return nil
	}
	in.output = &column.Gatherer{KeepDictionary: keepDictionary, Budget: f.group.size.budget}
	return &in.output.Data
}

// open starts the filter's columns on the current row group.
func (f *rowFilter) open() error {
	for i := range f.inputs {
		f.inputs[i].row = 0
		if err := f.group.openColumn(&f.inputs[i].column); err != nil {
			return err
		}
	}
	return nil
}

func (f *rowFilter) bytesPerRow(input int) float64 {
	return 0.1 + float64(remainingBytes(f.inputs[input].chunks))/float64(f.group.numRows())
}

// findRows selects the runs of the next batch. It continues until the batch is half full,
// or has maxWindows windows.
func (f *rowFilter) findRows() error {
	g := f.group
	f.predicate.Arrange(f.bytesPerRow)
	mem.Reuse(&f.masks, maxWindows*kernel.Words(maxWindow))
	f.maxWindowBytes = 0
	for i := range f.inputs {
		in := &f.inputs[i]
		g.mark(&in.column)
		in.markedRow = in.row
		if in.output != nil {
			in.output.Reset()
		}
	}
	free := f.masks
	for i := 0; i < maxWindows && !g.done() && g.data.Rows <= g.size.rows/2; i++ {
		numKept, err := f.nextWindow()
		if err != nil {
			return err
		}
		if numKept > 0 {
			n := copy(free, f.window.mask)
			g.runs, free = append(g.runs, run{f.window.start, f.window.numRows, free[:n]}), free[n:]
			g.data.Rows += numKept
		}
	}
	return nil
}

// nextWindow evaluates the filter on the next window. It sets the rows to return in window.mask,
// and returns their number.
func (f *rowFilter) nextWindow() (int, error) {
	g := f.group
	if err := g.ctx.Err(); err != nil {
		return 0, err
	}
	f.window, f.windowBytes = g.rows.window(&f.selected, min(maxWindow, g.size.rows-g.data.Rows)), 0
	selected := f.window.mask
	g.counts.RowsDecoded += int64(kernel.Count(selected))
	if err := f.predicate.Select(selected, f); err != nil {
		return 0, err
	}
	numKept := kernel.Count(selected)
	if g.quota != nil {
		numKept = g.quota.takeBits(selected)
		if g.quota.limit == 0 {
			g.rows.next = len(g.rows.ranges)
		}
	}
	for i := 0; i < len(f.inputs) && numKept > 0; i++ {
		if err := f.collect(i); err != nil {
			return 0, err
		}
	}
	return numKept, nil
}

// Load implements eval.Columns for the current window.
func (f *rowFilter) Load(input int, selected []uint64) (*column.Data, []uint64, error) {
	in := &f.inputs[input]
	if c := in.computed; c != nil {
		if in.row <= f.window.start {
			c.fill(f.group.firstRow(), f.window.numRows, run{start: f.window.start, numRows: f.window.numRows})
			in.row = f.window.end()
		}
		return &c.data, nil, nil
	}
	if in.row <= f.window.start {
		rows := run{start: f.window.start, numRows: f.window.numRows}
		in.hasAll = kernel.Count(selected) == rows.numRows
		if !in.hasAll {
			in.slots = append(in.slots[:0], selected...)
			rows.mask = in.slots
		}
		if err := f.group.readRuns(&in.column, in.row, rows); err != nil {
			return nil, nil, err
		}
		in.row = rows.end()
		f.windowBytes += in.column.Size()
		f.maxWindowBytes = max(f.maxWindowBytes, f.windowBytes)
	}
	if in.hasAll {
		return in.data, nil, nil
	}
	return in.data, in.slots, nil
}

// collect appends the selected rows of an input to the output, if that column is also in the output.
func (f *rowFilter) collect(input int) error {
	output, matches := f.inputs[input].output, f.window.mask
	if output == nil {
		return nil
	}
	data, slots, err := f.Load(input, matches)
	if err != nil {
		return err
	}
	if slots != nil {
		mem.Reuse(&f.kept, len(slots))
		matches = f.kept[:kernel.Words(kernel.CompactBits(f.kept, matches, slots))]
	}
	at := output.Len
	if err := output.Add(data, matches); err != nil {
		return err
	}
	size := int64(output.Len-at) * int64(output.Width)
	if isWorthCounting := f.windowBytes > f.group.size.maxBytes/maxWindows; isWorthCounting && output.Layout == column.Spans {
		size += output.StringBytes(at)
	}
	return f.group.size.add(size)
}

// scratchBytes returns what the last batch needed besides its output. f may be nil.
func (f *rowFilter) scratchBytes() int64 {
	if f == nil {
		return 0
	}
	return f.maxWindowBytes
}

// rewind restores the inputs' row numbers. The group reader rewinds their columns.
func (f *rowFilter) rewind() {
	for i := range f.inputs {
		f.inputs[i].row = f.inputs[i].markedRow
	}
}

func (f *rowFilter) releaseBatch() {
	for i := range f.inputs {
		in := &f.inputs[i]
		in.column.ReleaseBatch()
		if in.output != nil {
			in.output.Release()
		}
	}
}

func (f *rowFilter) release() {
	for i := range f.inputs {
		in := &f.inputs[i]
		in.column.Release()
		if in.computed != nil {
			mem.Put(&in.computed.data.Values)
		}
	}
	mem.Put(&f.selected)
	mem.Put(&f.masks)
	mem.Put(&f.kept)
}
