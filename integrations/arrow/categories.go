package arrow

import (
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// A dictionary holds the entries of one categorical column: first the file's categories, in
// the order that ranks them, and then any other values of the current record.
type dictionary struct {
	fillEntries filler

	categories    *column.Data // the first entries
	numCategories int
	entries       *column.Data
	indexOf       map[string]int32
	array         arrow.ArrayData // of entries; nil if they have changed
}

// withCategoricals returns the fields, with those of the given names made categorical.
func withCategoricals(fields []vector.Field, names []string) ([]vector.Field, error) {
	schema := vector.Schema{Fields: slices.Clone(fields)}
	for _, name := range names {
		i := schema.Index(name)
		if i < 0 {
			return nil, fmt.Errorf("the column %q, which is to be a dictionary, is not in the scan", name)
		}
		t := &schema.Fields[i].Type
		if extension, _ := extensionOf(t); extension != "" || t.Kind != vector.KindString && t.Kind != vector.KindBinary {
			return nil, fmt.Errorf("the column %q cannot be a dictionary: it holds %v, not plain strings or binaries", name, t)
		}
		t.Categorical = true
	}
	return schema.Fields, nil
}

// categorical returns the filler of a dictionary whose entries have the filler given.
func categorical(fillEntries filler) filler {
	d := &dictionary{fillEntries: fillEntries, entries: column.New(column.Spans, column.SpanWidth), indexOf: map[string]int32{}}
	return d.fill
}

func (d *dictionary) fill(c *converter, m *mapping, s slots) (contents, error) {
	if err := d.startFrom(s.Categories); err != nil {
		return contents{}, err
	}
	buffer, byteLimit := c.buffer(4*s.size()), len(d.entries.Bytes)+min(c.maxBytes, math.MaxInt32-len(d.entries.Bytes))
	indices := mem.Cast[int32](buffer.Bytes())
	clear(indices)
	// The rows of a dictionary page share a few spans, so most need no look-up by their bytes.
	var recent [256]struct {
		span  decode.Span
		index int32
	}
	spans := plain[decode.Span](c, s)
	for i := range indices {
		seen := &recent[spans[i].Offset*0x9E3779B1>>24]
		if seen.span == spans[i] && spans[i].Length > 0 {
			indices[i] = seen.index
			continue
		}
		if s.IsNull(s.start+i) && m.Nullable {
			continue
		}
		var value []byte // a required field is empty where its struct is null
		if !s.IsNull(s.start + i) {
			value = s.Slot(s.start + i)
		} else if d.entries.Len > 0 {
			continue
		}
		var err error
		if indices[i], err = d.index(value, byteLimit); err != nil {
			return contents{}, err
		}
		seen.span, seen.index = spans[i], indices[i]
	}
	err := d.makeArray(c, m)
	return contents{buffers: []*memory.Buffer{buffer}, dictionary: d.array}, err
}

// startFrom resets the entries to the categories. If they are nil, it keeps the previous categories.
func (d *dictionary) startFrom(categories *column.Data) error {
	if categories == nil || categories == d.categories {
		d.truncate(d.numCategories)
		return nil
	}
	d.truncate(0)
	d.categories, d.numCategories = nil, 0
	for i := range categories.Len {
		if _, err := d.index(categories.Slot(i), math.MaxInt32); err != nil {
			return err
		}
	}
	d.categories, d.numCategories = categories, d.entries.Len
	return nil
}

func (d *dictionary) truncate(n int) {
	if n == d.entries.Len {
		return
	}
	for i := n; i < d.entries.Len; i++ {
		delete(d.indexOf, string(d.entries.Slot(i)))
	}
	d.entries.Bytes = d.entries.Bytes[:d.entries.Spans()[n].Offset]
	d.entries.Truncate(n)
	d.array = nil
}

// index finds a value among the entries, or adds it if they then have at most maxBytes.
func (d *dictionary) index(value []byte, maxBytes int) (int32, error) {
	if index, found := d.indexOf[string(value)]; found {
		return index, nil
	}
	if len(value) > maxBytes-len(d.entries.Bytes) {
		return 0, errTooLarge
	}
	index := int32(d.entries.Len)
	d.indexOf[string(value)], d.array = index, nil
	return index, column.AppendSpan(d.entries, value)
}

// makeArray builds the Arrow array of the entries. It reuses an unchanged one, so that a stream sends it only once.
func (d *dictionary) makeArray(c *converter, m *mapping) error {
	if d.array != nil {
		return nil
	}
	defer func(maxBytes int) { c.maxBytes = maxBytes }(c.maxBytes)
	c.maxBytes = math.MaxInt32 // splitting the record would not shrink the categories
	filled, err := d.fillEntries(c, m, slots{d.entries, 0, d.entries.Len})
	if err != nil {
		return err
	}
	d.array = c.data(m.Type.(*arrow.DictionaryType).ValueType, d.entries.Len, append([]*memory.Buffer{nil}, filled.buffers...), nil, 0)
	c.keep(d, d.array)
	return nil
}
