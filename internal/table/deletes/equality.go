package deletes

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"sync"

	"github.com/parqvec/parqvec/internal/base/cache"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/internal/table/listing"
	"github.com/parqvec/parqvec/internal/table/storedschema"
	"github.com/parqvec/parqvec/reader"
	"github.com/parqvec/parqvec/scanexec/storage"
	"github.com/parqvec/parqvec/vector"
)

// An Equality is the files of equality deletes, with one key and in one partition, that are newer than a data file.
// They delete each row that has the key of one of theirs. Null equals null.
type Equality struct {
	// Group is the same for all with that key and partition.
	Group string `json:"group"`
	// Key has the key's columns, within the structs that hold them.
	Key   []storedschema.Field `json:"key"`
	Files []File               `json:"files"`
	// Dropped has the data file's partition values for the columns of Key that the table no longer has, by name.
	Dropped map[string]*string `json:"dropped,omitempty"`
}

// Keys holds the equality deletes that one scan has read, so that it reads each file once. Goroutines may share it.
type Keys struct {
	files    storage.FS
	limits   limit.Limits
	matching adapt.Request
	groups   cache.Map[string, *keyGroup]
}

// maxGroups bounds the partitions whose keys are kept. Files come in about the order of their partitions.
const maxGroups = 64

// NewKeys takes the rules by which the table's fields are matched with those of a file.
func NewKeys(files storage.FS, limits limit.Limits, matching adapt.Request) *Keys {
	k := &Keys{files: files, limits: limits, matching: matching}
	k.groups.Max = maxGroups
	return k
}

// A keyGroup is the keys of some files of one [Equality.Group]. Data files of any age can share it, as it
// has the sequence number of each key.
type keyGroup struct {
	inData, inDeletes *adapt.Planner

	mu      sync.RWMutex
	isRead  map[string]bool // by path
	longest []File          // of the lists that have been read
	deleted keySet
}

// unread returns the files of a list that may not have been read. A plan gives each data file a tail of one
// shared list. Looking up each of its files for each data file would take quadratic time.
func (g *keyGroup) unread(files []File) []File {
	if len(files) == 0 || len(g.longest) == 0 || &files[len(files)-1] != &g.longest[len(g.longest)-1] {
		return files
	}
	return files[:max(0, len(files)-len(g.longest))]
}

func (k *Keys) group(ctx context.Context, e *Equality) (*keyGroup, error) {
	if len(e.Key) == 0 {
		return nil, errs.Corrupt("its equality deletes have no key")
	}
	g, err := k.groups.Get(e.Group, func() (_ *keyGroup, err error) {
		g, request := &keyGroup{isRead: map[string]bool{}}, k.matching
		request.Schema = &vector.Schema{Fields: storedschema.Fields(e.Key)}
		if g.inData, err = adapt.NewPlanner(request); err != nil {
			return nil, err
		}
		request.Default = func(*vector.Field) (any, error) { return nil, errs.Corrupt("the file lacks this column of its key") }
		g.inDeletes, err = adapt.NewPlanner(request)
		return g, err
	})
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, file := range g.unread(e.Files) {
		if g.isRead[file.Path] {
			continue
		}
		if err := k.read(ctx, g, file); err != nil {
			return nil, fmt.Errorf("its equality deletes in %s: %w", file.Path, err)
		}
		g.isRead[file.Path] = true
	}
	if len(e.Files) > len(g.longest) {
		g.longest = e.Files
	}
	return g, nil
}

func (k *Keys) read(ctx context.Context, g *keyGroup, file File) error {
	f, err := file.open(ctx, k.files, k.limits)
	if err != nil {
		return err
	}
	defer f.Close()
	plan, err := g.inDeletes.Plan(f.Schema(), nil)
	if err != nil {
		return err
	}
	return eachKeys(ctx, f, plan, plan.Options(), func(keys []*column.Data, batch *column.Batch) error {
		g.deleted.add(keys, batch.Rows, file.Sequence)
		return k.limits.Check(limit.LogBytes, g.deleted.bytes)
	})
}

// eachKeys calls use with the columns of the key in each batch.
func eachKeys(ctx context.Context, f *reader.File, plan *adapt.Plan, opts reader.Options, use func([]*column.Data, *column.Batch) error) error {
	adapter := plan.NewAdapter()
	defer adapter.Release()
	opts.Threads = 1
	for batch, err := range f.Batches(ctx, opts) {
		if err == nil {
			batch, err = adapter.Adapt(batch)
		}
		if err == nil {
			data := batchdata.Of(batch)
			err = use(appendLeaves(nil, data.Columns), data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func appendLeaves(leaves, columns []*column.Data) []*column.Data {
	for _, d := range columns {
		if d.Layout == column.Struct {
			leaves = appendLeaves(leaves, d.Children)
		} else {
			leaves = append(leaves, d)
		}
	}
	return leaves
}

// keyWindow is how many rows' keys are looked up at once. A scan that skips a whole window never reads its keys.
const keyWindow = 1 << 20

// Attach makes p drop the rows of f that the set's equality deletes match. supplied has the columns that are constant in f.
// The keys are read by a scan of their own, so that the user's scan needs no column that it does not ask for.
func (k *Keys) Attach(ctx context.Context, p *Positions, set *Set, f *reader.File, supplied map[string]any) error {
	for i := range set.Equalities {
		g, err := k.group(ctx, &set.Equalities[i])
		if err != nil {
			return err
		}
		constants, err := set.Equalities[i].withDropped(supplied)
		if err != nil {
			return err
		}
		plan, err := g.inData.Plan(f.Schema(), constants)
		if err != nil {
			return fmt.Errorf("the key of its equality deletes: %w", err)
		}
		p.finders = append(p.finders, func(rows reader.RowRange) error {
			opts := plan.Options()
			opts.RowRanges, opts.RowIndexes = []reader.RowRange{rows}, true
			return eachKeys(ctx, f, plan, opts, func(keys []*column.Data, batch *column.Batch) error {
				g.mu.RLock()
				defer g.mu.RUnlock()
				return g.deleted.eachNewer(keys, batch.Rows, set.Sequence, func(row int) error { return p.add(batch.RowIndexes[row]) })
			})
		})
	}
	return nil
}

func (e *Equality) withDropped(supplied map[string]any) (constants map[string]any, err error) {
	if len(e.Dropped) == 0 {
		return supplied, nil
	}
	constants = map[string]any{}
	maps.Copy(constants, supplied)
	for _, f := range storedschema.Fields(e.Key) {
		if text, ok := e.Dropped[f.Name]; ok && err == nil {
			constants[f.Name], err = listing.ParseValue(text, &f.Type)
		}
	}
	return constants, err
}

// A keySet is a hash table of the newest sequence number that deletes each key.
type keySet struct {
	numbers map[uint64]int64 // for the usual key: one number, not null
	others  map[string]int64
	bytes   int64
}

const bytesPerKey = 48 // in the table, besides the key's own

func (s *keySet) add(keys []*column.Data, numRows int, sequence int64) {
	if s.numbers == nil {
		s.numbers, s.others = map[uint64]int64{}, map[string]int64{}
	}
	var key []byte
	for row := range numRows {
		if n, ok := numberAt(keys, row); ok {
			s.numbers[n] = max(s.numbers[n], sequence)
		} else {
			key = appendKey(key[:0], keys, row)
			s.others[string(key)] = max(s.others[string(key)], sequence)
		}
		s.bytes += bytesPerKey + int64(len(key))
	}
}

// eachNewer calls found with each row whose key was deleted after a sequence number.
func (s *keySet) eachNewer(keys []*column.Data, numRows int, sequence int64, found func(row int) error) error {
	var key []byte
	for row := range numRows {
		var deletedAt int64
		if n, ok := numberAt(keys, row); ok {
			deletedAt = s.numbers[n]
		} else {
			key = appendKey(key[:0], keys, row)
			deletedAt = s.others[string(key)]
		}
		if deletedAt > max(sequence, 0) {
			if err := found(row); err != nil {
				return err
			}
		}
	}
	return nil
}

func numberAt(keys []*column.Data, row int) (n uint64, ok bool) {
	switch d := keys[0]; {
	case len(keys) > 1 || d.Layout != column.Fixed || d.IsNull(row):
		return 0, false
	case d.Width == 8:
		return binary.LittleEndian.Uint64(d.Values[8*row:]), true
	case d.Width == 4:
		return uint64(binary.LittleEndian.Uint32(d.Values[4*row:])), true
	default:
		return 0, false
	}
}

// appendKey appends, for each column, 0 for a null, or else one more than the value's length and its bytes.
func appendKey(key []byte, keys []*column.Data, row int) []byte {
	for _, d := range keys {
		switch {
		case d.IsNull(row):
			key = append(key, 0)
		case d.Layout != column.Bits:
			value := d.Slot(row)
			key = append(binary.AppendUvarint(key, uint64(len(value)+1)), value...)
		case column.Bit(d.Bits, row):
			key = append(key, 2, 1)
		default:
			key = append(key, 2, 0)
		}
	}
	return key
}
