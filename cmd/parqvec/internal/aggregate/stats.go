package aggregate

import (
	"cmp"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// Stats gathers the statistics of each column, and of each part of a nested one. It serves one goroutine at a time.
type Stats struct {
	columns []*columnStats // depth first
	scratch scratch
}

// A scratch has the buffers that all columns use in turn.
type scratch struct {
	present, expanded column.Gatherer
	mask, words       []uint64
	floats            []float64
	weights, ones     []int64
	key               []byte
}

type columnStats struct {
	name         string
	t            *vector.Type
	slots, nulls int64
	values       *valueStats // nil for a list, a map or a struct

	// Rows that use a dictionary are only counted, until the dictionary changes. By then the scan has dropped it, hence the copy.
	dictionary column.Batch
	serial     uint64
	uses       []int64
}

// NewStats returns statistics of no rows yet.
func NewStats(schema *vector.Schema) (*Stats, error) {
	s := new(Stats)
	s.scratch.present.SharesBytes = true
	for i := range schema.Fields {
		if err := s.addColumn(colpath.Path{schema.Fields[i].Name}.String(), &schema.Fields[i].Type); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Stats) addColumn(name string, t *vector.Type) (err error) {
	c := &columnStats{name: name, t: t}
	s.columns = append(s.columns, c)
	if classOf(t) != nested {
		c.values, err = newValueStats(t)
	}
	for i := 0; i < len(t.Fields) && err == nil; i++ {
		err = s.addColumn(name+partSuffix(t, i), &t.Fields[i].Type)
	}
	return err
}

// partSuffix returns what follows the name of a nested column in that of its part i.
func partSuffix(t *vector.Type, i int) string {
	if t.Kind == vector.KindList {
		return "[]"
	}
	if t.Kind == vector.KindMap {
		return [...]string{"[].key", "[].value"}[i]
	}
	return "." + colpath.Path{t.Fields[i].Name}.String()
}

// Add takes in the rows of a batch.
func (s *Stats) Add(batch *vector.Batch) error {
	_, err := s.addAll(s.columns, batchdata.Of(batch).Columns)
	return err
}

// addAll adds sibling columns to the first of the statistics, and returns the others.
func (s *Stats) addAll(stats []*columnStats, siblings []*column.Data) (_ []*columnStats, err error) {
	for i := 0; i < len(siblings) && err == nil; i++ {
		c, d := stats[0], siblings[i]
		c.slots, c.nulls, stats = c.slots+int64(d.Len), c.nulls+int64(d.Nulls), stats[1:]
		switch {
		case c.values == nil:
			stats, err = s.addAll(stats, d.Children)
		case d.Nulls == d.Len:
		case d.Indexed && s.canKeep(d.Dictionary):
			err = c.addIndices(d, &s.scratch)
		case d.Indexed:
			err = c.addExpanded(d, &s.scratch)
		case d.Layout == column.Bits:
			c.addBools(d)
		default:
			err = c.addPlain(d, &s.scratch)
		}
	}
	return stats, err
}

// maxKeptBytes bounds the copies of all the columns' dictionaries, with their counts.
const maxKeptBytes = 64 << 20

func (s *Stats) canKeep(dictionary *column.Data) bool {
	return len(dictionary.Values)+len(dictionary.Bytes)+8*dictionary.Len <= maxKeptBytes/len(s.columns)
}

// addExpanded looks up each row in the dictionary.
func (c *columnStats) addExpanded(d *column.Data, s *scratch) error {
	s.mask = mem.Resized(s.mask, kernel.Words(d.Len))
	clear(s.mask)
	kernel.Fill(s.mask, 0, d.Len)
	s.expanded.Reset()
	if err := s.expanded.Add(d, s.mask); err != nil {
		return err
	}
	return c.addPlain(&s.expanded.Data, s)
}

func (c *columnStats) addPlain(d *column.Data, s *scratch) error {
	if d.Nulls > 0 {
		s.present.Reset()
		if err := s.present.Add(d, d.Valid[:kernel.Words(d.Len)]); err != nil {
			return err
		}
		d = &s.present.Data
	}
	for len(s.ones) < d.Len {
		s.ones = append(s.ones, 1)
	}
	return c.values.add(d, s.ones[:d.Len], s)
}

// addBools treats a column of booleans as a dictionary of false and true.
func (c *columnStats) addBools(d *column.Data) {
	if len(c.uses) == 0 {
		c.dictionary.Columns, c.uses = []*column.Data{{Layout: column.Bits, Len: 2, Bits: []uint64{0b10}}}, make([]int64, 2)
	}
	numTrue := kernel.Count(d.Bits[:kernel.Words(d.Len)])
	c.uses[0] += int64(d.Len - d.Nulls - numTrue)
	c.uses[1] += int64(numTrue)
}

func (c *columnStats) addIndices(d *column.Data, s *scratch) error {
	if !isSameDictionary(d.Dictionary, c.serial) {
		if err := c.flush(s); err != nil {
			return err
		}
		c.dictionary.CopyFrom(&column.Batch{Columns: []*column.Data{d.Dictionary}})
		c.serial, c.uses = d.Dictionary.Serial, mem.Resized(c.uses, d.Dictionary.Len)
		clear(c.uses)
	}
	uses := c.uses
	for _, index := range d.Indices()[:d.Len] {
		uses[index]++
	}
	uses[0] -= int64(d.Nulls) // a null has the index 0
	return nil
}

// flush adds the entries of the dictionary that rows have used, each with the number of those rows as its weight.
func (c *columnStats) flush(s *scratch) error {
	s.mask, s.weights = mem.Resized(s.mask, kernel.Words(len(c.uses))), s.weights[:0]
	clear(s.mask)
	for i, n := range c.uses {
		if n > 0 {
			s.mask[i/64] |= 1 << (i % 64)
			s.weights = append(s.weights, n)
		}
	}
	c.uses, c.serial = c.uses[:0], 0
	if len(s.weights) == 0 {
		return nil
	}
	s.present.Reset()
	if err := s.present.Add(c.dictionary.Columns[0], s.mask); err != nil {
		return err
	}
	return c.values.add(&s.present.Data, s.weights, s)
}

// Merge takes in the rows of other, which has the same schema.
func (s *Stats) Merge(other *Stats) error {
	for i, c := range s.columns {
		more := other.columns[i]
		c.slots, c.nulls = c.slots+more.slots, c.nulls+more.nulls
		if c.values == nil {
			continue
		}
		if err := cmp.Or(more.flush(&s.scratch), c.values.merge(more.values)); err != nil {
			return err
		}
	}
	return nil
}

// Summaries returns the statistics in the order of the schema, with each nested column before its parts.
func (s *Stats) Summaries() ([]Summary, error) {
	summaries := make([]Summary, len(s.columns))
	for i, c := range s.columns {
		summaries[i] = Summary{Column: c.name, Type: *c.t, Count: c.slots - c.nulls, Nulls: c.nulls}
		if c.values == nil {
			continue
		}
		if err := c.flush(&s.scratch); err != nil {
			return nil, err
		}
		c.values.describe(&summaries[i])
	}
	return summaries, nil
}
