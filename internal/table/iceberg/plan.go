package iceberg

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/table/dataset"
	"github.com/parqvec/parqvec/internal/table/deletes"
	"github.com/parqvec/parqvec/internal/table/lake"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/internal/table/storedschema"
	"github.com/parqvec/parqvec/vector"
)

// A planner gives each data file its partition values and its deletes.
type planner struct {
	*index
	in          *lake.LogReader
	byPartition *listing.Pruner
	values      map[string]*listing.Values // by scope; nil for a partition that is ruled out

	// The delete files, by ascending sequence number.
	byDataPath map[string][]*entry // position deletes and vectors for one data file
	byScope    map[string][]*entry // the other position deletes
	equalities map[string][]*equalityGroup
}

// An equalityGroup is the equality deletes of one scope that have the same key.
type equalityGroup struct {
	ids     []int32
	entries []*entry
	planned *deletes.Equality // nil until a data file needs it
	dropped []vector.Field    // the key's columns that the table no longer has
}

// globalScope is the scope of equality deletes that apply to all partitions.
const globalScope = "all"

// plan returns the data files among the entries.
func (x *index) plan(entries []entry, where *filter.Predicate, in *lake.LogReader) (files []dataset.File, err error) {
	p := &planner{
		index: x, in: in, values: map[string]*listing.Values{},
		byDataPath: map[string][]*entry{}, byScope: map[string][]*entry{}, equalities: map[string][]*equalityGroup{},
	}
	if p.byPartition, err = x.partitioning.NewPruner(where); err != nil {
		return nil, err
	}
	// Manifests come newest first. Rows come in the order in which they were added.
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.sequence, b.sequence) })
	for i := range entries {
		if err := p.addDeletes(&entries[i]); err != nil {
			return nil, err
		}
	}
	for i := range entries {
		if e := &entries[i]; e.Content == contentData {
			if files, err = p.appendFile(files, e); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}

// scopeOf names an entry's partition, with its spec.
func (p *planner) scopeOf(e *entry) string {
	var key []byte
	for i, value := range e.partition {
		f := &e.spec.fields[i]
		// A decimal's size grows with its precision.
		if path := pathTo(p.schema.Fields, f.sourceID); path != nil && f.transform != bucket && path[len(path)-1].Type.Kind == vector.KindDecimal {
			value = shortest(value)
		}
		length := len(value) + 1
		if value == nil {
			length = 0
		}
		key = append(binary.AppendUvarint(key, uint64(length)), value...)
	}
	return fmt.Sprintf("%d:%x", e.spec.id, key)
}

func (p *planner) addDeletes(e *entry) error {
	switch {
	case e.Content == contentData:
	case e.Content == contentPositions && e.DataPath != "":
		p.byDataPath[e.DataPath] = append(p.byDataPath[e.DataPath], e)
	case e.Content == contentPositions:
		scope := p.scopeOf(e)
		p.byScope[scope] = append(p.byScope[scope], e)
	case e.Content == contentEqualities && len(e.EqualityIDs) > 0:
		scope := globalScope
		if !e.spec.isGlobal {
			scope = p.scopeOf(e)
		}
		slices.Sort(e.EqualityIDs)
		groups := p.equalities[scope]
		at := slices.IndexFunc(groups, func(g *equalityGroup) bool { return slices.Equal(g.ids, e.EqualityIDs) })
		if at < 0 {
			at, groups = len(groups), append(groups, &equalityGroup{ids: e.EqualityIDs})
		}
		groups[at].entries, p.equalities[scope] = append(groups[at].entries, e), groups
	default:
		return errs.Corrupt("%s has the unknown content %d, or equality deletes without a key", e.Path, e.Content)
	}
	return nil
}

func (p *planner) appendFile(files []dataset.File, e *entry) (_ []dataset.File, err error) {
	scope := p.scopeOf(e)
	values, isKnown := p.values[scope]
	if !isKnown {
		if values, err = p.valuesOf(e); err != nil {
			return nil, lake.InFile(e.Path, err)
		}
		p.values[scope] = values
	}
	if values == nil {
		return files, nil
	}
	// Iceberg has no time for a file.
	file := dataset.File{File: listing.File{Size: e.Size, ModTime: time.UnixMilli(p.snapshot.Time)}, Partition: *values, NumRows: e.NumRows, NeededIDs: p.neededIDs(e, values)}
	if file.Path, err = p.locate(e, "parquet"); err != nil {
		return nil, err
	}
	if file.Deletes, err = p.deletesOf(e, scope); err != nil {
		return nil, err
	}
	return append(files, file), nil
}

// valuesOf returns the columns that are constant in a file, or nil if the filter rules those values out.
func (p *planner) valuesOf(e *entry) (*listing.Values, error) {
	pairs := e.identities(p.partitioning.Schema.Fields)
	if ruledOut, err := p.byPartition.RulesOut(pairs); ruledOut || err != nil {
		return nil, err
	}
	values, err := p.partitioning.ValuesOf(pairs)
	return &values, err
}

// identities returns the values of those columns by which an entry is partitioned.
func (e *entry) identities(columns []vector.Field) (pairs []listing.Pair) {
	for _, column := range columns {
		at := slices.IndexFunc(e.spec.fields, func(f specField) bool { return f.transform == identity && f.sourceID == column.ID })
		if at < 0 {
			continue
		}
		pair := listing.Pair{Key: column.Name}
		if stored := e.partition[at]; stored != nil {
			text, isText := partitionText(stored, &column.Type)
			if _, err := listing.ParseValue(&text, &column.Type); !isText || err != nil {
				continue // the file's own column serves
			}
			pair.Value = &text
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// neededIDs returns the fields that have an identity partition value which is not among a file's values.
func (p *planner) neededIDs(e *entry, values *listing.Values) (ids []int32) {
	for i, f := range e.spec.fields {
		if f.transform != identity || e.partition[i] == nil {
			continue
		}
		at := slices.IndexFunc(p.partitioning.Schema.Fields, func(column vector.Field) bool { return column.ID == f.sourceID })
		if at < 0 || slices.Contains(values.Missing, at) {
			ids = append(ids, f.sourceID)
		}
	}
	return ids
}

// locate returns the path of a file that is needed, and must be in that format.
func (p *planner) locate(e *entry, format string) (string, error) {
	switch {
	case e.KeyMetadata != nil:
		return "", lake.InFile(e.Path, errEncrypted)
	case !strings.EqualFold(e.Format, format):
		return "", errs.Unsupported("%s is in the format %s, and only Parquet is supported", e.Path, e.Format)
	case e.Size <= 0 || e.NumRows < 0:
		return "", errs.Corrupt("the manifest says that %s has %d bytes and %d rows", e.Path, e.Size, e.NumRows)
	}
	return p.resolve(e.Path)
}

// from returns the entries whose sequence number is at least that.
func from(entries []*entry, sequence int64) []*entry {
	return entries[sort.Search(len(entries), func(i int) bool { return entries[i].sequence >= sequence }):]
}

// bytesPerReference is about what a split takes for each delete file of each data file.
const bytesPerReference = 128

func (p *planner) deletesOf(data *entry, scope string) (*deletes.Set, error) {
	set := deletes.Set{DataPath: data.Path, Sequence: data.sequence}
	if err := p.addPositions(&set, slices.Concat(from(p.byDataPath[data.Path], data.sequence), from(p.byScope[scope], data.sequence))); err != nil {
		return nil, err
	}
	numReferences := len(set.PositionFiles)
	for _, scope := range []string{scope, globalScope} {
		for _, g := range p.equalities[scope] {
			n := len(from(g.entries, data.sequence+1)) // a commit's equality deletes spare its own rows
			if n == 0 {
				continue
			}
			all, err := p.planGroup(g, scope)
			if err != nil {
				return nil, err
			}
			all.Files = all.Files[len(all.Files)-n:]
			if pairs := data.identities(g.dropped); pairs != nil {
				all.Dropped = map[string]*string{}
				for _, pair := range pairs {
					all.Dropped[pair.Key] = pair.Value
				}
			}
			set.Equalities, numReferences = append(set.Equalities, all), numReferences+n
		}
	}
	if set.Vector == nil && numReferences == 0 {
		return nil, nil
	}
	return &set, p.in.Charge(bytesPerReference * int64(numReferences))
}

// addPositions adds a data file's deletion vector, which replaces its position deletes, or else those.
func (p *planner) addPositions(set *deletes.Set, entries []*entry) error {
	isVector := func(e *entry) bool { return strings.EqualFold(e.Format, "puffin") }
	if at := slices.IndexFunc(entries, isVector); at >= 0 {
		e := entries[at]
		if e.DataPath == "" || slices.ContainsFunc(entries[at+1:], isVector) {
			return errs.Corrupt("%s has two deletion vectors, or one that names no data file", set.DataPath)
		}
		path, err := p.locate(e, "puffin")
		set.Vector = &deletes.Vector{Path: path, Offset: e.Offset, Length: e.Length - deletes.FramingBytes, Count: e.NumRows}
		return err
	}
	for _, e := range entries {
		path, err := p.locate(e, "parquet")
		if err != nil {
			return err
		}
		set.PositionFiles = append(set.PositionFiles, deletes.File{Path: path, NumRows: e.NumRows})
	}
	return nil
}

func (p *planner) planGroup(g *equalityGroup, scope string) (deletes.Equality, error) {
	if g.planned != nil {
		return *g.planned, nil
	}
	key, err := p.keyFields(g.ids)
	if err != nil {
		return deletes.Equality{}, lake.InFile(g.entries[0].Path, err)
	}
	planned := deletes.Equality{Group: fmt.Sprint(scope, g.ids), Key: storedschema.Of(key, new([]string))}
	for _, e := range g.entries {
		path, err := p.locate(e, "parquet")
		if err != nil {
			return planned, err
		}
		planned.Files = append(planned.Files, deletes.File{Path: path, NumRows: e.NumRows, Sequence: e.sequence})
	}
	g.planned = &planned
	g.dropped = slices.DeleteFunc(key, func(f vector.Field) bool { return p.ids[f.ID] })
	return planned, nil
}
