package scanexec

import (
	"cmp"
	"container/list"
	"context"
	"slices"
	"sort"
	"sync"

	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/reader"
)

// A footerCache keeps the parsed footers of one table's files, up to a bound in bytes, and drops the
// least recently used. As it serves one table, all its footers were read with the same options and keys.
type footerCache struct {
	maxBytes int64

	mu      sync.Mutex
	byFile  map[fileID]*list.Element
	recent  list.List // of *footer, the newest first
	held    int64
	lastRun int64
}

// A fileID names the contents of a file.
type fileID struct {
	path, version string
	size          int64
}

// A footer is what the pieces and the scans of one file share.
type footer struct {
	id    fileID
	bytes int64 // that the cache counts for it
	// run is the only scan that may use it, or 0 for any. Without a version nothing tells that a
	// file is still the same, and the answer of a key service may change.
	run int64

	mu          sync.Mutex        // is held while the footer is read, so that it is read once
	file        *reader.File      // closed; nil until it is read
	fingerprint fetch.Fingerprint // of a local file
	middles     []middle          // ascending; nil until a piece needs them
}

func newFooterCache(maxBytes int64) *footerCache {
	return &footerCache{maxBytes: maxBytes, byFile: map[fileID]*list.Element{}}
}

// newRun numbers a scan.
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

// Estimates of what a parsed footer holds besides its own bytes.
const (
	bytesPerFooter = 2 << 10
	bytesPerLeaf   = 768
)

// admit counts a footer that has just been read. tailBytes were read with it, and stay with it.
// The newest footer stays however large it is, since the pieces of its file come next.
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

// A middle is the byte that decides which piece holds a row group.
type middle struct {
	offset   int64
	rowGroup int
}

// rowGroupsIn returns the row groups of a piece, in order.
func (f *footer) rowGroupsIn(ctx context.Context, p *Piece) (held []int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.middles == nil {
		if f.middles, err = middlesOf(ctx, f.file, p.FileSize); err != nil {
			return nil, err
		}
	}
	i := sort.Search(len(f.middles), func(i int) bool { return f.middles[i].offset >= p.Start })
	for ; i < len(f.middles) && f.middles[i].offset < p.End; i++ {
		held = append(held, f.middles[i].rowGroup)
	}
	slices.Sort(held)
	return held, nil
}

func middlesOf(ctx context.Context, f *reader.File, fileSize int64) ([]middle, error) {
	middles, isEncrypted := make([]middle, f.NumRowGroups()), f.Metadata().Encryption != nil
	for i := range middles {
		if isEncrypted { // where chunks lie may take keys to know, and workers need not have the same
			middles[i] = middle{fileSize / int64(2*len(middles)) * int64(2*i+1), i}
			continue
		}
		group, err := f.RowGroup(i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		middles[i] = middle{middleOf(group.Columns, fileSize), i}
	}
	slices.SortFunc(middles, func(a, b middle) int { return cmp.Compare(a.offset, b.offset) })
	return middles, nil
}

// middleOf returns a byte in the file, and so in exactly one piece, whatever the footer claims.
func middleOf(chunks []reader.ColumnChunk, fileSize int64) int64 {
	var first, size int64
	for i := range chunks {
		size = min(size+min(chunks[i].CompressedSize, fileSize), fileSize)
		if i == 0 {
			first = min(chunks[i].Offset, fileSize)
		}
	}
	return min(first+size/2, fileSize-1)
}
