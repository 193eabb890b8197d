package scanexec

import (
	"cmp"
	"container/list"
	"context"
	"slices"
	"sort"
	"sync"
	"unique"

	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/table/adapt"
	"github.com/parqvec/parqvec/reader"
)

// A footerCache is an LRU cache of the parsed footers of one table's files, bounded in bytes. It serves one table, so all
// its footers were read with the same options and keys.
type footerCache struct {
	maxBytes int64

	mu      sync.Mutex
	byFile  map[fileID]*list.Element
	recent  list.List // of *footer, the newest first
	held    int64
	lastRun int64
}

// A fileID identifies one version of a file.
type fileID struct {
	path, version string
	size          int64
}

// A footer is a cache entry, shared by all pieces and scans of one file.
type footer struct {
	id    fileID
	bytes int64 // its estimated size in the cache
	// run is the only scan that may use the entry, or 0 for any. It stays set for a file without a version, whose changes
	// cannot be detected, and for an encrypted one, since a key service may answer differently later.
	run int64

	mu          sync.Mutex            // is held while the footer is read, so that it is read once
	file        *reader.File          // closed; nil until it is read
	fingerprint fetch.Fingerprint     // of a local file
	midpoints   []midpoint            // ascending; nil until a piece needs them
	schema      unique.Handle[string] // see schemaKey
}

func newFooterCache(maxBytes int64) *footerCache {
	return &footerCache{maxBytes: maxBytes, byFile: map[fileID]*list.Element{}}
}

// newRun returns a new scan id.
func (c *footerCache) newRun() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastRun++
	return c.lastRun
}

// get returns the footer of a file, which may still have to be read.
func (c *footerCache) get(id fileID, run int64) *footer {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.byFile[id]; e != nil {
		if f := e.Value.(*footer); f.run == 0 || f.run == run {
			c.recent.MoveToFront(e)
			return f
		}
		c.remove(e)
	}
	f := &footer{id: id, run: run}
	c.byFile[id] = c.recent.PushFront(f)
	return f
}

// peek returns the footers of the pieces that any scan may use, with nil for the others. It returns nil if there is none.
func (c *footerCache) peek(pieces []Piece) (found []*footer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range pieces {
		if e := c.byFile[pieces[i].id()]; e != nil && e.Value.(*footer).run == 0 {
			if found == nil {
				found = make([]*footer, len(pieces))
			}
			c.recent.MoveToFront(e)
			found[i] = e.Value.(*footer)
		}
	}
	return found
}

// schemaKey is equal for two footers only if their schemas are.
func (f *footer) schemaKey() unique.Handle[string] {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.schema == (unique.Handle[string]{}) {
		f.schema = unique.Make(adapt.SchemaKey(f.file.Schema()))
	}
	return f.schema
}

// Estimates of what a parsed footer holds besides its own bytes.
const (
	bytesPerFooter = 2 << 10
	bytesPerLeaf   = 768
)

// admit adds the size of a footer that has just been read, and evicts older ones. tailBytes is the size of the read that
// fetched it, whose buffer it retains. The newest footer is never evicted, since the pieces of its file are scanned next.
func (c *footerCache) admit(f *footer, tailBytes int64) {
	meta := f.file.Metadata()
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.byFile[f.id]
	if e == nil || e.Value != f {
		return
	}
	if f.id.version != "" && meta.Encryption == nil {
		f.run = 0
	}
	f.bytes = bytesPerFooter + max(meta.FooterSize, tailBytes) + bytesPerLeaf*countLeaves(f.file.Schema().Fields)
	c.held += f.bytes
	c.recent.MoveToFront(e)
	for c.held > c.maxBytes && c.recent.Back() != e {
		c.remove(c.recent.Back())
	}
}

// forget drops a footer that could not be read, or is stale.
func (c *footerCache) forget(f *footer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.byFile[f.id]; e != nil && e.Value == f {
		c.remove(e)
	}
}

func (c *footerCache) remove(e *list.Element) {
	f := c.recent.Remove(e).(*footer)
	delete(c.byFile, f.id)
	c.held -= f.bytes
}

// A midpoint is the offset of a row group's middle byte. The piece that contains it scans the row group.
type midpoint struct {
	offset   int64
	rowGroup int
}

// rowGroupsIn returns the row groups of a piece, in order.
func (f *footer) rowGroupsIn(ctx context.Context, p *Piece) (held []int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.midpoints == nil {
		if f.midpoints, err = midpointsOf(ctx, f.file, p.FileSize); err != nil {
			return nil, err
		}
	}
	i := sort.Search(len(f.midpoints), func(i int) bool { return f.midpoints[i].offset >= p.Start })
	for ; i < len(f.midpoints) && f.midpoints[i].offset < p.End; i++ {
		held = append(held, f.midpoints[i].rowGroup)
	}
	slices.Sort(held)
	return held, nil
}

func midpointsOf(ctx context.Context, f *reader.File, fileSize int64) ([]midpoint, error) {
	midpoints, isEncrypted := make([]midpoint, f.NumRowGroups()), f.Metadata().Encryption != nil
	for i := range midpoints {
		if isEncrypted { // the offsets of chunks may be encrypted, and workers may hold different keys
			midpoints[i] = midpoint{fileSize / int64(2*len(midpoints)) * int64(2*i+1), i}
			continue
		}
		group, err := f.RowGroup(i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		midpoints[i] = midpoint{midpointOf(group.Columns, fileSize), i}
	}
	slices.SortFunc(midpoints, func(a, b midpoint) int { return cmp.Compare(a.offset, b.offset) })
	return midpoints, nil
}

// midpointOf returns the middle of a row group's chunks. It is clamped to the file, so that it lies in exactly one piece
// even if the footer is corrupt.
func midpointOf(chunks []reader.ColumnChunk, fileSize int64) int64 {
	var first, size int64
	for i := range chunks {
		size = min(size+min(chunks[i].CompressedSize, fileSize), fileSize)
		if i == 0 {
			first = min(chunks[i].Offset, fileSize)
		}
	}
	return min(first+size/2, fileSize-1)
}
