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
	// maxWindow is the most rows that the filter looks at in one go.
	maxWindow = 4096
	// maxWindows bounds those of a batch, and so the memory of their masks and the work that a rewind undoes.
	maxWindows = 256
)

// A rowFilter finds the rows of a batch, a window at a time. Each of its columns
// is decoded only for the rows that those before it have left alive.
type rowFilter struct {
	group     *groupReader
	predicate *eval.Evaluator
	pruner    *prune.Pruner
	inputs    []filterInput
	numChunks int // the first of the group's
	isLookup  bool

	byElement map[*format.SchemaElement]*filterInput // the inputs that are top-level leaves

	window run
	alive  []uint64 // behind the window's mask
	masks  []uint64 // behind those of the batch's runs
	kept   []uint64

	windowBytes, maxWindowBytes int64 // of the inputs: in this window, and in the batch's largest
}

type filterInput struct {
	node     *schema.Node // top-level
	column   colread.Column
	computed *rangeColumn // in place of column, which then has no leaf
	chunks   []*page.Reader
	data     *column.Data     // the field itself, within column's
	output   *column.Gatherer // if the output has the same column

	row       int64 // that column has reached
	markedRow int64
	slots     []uint64 // the rows of the window that data holds
	hasAll    bool
}

func newRowFilter(g *groupReader) (*rowFilter, error) {
	program, err := eval.Bind(g.opts.Filter, g.file.Schema())
	if err != nil {
		return nil, err
	}
	p := program.NewEvaluator()
	f := &rowFilter{group: g, predicate: p, isLookup: p.IsLookup(), inputs: make([]filterInput, len(p.Inputs))}
	f.pruner = prune.New(p, g.file.footer, g.file.schema, g.pageIndexes())
	f.byElement = make(map[*format.SchemaElement]*filterInput, len(p.Inputs))
	for i, wanted := range p.Inputs {
		in := &f.inputs[i]
		in.node = g.file.schema.Descend(wanted.Path, wanted.NullsOnly)
		if in.node.Range != nil {
			in.computed = newRangeColumn(in.node.Range)
			continue
		}
		if in.node.IsLeaf() {
			f.byElement[in.node.Element] = in
		}
		isLeaf := len(wanted.Field.Type.Fields) == 0
		in.column.Init(in.node, &g.pages, isLeaf)
		in.data, in.chunks = in.column.Data, in.column.AppendPages(nil)
		for range wanted.Path[1:] {
			in.data = in.data.Children[0]
		}
		g.chunks = append(g.chunks, in.chunks...)
	}
	f.numChunks = len(g.chunks)
	return f, nil
}

// supply returns the storage in which the filter will collect an output column, or nil if it does not read it.
func (f *rowFilter) supply(node *schema.Node, keepDictionary bool) *column.Data {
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

// findRows makes the runs of the next batch. It goes on until the batch is half full, or has all its windows.
func (f *rowFilter) findRows() error {
	g := f.group
	f.predicate.Arrange(f.bytesPerRow)
	mem.Reuse(&f.masks, maxWindows*kernel.Words(maxWindow))
	f.maxWindowBytes = 0
	for i := range f.inputs {
		in := &f.inputs[i]
		g.mark(&in.column)
		if in.markedRow = in.row; in.output != nil {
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

// nextWindow leaves the rows to return in the window's mask, and counts them.
func (f *rowFilter) nextWindow() (int, error) {
	g := f.group
	if err := g.ctx.Err(); err != nil {
		return 0, err
	}
	f.window, f.windowBytes = g.rows.window(&f.alive, min(maxWindow, g.size.rows-g.data.Rows)), 0
	alive := f.window.mask
	g.counts.RowsDecoded += int64(kernel.Count(alive))
	if err := f.predicate.Select(alive, f); err != nil {
		return 0, err
	}
	numKept := kernel.Count(alive)
	if g.quota != nil {
		if numKept = g.quota.takeBits(alive); g.quota.limit == 0 {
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
func (f *rowFilter) Load(input int, alive []uint64) (*column.Data, []uint64, error) {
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
		if in.hasAll = kernel.Count(alive) == rows.numRows; !in.hasAll {
			in.slots = append(in.slots[:0], alive...)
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

// collect adds the window's survivors to the output, if it has that input.
func (f *rowFilter) collect(input int) error {
	output, survivors := f.inputs[input].output, f.window.mask
	if output == nil {
		return nil
	}
	data, slots, err := f.Load(input, survivors)
	if err != nil {
		return err
	}
	if slots != nil {
		mem.Reuse(&f.kept, len(slots))
		survivors = f.kept[:kernel.Words(kernel.CompactBits(f.kept, survivors, slots))]
	}
	at := output.Len
	if err := output.Add(data, survivors); err != nil {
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

// rewind goes with that of the inputs' columns.
func (f *rowFilter) rewind() {
	for i := range f.inputs {
		f.inputs[i].row = f.inputs[i].markedRow
	}
}

func (f *rowFilter) releaseBatch() {
	for i := range f.inputs {
		in := &f.inputs[i]
		if in.column.ReleaseBatch(); in.output != nil {
			in.output.Release()
		}
	}
}

func (f *rowFilter) release() {
	for i := range f.inputs {
		in := &f.inputs[i]
		if in.column.Release(); in.computed != nil {
			mem.Put(&in.computed.data.Values)
		}
	}
	mem.Put(&f.alive)
	mem.Put(&f.masks)
	mem.Put(&f.kept)
}
