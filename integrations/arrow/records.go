package arrow

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// splitBytes bounds the bytes of one column's strings in a record of several rows. A
// batch can expand to far more, as its rows may share a dictionary entry.
const splitBytes = 64 << 20

var errTooLarge = errs.Limit("one row has more bytes than Arrow's 32-bit offsets reach")

// A converter turns batches of one schema into records.
type converter struct {
	source  *vector.Schema
	schema  *arrow.Schema
	columns []mapping
	opts    Options
	sharing sharing

	dictionaries map[*dictionary]arrow.ArrayData // the last array of each, which records share

	// State of the record that is being built.
	maxBytes int
	held     []interface{ Release() } // its parts, released once the finished record has retained them
}

func newConverter(schema *vector.Schema, opts Options, sharing sharing) (*converter, error) {
	if err := checkNestedMaps(schema.Fields); err != nil {
		return nil, err
	}
	fields, err := withCategoricals(schema.Fields, opts.Dictionaries)
	if err != nil {
		return nil, err
	}
	columns, err := mapFields(fields, opts)
	if err != nil {
		return nil, err
	}
	return &converter{source: schema, schema: arrow.NewSchema(arrowFields(columns), nil), columns: columns, opts: opts, sharing: sharing}, nil
}

// records yields records for the loop to release.
func (c *converter) records(batches iter.Seq2[*vector.Batch, error]) iter.Seq2[arrow.RecordBatch, error] {
	return func(yield func(arrow.RecordBatch, error) bool) {
		c.dictionaries = map[*dictionary]arrow.ArrayData{}
		defer c.releaseDictionaries()
		for batch, err := range batches {
			if err == nil && batch.Schema() != c.source && !fits(batch.Schema().Fields, c.source.Fields) {
				err = fmt.Errorf("a batch has the columns %v, not %v", batch.Schema().Fields, c.source.Fields)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if !c.split(batchdata.Of(batch), 0, batch.NumRows(), yield) {
				return
			}
		}
	}
}

// fits reports whether values of the fields got are values of the fields want.
func fits(got, want []vector.Field) bool {
	return slices.EqualFunc(got, want, func(g, w vector.Field) bool {
		gotParts, wantParts := g.Type.Fields, w.Type.Fields
		g.Type.Fields, w.Type.Fields = nil, nil
		return (w.Nullable || !g.Nullable) && reflect.DeepEqual(g.Type, w.Type) && fits(gotParts, wantParts)
	})
}

// split yields the rows from start up to end, in halves if they are too large for one record.
func (c *converter) split(batch *column.Batch, start, end int, yield func(arrow.RecordBatch, error) bool) bool {
	record, err := c.record(batch, start, end)
	if end-start > 1 && (errors.Is(err, errTooLarge) || errors.Is(err, errTooMuchPadding)) {
		middle := start + (end-start)/2
		return c.split(batch, start, middle, yield) && c.split(batch, middle, end, yield)
	}
	return yield(record, err) && err == nil
}

func (c *converter) record(batch *column.Batch, start, end int) (arrow.RecordBatch, error) {
	defer c.releaseHeld()
	c.maxBytes = splitBytes
	if end-start == 1 {
		c.maxBytes = math.MaxInt32
	}
	columns, err := c.arrays(c.columns, batch.Columns, start, end)
	if err != nil {
		return nil, err
	}
	arrays := make([]arrow.Array, len(columns))
	for i, data := range columns {
		arrays[i] = array.MakeFromData(data)
		c.held = append(c.held, arrays[i])
	}
	return array.NewRecordBatch(c.schema, arrays, int64(end-start)), nil
}

func (c *converter) releaseHeld() {
	for _, part := range c.held {
		part.Release()
	}
	clear(c.held)
	c.held = c.held[:0]
}

// keep retains a dictionary's array for later records, and releases the previous one.
func (c *converter) keep(d *dictionary, entries arrow.ArrayData) {
	if last := c.dictionaries[d]; last != nil {
		last.Release()
	}
	entries.Retain()
	c.dictionaries[d] = entries
}

func (c *converter) releaseDictionaries() {
	for _, entries := range c.dictionaries {
		entries.Release()
	}
}

// arrays converts the slots from start up to end of each column.
func (c *converter) arrays(mappings []mapping, columns []*column.Data, start, end int) ([]arrow.ArrayData, error) {
	arrays := make([]arrow.ArrayData, len(mappings))
	for i := range mappings {
		m, s := &mappings[i], slots{columns[i], start, end}
		values, err := m.fill(c, m, s)
		if err != nil {
			return nil, inColumn(m.Name, err)
		}
		// A vector's required field is null where its struct is. In Arrow it is zero there.
		var validity *memory.Buffer
		numNulls := 0
		if m.Type.ID() == arrow.NULL {
			numNulls = s.size()
		} else if m.Nullable && s.Nulls > 0 {
			validity = c.bitmap(s.Valid, s)
			numNulls = s.size() - bitutil.CountSetBits(validity.Bytes(), 0, s.size())
		}
		data := c.data(m.Type, s.size(), append([]*memory.Buffer{validity}, values.buffers...), values.children, numNulls)
		if values.dictionary != nil {
			data.SetDictionary(values.dictionary)
		}
		arrays[i] = data
	}
	return arrays, nil
}

func (c *converter) data(t arrow.DataType, size int, buffers []*memory.Buffer, children []arrow.ArrayData, numNulls int) *array.Data {
	data := array.NewData(t, size, buffers, children, numNulls, 0)
	c.held = append(c.held, data)
	return data
}

// buffer returns memory that may hold anything, for the caller to fill.
func (c *converter) buffer(size int) *memory.Buffer {
	buffer := memory.NewResizableBuffer(c.opts.Allocator)
	buffer.Resize(size)
	c.held = append(c.held, buffer)
	return buffer
}

func (c *converter) bitmap(words []uint64, s slots) *memory.Buffer {
	size := (s.size() + 7) / 8
	if s.start == 0 && s.end == s.Len { // so the bits past the end are zero
		if wrapped := c.wrap(mem.Bytes(words)[:size], nil, valueAlignment); wrapped != nil {
			return wrapped
		}
	}
	buffer := c.buffer(size)
	clear(buffer.Bytes())
	bitutil.CopyBitmap(mem.Bytes(words), s.start, s.size(), buffer.Bytes(), 0)
	return buffer
}
