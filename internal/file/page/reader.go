// Package page walks the pages of a column chunk: it parses their headers,
// checks their checksums, decrypts and decompresses them. A page that is passed
// over costs its header alone.
package page

import (
	"cmp"
	"errors"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/codec"
	"github.com/parqvec/parqvec/internal/file/crypt"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/file/quirks"
)

// A Scan is what the page readers of one scan share.
type Scan struct {
	Fetcher       *fetch.Fetcher
	SkipChecksums bool
	Limits        limit.Limits
	BatchBudget   *limit.Budget // is charged for decoded data; Fetcher.Budget is charged for pages

	// Barrier returns the offset of whatever follows a chunk of the current row group.
	// Some writers understate a chunk's size, so pages may run on as far as that.
	Barrier func(column int, chunk fetch.Range) int64

	PagesRead, PagesSkipped int64 // data pages; each counts as skipped until it is opened
}

// A Chunk says where a column chunk is and what it holds.
type Chunk struct {
	fetch.Range
	DataStart int64 // of the first data page if a dictionary is known to come before it, else 0
	Column    int
	Codec     format.Codec
	NumValues int64
	NumRows   int64
	InList    bool // else each value is a row

	UncompressedSize int64
	OffsetIndex      format.Extent
	Writer           quirks.Quirks
	Cipher           *crypt.Cipher // nil unless the chunk is encrypted
}

// A Reader walks one chunk at a time.
type Reader struct {
	position
	scan     *Scan
	chunk    Chunk
	stream   fetch.Stream
	buffer   mem.Buffer
	buffered int64                 // the offset of the page that buffer holds, or 0
	claim    limit.Claim           // for buffer
	plain    *crypt.Buffer         // nil until a chunk is encrypted
	index    []format.PageLocation // nil unless UseIndex was called
}

type position struct {
	Header format.PageHeader // of the current page
	Offset int64             // of the current page's header

	body int64 // the offset of the current page's bytes
	next int64 // the offset of the next header
	seen int64 // values in the data pages so far

	nextPage int // the data page that Next will find

	// With an offset index:
	expectedPage int // the stream's read-ahead covers the pages before this one
	streak       int // consecutive pages read without a skip
}

// Reset starts before the first page of a chunk.
func (r *Reader) Reset(scan *Scan, chunk Chunk) {
	r.scan, r.chunk, r.index, r.buffered = scan, chunk, nil, 0
	r.rewind()
	r.stream.Reset(scan.Fetcher, chunk.Range)
}

func (r *Reader) rewind() { r.position = position{Offset: r.chunk.Start, next: r.chunk.Start} }

// Chunk returns the chunk that is being read.
func (r *Reader) Chunk() *Chunk { return &r.chunk }

// Remaining returns the bytes of the chunk that follow the current page.
func (r *Reader) Remaining() fetch.Range {
	return fetch.Range{Start: min(r.next, r.chunk.End), End: r.chunk.End}
}

// VisitDictionary calls visit with the chunk's dictionary page as the current
// one, if there is such a page. It leaves the reader where it was, except that
// a reader before the first page moves past the dictionary.
func (r *Reader) VisitDictionary(visit func() error) error {
	was, stream, plain := r.position, r.stream, r.plain
	r.rewind()
	// A separate stream and buffer leave the current page in memory.
	r.stream, r.plain = fetch.Stream{}, nil
	r.stream.Reset(r.scan.Fetcher, r.chunk.Range)
	r.stream.Expect(cmp.Or(r.chunk.DataStart, min(r.chunk.Start+likelyHeaderSize, r.chunk.End)))
	found, err := r.Next()
	found = found && r.Header.Type == format.DictionaryPage
	if found {
		err = visit()
	}
	r.stream.Release()
	r.plain.Release()
	r.stream, r.plain = stream, plain
	if err == nil && (!found || was.next != r.chunk.Start) {
		r.position = was
	}
	return err
}

// Release gives the reader's memory to the pool.
func (r *Reader) Release() {
	r.stream.Release()
	r.plain.Release()
	r.buffer.Release()
	r.buffered = 0
	r.claim.Drop()
}

// Complete reports whether the pages so far hold exactly the values that the chunk states.
func (r *Reader) Complete() bool {
	if r.index != nil {
		return r.nextPage == len(r.index)
	}
	return r.seen == r.chunk.NumValues
}

// Exhausted reports whether the pages so far fill the size that the chunk states.
func (r *Reader) Exhausted() bool { return r.next >= r.chunk.End }

// AtBarrier reports whether the pages so far reach whatever follows the chunk.
func (r *Reader) AtBarrier() bool { return r.next >= r.scan.Barrier(r.chunk.Column, r.chunk.Range) }

// Next moves to the next dictionary or data page, and reports false at the end of the chunk.
func (r *Reader) Next() (bool, error) {
	for {
		if r.Exhausted() && r.seen >= r.chunk.NumValues || r.index != nil && r.Complete() {
			return false, nil
		}
		if !r.mayExtendTo(r.next + 1) {
			return false, errs.Corrupt("the column chunk ends after %d of its %d values", r.seen, r.chunk.NumValues)
		}
		if err := r.readHeader(); err != nil {
			return false, err
		}
		switch r.Header.Type {
		case format.DataPage, format.DataPageV2:
			r.seen += int64(r.Header.NumValues)
			err := r.enterDataPage()
			return err == nil, err
		case format.DictionaryPage:
			return true, nil
		}
	}
}

// mayExtendTo reports whether the chunk's pages may extend to end.
func (r *Reader) mayExtendTo(end int64) bool {
	return end <= r.chunk.End || end <= r.scan.Barrier(r.chunk.Column, r.chunk.Range)
}

func (r *Reader) readHeader() error {
	r.Offset = r.next
	r.expect()
	if r.chunk.Cipher != nil {
		return r.readEncryptedHeader()
	}
	for need := 1; ; {
		b, err := r.stream.Bytes(r.Offset, need)
		if err != nil {
			return err
		}
		size, err := format.ParsePageHeader(&r.Header, b)
		if errors.Is(err, format.ErrTruncated) {
			// Statistics can make a header any size.
			available := r.chunk.End - r.Offset
			if available <= int64(len(b)) {
				available = r.scan.Barrier(r.chunk.Column, r.chunk.Range) - r.Offset
			}
			need = int(min(available, 2*int64(len(b))+64, maxHeaderSize))
			if need > len(b) {
				continue
			}
		}
		if err != nil {
			return err
		}
		r.body = r.Offset + int64(size)
		return r.findNext()
	}
}

func (r *Reader) findNext() error {
	r.next = r.body + int64(r.Header.CompressedSize)
	if !r.mayExtendTo(r.next) {
		return errs.Corrupt("a page of %d bytes runs past the end of its column chunk", r.Header.CompressedSize)
	}
	return nil
}

const (
	likelyHeaderSize = 32 // of a dictionary page
	maxHeaderSize    = 1 << 30
)

// Stored returns the current page's bytes, decrypted but not decompressed. They are valid
// until the next call of Next.
func (r *Reader) Stored() ([]byte, error) {
	size := int(r.next - r.body)
	if err := r.scan.Limits.Check(limit.PageBytes, int64(size)); err != nil {
		return nil, err
	}
	b, err := r.stream.Bytes(r.body, size)
	if err != nil {
		return nil, err
	}
	b = b[:size]
	plain := b
	if r.chunk.Cipher != nil {
		if plain, err = r.decryptPage(b); err != nil {
			return nil, err
		}
	}
	if r.Header.HasCRC && !r.scan.SkipChecksums {
		if sum := kernel.CRC32(b); sum != r.Header.CRC {
			return nil, errs.Corrupt("checksum mismatch: the page's bytes give %08x, its header says %08x", sum, r.Header.CRC)
		}
	}
	return plain, nil
}

// IsCompressed reports whether the current page went through a codec. The is_compressed flag of a version
// 2 page is ignored if the page's two sizes differ, or if its writer is known to set the flag wrongly.
func (r *Reader) IsCompressed() bool {
	h := &r.Header
	return r.chunk.Codec != format.Uncompressed && (h.Compressed || h.CompressedSize != h.UncompressedSize || r.chunk.Writer.AlwaysCompresses)
}

// Decompress returns the size bytes that stored expands to. They are valid until the next call of Next.
func (r *Reader) Decompress(stored []byte, size int) ([]byte, error) {
	if !r.IsCompressed() {
		return stored, nil
	}
	if data := codec.Verbatim(r.chunk.Codec, stored, size); data != nil {
		return data, nil
	}
	if r.buffered != r.Offset { // the page is still in the buffer after a Return to it
		r.buffered = 0
		if err := r.DecompressTo(&r.buffer, &r.claim, stored, size); err != nil {
			return nil, err
		}
		r.buffered = r.Offset
	}
	return r.buffer.Bytes, nil
}

// Owner returns the buffer in which a part of the current page lies, if any does.
func (r *Reader) Owner(part []byte) *mem.Buffer {
	if r.buffer.Holds(part) {
		return &r.buffer
	}
	return r.stream.Owner()
}

// DecompressTo is like Decompress, but fills a pooled buffer that outlives the page.
func (r *Reader) DecompressTo(dst *mem.Buffer, claim *limit.Claim, stored []byte, size int) error {
	if r.chunk.Codec == format.Uncompressed {
		size = len(stored)
	}
	if err := codec.Check(r.chunk.Codec, len(stored), size); err != nil {
		return err
	}
	if err := r.scan.Limits.Check(limit.PageBytes, int64(size)); err != nil {
		return err
	}
	if err := claim.Raise(r.scan.Fetcher.Budget, int64(size)); err != nil {
		return err
	}
	dst.Reuse(size)
	return codec.Decompress(r.chunk.Codec, dst.Bytes, stored)
}
