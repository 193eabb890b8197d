package aggregate

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/colpath"
	"github.com/parqvec/parqvec/vector"
)

// Groups counts the rows that have each combination of keys. It serves one goroutine at a time.
//
// Each key gives its values ids. A group of the first key is the id of its value. Each further key
// splits the groups so far.
type Groups struct {
	schema vector.Schema // the keys, then the count
	keys   []*key
	counts []int64 // by group

	columns     []*column.Data
	groups, ids []uint32
}

type key struct {
	path []int // of positions among siblings
	interner
	splitter
}

// maxGroups keeps ids within 32 bits, and their positions within an int.
const maxGroups = math.MaxInt32 / 2

// NewGroups returns a count of no rows yet. Each of by names a column, or a field of a struct.
func NewGroups(schema *vector.Schema, by []string) (*Groups, error) {
	g := new(Groups)
	for _, text := range by {
		field, path, err := findKey(schema, text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(g.keys, func(k *key) bool { return slices.Equal(k.path, path) }) {
			continue
		}
		k := &key{path: path, splitter: splitter{pairs: []uint64{0}}} // an idTable has no id 0
		if err := k.init(&field.Type); err != nil {
			return nil, err
		}
		g.keys, g.schema.Fields = append(g.keys, k), append(g.schema.Fields, field)
	}
	name := "count"
	for g.schema.Index(name) >= 0 {
		name = "_" + name
	}
	g.schema.Fields = append(g.schema.Fields, vector.Field{Name: name, Type: vector.Type{Kind: vector.KindInt64}})
	g.counts = []int64{0}
	return g, nil
}

func findKey(schema *vector.Schema, text string) (field vector.Field, positions []int, _ error) {
	path, err := colpath.Parse(text)
	if err != nil {
		return field, nil, err
	}
	field.Type = vector.Type{Kind: vector.KindStruct, Fields: schema.Fields}
	for depth := range path {
		if field.Type.Kind != vector.KindStruct {
			return field, nil, fmt.Errorf("%v is inside a %v, so a row has no single value of it: count by %v", path, field.Type.Kind, path[:depth])
		}
		i, err := (&colpath.Finder{Fields: field.Type.Fields}).Find(path, depth)
		if err != nil {
			return field, nil, err
		}
		field, positions = field.Type.Fields[i], append(positions, i)
		path[depth] = field.Name
	}
	if field.Nullable = true; len(path) > 1 {
		field.Name = path.String()
	}
	return field, positions, nil
}

// Add counts the rows of a batch.
func (g *Groups) Add(batch *vector.Batch) error {
	if len(g.keys) == 0 {
		g.counts[0] += int64(batch.NumRows())
		return nil
	}
	g.columns = g.columns[:0]
	for _, k := range g.keys {
		g.columns = append(g.columns, column.Descend(batchdata.Of(batch).Columns, k.path))
	}
	if err := g.assign(g.columns); err != nil {
		return err
	}
	counts := g.counts
	for _, group := range g.groups {
		counts[group]++
	}
	return nil
}

// assign puts the group of each row in g.groups.
func (g *Groups) assign(columns []*column.Data) error {
	g.groups, g.ids = mem.Resized(g.groups, columns[0].Len), mem.Resized(g.ids, columns[0].Len)
	if err := g.keys[0].intern(g.groups, columns[0]); err != nil {
		return err
	}
	numGroups := g.keys[0].values.Len
	for i, k := range g.keys[1:] {
		if err := k.intern(g.ids, columns[i+1]); err != nil {
			return err
		}
		k.split(g.groups, g.ids, numGroups, k.values.Len)
		numGroups = len(k.pairs)
	}
	if numGroups > maxGroups {
		return errs.Limit("there are over %d groups: count by fewer columns, or filter the rows", maxGroups)
	}
	g.counts = append(g.counts, make([]int64, numGroups-len(g.counts))...)
	return nil
}

// valueIDs returns, for each key, the id of its value in each group.
func (g *Groups) valueIDs() [][]uint32 {
	ids := make([][]uint32, len(g.keys))
	groups := make([]uint32, len(g.counts))
	for i := range groups {
		groups[i] = uint32(i)
	}
	for c, k := range slices.Backward(g.keys) {
		if c == 0 {
			ids[c] = groups
			break
		}
		ids[c] = make([]uint32, len(groups))
		for i, group := range groups {
			groups[i], ids[c][i] = uint32(k.pairs[group]>>32), uint32(k.pairs[group])
		}
	}
	return ids
}

// keyColumns returns the keys of these groups.
func (g *Groups) keyColumns(ids [][]uint32, groups []int) (columns []*column.Data, _ error) {
	for c, k := range g.keys {
		d := column.NewLike(k.values)
		for _, group := range groups {
			if err := d.AppendSlot(k.values, int(ids[c][group])); err != nil {
				return nil, err
			}
		}
		dropNegativeZeros(k.t, d)
		columns = append(columns, d)
	}
	return columns, nil
}

// inUse returns the groups that have rows. Without keys, there is always one group.
func (g *Groups) inUse() (groups []int) {
	for group, n := range g.counts {
		if n > 0 || len(g.keys) == 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// batchSize is the most groups that are turned into columns at a time.
const batchSize = 4096

// Merge takes in the rows of other, which has the same keys.
func (g *Groups) Merge(other *Groups) error {
	if len(g.keys) == 0 {
		g.counts[0] += other.counts[0]
		return nil
	}
	ids := other.valueIDs()
	for groups := range slices.Chunk(other.inUse(), batchSize) {
		columns, err := other.keyColumns(ids, groups)
		if err == nil {
			err = g.assign(columns)
		}
		if err != nil {
			return err
		}
		for i, group := range groups {
			g.counts[g.groups[i]] += other.counts[group]
		}
	}
	return nil
}

// NumRows returns the number of rows in all groups.
func (g *Groups) NumRows() (total int64) {
	for _, n := range g.counts {
		total += n
	}
	return total
}

// Schema returns the columns of [Groups.Largest]: the keys, and then the count.
func (g *Groups) Schema() *vector.Schema { return &g.schema }

// Largest yields a row for each of the n largest groups, the largest first. Groups of one size are in the order of their keys.
func (g *Groups) Largest(n int) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		ids, sorted := g.valueIDs(), g.inUse()
		slices.SortFunc(sorted, func(a, b int) int {
			order := cmp.Compare(g.counts[b], g.counts[a])
			for c := 0; order == 0 && c < len(g.keys); c++ {
				if k := g.keys[c]; ids[c][a] != ids[c][b] {
					order = compare(k.t, k.values, int(ids[c][a]), k.values, int(ids[c][b]))
				}
			}
			return order
		})
		for groups := range slices.Chunk(sorted[:min(n, len(sorted))], batchSize) {
			columns, err := g.keyColumns(ids, groups)
			if err != nil {
				yield(nil, err)
				return
			}
			counts := column.New(column.Fixed, 8)
			for _, group := range groups {
				column.Append(counts, g.counts[group])
			}
			if !yield(batchdata.View(&g.schema, &column.Batch{Rows: len(groups), Columns: append(columns, counts)}), nil) {
				return
			}
		}
	}
}
