package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/parqvec/parqvec/internal/mem"
)

// A Source reads like an io.ReaderAt, with a context.
type Source interface {
	ReadAt(ctx context.Context, p []byte, offset int64) (int, error)
}

// ReadFull fills p from offset, or says why it could not.
func ReadFull(ctx context.Context, source Source, p []byte, offset int64) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	n, err := source.ReadAt(ctx, p, offset)
	if n == len(p) && (err == nil || errors.Is(err, io.EOF)) {
		return nil
	}
	if err == nil || err == io.EOF { //nolint:errorlint // a wrapped EOF says more, and is kept
		err = io.ErrUnexpectedEOF
	}
	return fmt.Errorf("reading %d bytes at byte %d: %w", len(p), offset, err)
}

// A Fetcher serves the streams of one scan, a row group at a time, on one goroutine.
type Fetcher struct {
	Calls, Bytes int64 // read so far

	ctx    context.Context
	source Source
	local  bool
	window int
	ranges []Range  // of the blocks, once planned
	blocks [][]byte // nil until read
}

// New returns a fetcher. A local source is one whose calls cost next to
// nothing; it is read a page at a time, which keeps each page in cache.
func New(ctx context.Context, source Source, local bool) *Fetcher {
	return &Fetcher{ctx: ctx, source: source, local: local}
}

// Reset gives up the blocks and the plan. Streams must be reset before their next use.
func (f *Fetcher) Reset() {
	for i := range f.blocks {
		mem.Put(&f.blocks[i])
	}
	f.ranges, f.blocks = f.ranges[:0], f.blocks[:0]
}

// Want adds a range to the next plan.
func (f *Fetcher) Want(r Range) { f.ranges = append(f.ranges, r) }

// Plan merges the wanted ranges, which that many streams will read. It reads nothing.
func (f *Fetcher) Plan(numStreams int) {
	f.window = windowFor(numStreams)
	f.ranges = merge(f.ranges, f.window)
	f.blocks = slices.Grow(f.blocks, len(f.ranges))[:len(f.ranges)]
}

// Read fills p from offset, apart from any plan.
func (f *Fetcher) Read(p []byte, offset int64) error {
	f.Calls++
	f.Bytes += int64(len(p))
	return ReadFull(f.ctx, f.source, p, offset)
}

// block returns the rest of the block that holds the n bytes at offset, or nil if none does.
func (f *Fetcher) block(offset int64, n int) ([]byte, error) {
	i := sort.Search(len(f.blocks), func(i int) bool { return f.ranges[i].Start > offset }) - 1
	if i < 0 || !f.ranges[i].covers(offset, n) {
		return nil, nil
	}
	r := f.ranges[i]
	if f.blocks[i] == nil {
		block := mem.Get[byte](int(r.Len()))
		if err := f.Read(block, r.Start); err != nil {
			return nil, err
		}
		f.blocks[i] = block
	}
	return f.blocks[i][offset-r.Start:], nil
}
