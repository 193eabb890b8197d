package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sort"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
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
	Context      context.Context // must be set before the first read
	Budget       *limit.Budget   // is charged for the buffers
	Calls, Bytes int64           // read so far, but not through Prefetched
	Prefetched   *Group          // if not nil, serves all reads

	// Known is a part of the file that is in memory already, and starts at KnownStart.
	Known      []byte
	KnownStart int64

	source    Source
	watched   *watchedFile // set if version checks are deferred
	unchecked bool         // there has been a read since the last version check
	local     bool
	window    int
	blocks    []block
	planned   bool
	epoch     int    // counts the plans, so that a stream can tell that its block is gone
	spare     Stream // used by Get
}

// New returns a fetcher. It reads a LocalFile a page at a time, which keeps each page in cache.
func New(source Source) *Fetcher {
	_, local := source.(LocalFile)
	return &Fetcher{source: source, local: local, window: maxBlock}
}

// DeferVersionChecks makes the reads of a local file skip the check that it is unchanged, which costs as
// much as copying a small page. Their results must then not be used before [Fetcher.Confirm].
func (f *Fetcher) DeferVersionChecks() {
	if local, ok := f.source.(LocalFile); ok {
		f.watched, _ = local.R.(*watchedFile)
	}
}

// Confirm runs the deferred version check. It returns an error if the file has changed, and else err, the
// result of decoding what was read.
func (f *Fetcher) Confirm(err error) error {
	if !f.unchecked {
		return err
	}
	changed := f.watched.check()
	f.unchecked = changed != nil
	return cmp.Or(changed, err)
}

// IsLocal reports whether a read call costs next to nothing.
func (f *Fetcher) IsLocal() bool { return f.local }

// Reset gives up the plan and all memory. Streams must be reset before their next use.
func (f *Fetcher) Reset() {
	for i := range f.blocks {
		f.blocks[i].release()
	}
	f.blocks, f.planned = f.blocks[:0], false
	f.epoch++
	f.spare.Release()
}

// Want adds a read to the plan.
func (f *Fetcher) Want(r Read) { f.blocks = append(f.blocks, block{Read: r, users: 1}) }

// Plan merges the wanted reads into blocks, for numStreams concurrent streams. It reads nothing.
func (f *Fetcher) Plan(numStreams int) {
	largest := maxBlock
	if f.local {
		largest = maxLocalBlock
	}
	f.window = windowFor(numStreams, f.Budget)
	f.blocks, f.planned = merge(f.blocks, min(f.window, largest), largest), true
}

// Prefetch starts the wanted reads, if the source is slow. Call it before Plan. The chosen rows end at the
// fraction upTo of the row group.
func (f *Fetcher) Prefetch(upTo float64) {
	if f.Prefetched == nil {
		return
	}
	reads := make([]Read, len(f.blocks))
	for i := range f.blocks {
		reads[i] = f.blocks[i].Read
	}
	f.Prefetched.Plan(reads, upTo)
}

// Get returns exactly the bytes of r, valid until its next call.
func (f *Fetcher) Get(r Range) ([]byte, error) {
	f.spare.Reset(f, r)
	b, err := f.spare.Bytes(r.Start, int(r.Len()))
	if err != nil {
		return nil, err
	}
	return b[:r.Len()], nil
}

func (f *Fetcher) read(p []byte, offset int64) error {
	if f.Prefetched != nil {
		return f.Prefetched.read(f.Context, p, offset)
	}
	f.Calls++
	f.Bytes += int64(len(p))
	if f.watched != nil && f.Context.Err() == nil {
		// On failure, fall back to the checked read, which reports the cause.
		if n, _ := f.watched.file.ReadAt(p, offset); n == len(p) {
			f.unchecked = true
			return nil
		}
	}
	return ReadFull(f.Context, f.source, p, offset)
}

// known returns the rest of Known from offset on, if that holds n bytes.
func (f *Fetcher) known(offset int64, n int) []byte {
	if (Range{f.KnownStart, f.KnownStart + int64(len(f.Known))}).covers(offset, n) {
		return f.Known[offset-f.KnownStart:]
	}
	return nil
}

// hold returns the block that contains the n bytes at offset, reading it if necessary, or nil if there is none.
func (f *Fetcher) hold(offset int64, n int) (*block, error) {
	i := sort.Search(len(f.blocks), func(i int) bool { return f.blocks[i].Start > offset }) - 1
	if !f.planned || i < 0 || !f.blocks[i].covers(offset, n) {
		return nil, nil
	}
	b := &f.blocks[i]
	if b.buffer.Bytes == nil {
		if err := b.claim.Raise(f.Budget, b.Len()); err != nil {
			return nil, err
		}
		var buffer mem.Buffer
		buffer.Reuse(int(b.Len()))
		if err := f.read(buffer.Bytes, b.Start); err != nil {
			buffer.Release()
			return nil, err
		}
		b.buffer = buffer
	}
	b.holders++
	return b, nil
}
