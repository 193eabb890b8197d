package scanexec

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/reader"
)

// A cutFile is what the pieces of one file share. Both a file's footer and its
// number of pieces grow with its size, so it would be quadratic to read one for each.
type cutFile struct {
	path string

	mu         sync.Mutex
	closed     *reader.File // nil until its footer is read
	footerSize int64
	middles    []middle // ascending
}

// A middle is the byte that decides which piece holds a row group.
type middle struct {
	offset   int64
	rowGroup int
}

// A footerCache remembers one cut file. That is enough, as the pieces of a file are neighbours in a plan.
type footerCache struct {
	mu   sync.Mutex
	last *cutFile
}

func (c *footerCache) file(path string) *cutFile {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last == nil || c.last.path != path {
		c.last = &cutFile{path: path}
	}
	return c.last
}

// openPiece returns the piece's file and its row groups, which are nil for all. The file is nil if there are none.
func (o *FileOptions) openPiece(ctx context.Context, p *Piece, opts SplitOptions) (*reader.File, []int, error) {
	if p.Start == 0 && p.End >= p.FileSize {
		f, err := o.open(ctx, opts, p.file())
		return f, nil, err
	}
	cut := &cutFile{path: p.Path}
	if opts.footers != nil {
		cut = opts.footers.file(p.Path)
	}
	if err := cut.load(ctx, o, opts, p); err != nil {
		return nil, nil, err
	}
	rowGroups := cut.rowGroupsIn(p)
	if len(rowGroups) == 0 {
		return nil, nil, nil
	}
	source, err := opts.FS.Open(ctx, p.Path, p.FileVersion)
	if err != nil {
		return nil, nil, err
	}
	if err := cut.checkTail(ctx, source, p.FileSize); err != nil {
		closeSource(source)
		return nil, nil, fmt.Errorf("%s: %w", p.Path, err)
	}
	return cut.closed.WithSource(source), rowGroups, nil
}

// checkTail keeps the footer from being applied to a file that has been rewritten since.
func (c *cutFile) checkTail(ctx context.Context, source reader.Source, size int64) error {
	tail := make([]byte, fetch.TailSize)
	if err := fetch.ReadFull(ctx, source, tail, size-fetch.TailSize); err != nil {
		return err
	}
	if int64(binary.LittleEndian.Uint32(tail)) != c.footerSize {
		return reader.ErrChanged
	}
	return nil
}

// load reads the footer, unless an earlier call has. After a failure, the next piece tries again.
func (c *cutFile) load(ctx context.Context, o *FileOptions, opts SplitOptions, p *Piece) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed != nil {
		return nil
	}
	f, err := o.open(ctx, opts, p.file())
	if err != nil {
		return err
	}
	defer f.Close()
	c.middles = make([]middle, f.NumRowGroups())
	meta := f.Metadata()
	for i := range c.middles {
		if meta.Encryption != nil { // where chunks lie may take keys to know, and workers need not have the same
			c.middles[i] = middle{p.FileSize / int64(2*len(c.middles)) * int64(2*i+1), i}
			continue
		}
		group, err := f.RowGroup(i)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		c.middles[i] = middle{middleOf(group.Columns, p.FileSize), i}
	}
	slices.SortFunc(c.middles, func(a, b middle) int { return cmp.Compare(a.offset, b.offset) })
	c.closed, c.footerSize = f, meta.FooterSize
	return nil
}

// middleOf returns a byte in the file, and so in exactly one piece, whatever the footer claims.
func middleOf(chunks []reader.ColumnChunk, fileSize int64) int64 {
	var first, size int64
	for i := range chunks {
		if size = min(size+min(chunks[i].CompressedSize, fileSize), fileSize); i == 0 {
			first = min(chunks[i].Offset, fileSize)
		}
	}
	return min(first+size/2, fileSize-1)
}

func (c *cutFile) rowGroupsIn(p *Piece) (held []int) {
	i := sort.Search(len(c.middles), func(i int) bool { return c.middles[i].offset >= p.Start })
	for ; i < len(c.middles) && c.middles[i].offset < p.End; i++ {
		held = append(held, c.middles[i].rowGroup)
	}
	slices.Sort(held)
	return held
}
