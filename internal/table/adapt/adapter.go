package adapt

import (
	"errors"
	"fmt"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/vector"
)

// An Adapter turns the batches of a plan's scan into the wanted ones. It serves one goroutine at a time.
type Adapter struct {
	plan     *Plan
	outputs  []output
	data     column.Batch
	view     *vector.Batch // of data
	residual *eval.Filter
	err      error // from binding residual
}

// An output is a node with the storage that one adapter needs for it.
type output struct {
	*node
	data  column.Data
	parts []output

	masked  *column.Data     // a default, with the nulls of its struct
	plain   *column.Gatherer // the values of a dictionary-encoded column, gathered before conversion
	all     []uint64
	ticks   []int64
	buffers [][]byte // for each step of the conversion
}

// NewAdapter returns an adapter with buffers of its own.
func (p *Plan) NewAdapter() *Adapter {
	a := &Adapter{plan: p, outputs: make([]output, len(p.nodes))}
	for i := range a.outputs {
		a.outputs[i].init(p.column(i))
	}
	a.data.Columns = make([]*column.Data, len(p.nodes))
	a.view = batchdata.View(p.schema, &a.data)
	if p.residual != nil {
		a.residual, a.err = eval.NewFilter(p.residual, p.schema)
	}
	return a
}

func (o *output) init(n *node) {
	o.node, o.parts, o.buffers = n, make([]output, len(n.children)), make([][]byte, len(n.conversion.steps))
	o.data.Children = make([]*column.Data, len(n.children))
	for i := range o.parts {
		o.parts[i].init(&n.children[i])
	}
}

// Release gives the adapter's constant columns to the pool, which saves a scan of many small files from
// allocating them for each. It ends the validity of the last batch. Calling it is optional.
func (a *Adapter) Release() { releaseOutputs(a.outputs) }

func releaseOutputs(outputs []output) {
	for i := range outputs {
		if o := &outputs[i]; o.origin == fromConstant {
			releaseRepeated(&o.data)
		} else {
			releaseOutputs(o.parts)
		}
	}
}

// Adapt returns the rows of the batch that pass the filter, which may be none,
// with the request's schema. The result shares unchanged columns with the
// batch. It is valid until the next call, and for no longer than the batch.
func (a *Adapter) Adapt(batch *vector.Batch) (*vector.Batch, error) {
	src := batchdata.Of(batch)
	switch {
	case a.err != nil:
		return nil, a.err
	case len(src.Columns) != a.plan.numScanned:
		return nil, fmt.Errorf("a batch of %d columns for a plan that scans %d", len(src.Columns), a.plan.numScanned)
	case a.plan.rowIndexes && len(src.RowIndexes) != src.Rows:
		return nil, errors.New("a batch without row indexes for a plan that needs them")
	}
	a.data.Rows, a.data.RowIndexes = src.Rows, src.RowIndexes
	if err := a.fill(a.data.Columns, a.outputs, src.Columns, nil, src.Rows); err != nil {
		return nil, err
	}
	if a.residual == nil {
		return a.view, nil
	}
	return a.residual.Apply(a.view)
}

// fill produces a set of sibling fields, each of n slots, from the scanned columns. parent is nil at the top.
func (a *Adapter) fill(dst []*column.Data, outputs []output, scanned []*column.Data, parent *column.Data, n int) (err error) {
	for i := range outputs {
		if dst[i], err = a.produce(&outputs[i], scanned, parent, n); err != nil {
			return within(outputs[i].field.Name, err)
		}
	}
	return nil
}

func (a *Adapter) produce(o *output, scanned []*column.Data, parent *column.Data, n int) (*column.Data, error) {
	d := &o.data
	switch o.origin {
	case fromConstant, fromDefault:
		if o.origin == fromDefault && parent.Nulls > 0 {
			return o.repeatWhereValid(parent)
		}
		if n > 0 && d.Len == n {
			return d, nil
		}
		return d, repeat(d, o.value, n)
	case fromRowIndex:
		d.Layout, d.Width, d.Len, d.Values = column.Fixed, mem.SizeOf[int64](), n, mem.Bytes(a.data.RowIndexes)
		return d, nil
	case fromChildren:
		d.Layout, d.Len = column.Struct, n
		return d, a.fill(d.Children, o.parts, nil, nil, n)
	}
	src := scanned[o.position]
	switch {
	case isNested(&o.field.Type):
		d.Layout, d.Len, d.Nulls, d.Valid, d.Offsets = src.Layout, src.Len, src.Nulls, src.Valid, src.Offsets
		if src.Layout == column.List {
			n = src.Children[0].Len
		}
		return d, a.fill(d.Children, o.parts, src.Children, src, n)
	case o.conversion.isNeeded():
		return d, o.convert(src)
	default:
		return src, nil
	}
}

func (o *output) repeatWhereValid(parent *column.Data) (*column.Data, error) {
	if o.masked == nil {
		o.masked = column.NewLike(o.value)
	}
	o.masked.Truncate(0)
	for i := range parent.Len {
		if parent.IsNull(i) {
			o.masked.AppendNull()
		} else if err := o.masked.AppendSlot(o.value, 0); err != nil {
			return nil, err
		}
	}
	return o.masked, nil
}

func (o *output) convert(src *column.Data) error {
	if src.Indexed {
		// Gather the values first: the dictionary may be far longer than the batch, and an unused entry must not fail the
		// conversion.
		o.all = mem.Resized(o.all, kernel.Words(src.Len))
		kernel.Fill(o.all, 0, src.Len)
		if o.plain == nil {
			o.plain = new(column.Gatherer)
		}
		o.plain.Reset()
		if err := o.plain.Add(src, o.all); err != nil {
			return err
		}
		src = &o.plain.Data
	}
	d := &o.data
	d.Layout, d.Width, d.Len, d.Nulls, d.Valid, d.Values = column.Fixed, src.Width, src.Len, src.Nulls, src.Valid, src.Values
	for i, step := range o.conversion.steps {
		o.buffers[i] = mem.Resized(o.buffers[i], d.Len*step.width)
		if slot := step.apply(o.buffers[i], d.Values); slot != allFit {
			return o.unfit(src, slot)
		}
		d.Width, d.Values = step.width, o.buffers[i]
	}
	if slot := o.convertNanos(src); slot != allFit {
		return o.unfit(src, slot)
	}
	if isBytes(&o.field.Type) {
		d.Layout, d.Bytes = column.Spans, src.Values
		for i := 0; i < d.Len && d.Nulls > 0; i++ {
			if d.IsNull(i) {
				clear(d.Values[i*d.Width:][:d.Width])
			}
		}
	}
	return nil
}

// convertNanos converts between nanosecond timestamps and those stored as microseconds plus separate nanoseconds.
func (o *output) convertNanos(src *column.Data) (unfitSlot int) {
	d, rule := &o.data, o.conversion.nanos
	if rule != joinNanos && rule != splitNanos {
		return allFit
	}
	ticks := mem.Cast[int64](src.Values)[:d.Len]
	o.ticks = mem.Resized(o.ticks, d.Len)
	d.Values = mem.Bytes(o.ticks)
	if rule == splitNanos {
		d.Nanos = mem.Resized(d.Nanos, d.Len)
		column.SplitNanos(o.ticks, d.Nanos, ticks)
		return allFit
	}
	for i, micros := range ticks {
		var fits bool
		if o.ticks[i], fits = column.JoinNanos(micros, src.NanosAt(i)); !fits {
			return i
		}
	}
	return allFit
}

func (o *output) unfit(src *column.Data, slot int) error {
	stored := batchdata.View(&vector.Schema{Fields: []vector.Field{*o.stored}}, &column.Batch{Rows: src.Len, Columns: []*column.Data{src}})
	return fmt.Errorf("the file's %v value %v does not fit %v; give a schema in which it does", o.stored.Type, stored.Column(0).Value(slot), o.field.Type)
}
