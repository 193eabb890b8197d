package fetch

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/limit"
)

// A file is laid out as: magic, column chunks, footer, the footer's length in four bytes, magic.
const (
	magic          = "PAR1"
	encryptedMagic = "PARE"

	// HeadSize and TailSize are the bytes before the first chunk, and after the footer.
	HeadSize = 4
	TailSize = 8

	// firstRead is enough for most footers, and costs little more than TailSize would.
	firstRead = 64 << 10
	// firstListedRead replaces firstRead for a local file of a dataset, where a second read costs less
	// than the extra bytes would in the footer cache.
	firstListedRead = 4 << 10
)

// FirstReadSize returns how much of the end of a file [ReadFooter] reads first, if it is told the size.
func FirstReadSize(source Source, size int64) int64 {
	if local, ok := source.(LocalFile); ok && local.isListed {
		return min(size, firstListedRead)
	}
	return min(size, firstRead)
}

// A TailSource can also read the end of a file without knowing its size.
type TailSource interface {
	Source
	ReadTail(ctx context.Context, p []byte) (n int, size int64, err error)
}

// A Tail is the end of a file.
type Tail struct {
	Footer   []byte
	Before   []byte // the bytes before the footer that were read with it: often the page index
	FileSize int64

	Encrypted bool // Footer is encrypted, and starts with a FileCryptoMetaData
}

// ReadFooter takes one read or two. size is 0 unless it is known.
func ReadFooter(ctx context.Context, source TailSource, size int64, limits limit.Limits) (Tail, error) {
	tail, size, err := readTail(ctx, source, size)
	if err != nil {
		return Tail{}, err
	}
	encrypted := bytes.HasSuffix(tail, []byte(encryptedMagic))
	switch {
	case size == 0:
		return Tail{}, errs.Corrupt("not a Parquet file: it is empty")
	case size < HeadSize+TailSize || !encrypted && !bytes.HasSuffix(tail, []byte(magic)):
		return Tail{}, explainBadTail(ctx, source, size)
	}
	tail, length := tail[:len(tail)-TailSize], int64(binary.LittleEndian.Uint32(tail[len(tail)-TailSize:]))
	if length > size-HeadSize-TailSize || length > maxFooterSize {
		return Tail{}, errs.Corrupt("the footer states a length of %d bytes, in a file of %d", length, size)
	}
	if err := limits.Check(limit.FooterBytes, length); err != nil {
		return Tail{}, err
	}
	if length <= int64(len(tail)) {
		start := len(tail) - int(length)
		return Tail{tail[start:], tail[:start:start], size, encrypted}, nil
	}
	footer := make([]byte, length)
	missing := len(footer) - len(tail)
	copy(footer[missing:], tail)
	return Tail{Footer: footer, FileSize: size, Encrypted: encrypted}, ReadFull(ctx, source, footer[:missing], size-TailSize-length)
}

// maxFooterSize is the format's limit: the length is a signed number.
const maxFooterSize = 1<<31 - 1

func readTail(ctx context.Context, source TailSource, size int64) ([]byte, int64, error) {
	if size > 0 {
		tail := make([]byte, FirstReadSize(source, size))
		return tail, size, ReadFull(ctx, source, tail, size-int64(len(tail)))
	}
	if err := ctx.Err(); err != nil {
		return nil, 0, err
	}
	tail := make([]byte, firstRead)
	n, size, err := source.ReadTail(ctx, tail)
	if err != nil && err != io.EOF { //nolint:errorlint // a read may end with the file; a wrapped EOF says more
		return nil, 0, err
	}
	if size < 0 || int64(n) != min(size, firstRead) {
		return nil, 0, fmt.Errorf("the source gave %d bytes as the tail of %d: %w", n, size, io.ErrUnexpectedEOF)
	}
	return tail[:n], size, nil
}

// explainBadTail tells a file that was cut short from one that never was Parquet.
func explainBadTail(ctx context.Context, source Source, size int64) error {
	head := make([]byte, min(size, HeadSize))
	if err := ReadFull(ctx, source, head, 0); err != nil {
		return err
	}
	if string(head) == magic || string(head) == encryptedMagic {
		return errs.Corrupt("the file is truncated or still being written: it starts as Parquet, but its %d bytes end without a footer", size)
	}
	return errs.Corrupt("not a Parquet file: it starts with %q, not %q", head, magic)
}

// ReaderAt makes a source of a reader whose size is known.
type ReaderAt struct {
	R    io.ReaderAt
	Size int64
}

// ReadAt implements Source.
func (r ReaderAt) ReadAt(_ context.Context, p []byte, offset int64) (int, error) {
	return r.R.ReadAt(p, offset)
}

// ReadTail implements TailSource.
func (r ReaderAt) ReadTail(ctx context.Context, p []byte) (n int, size int64, err error) {
	n = int(min(r.Size, int64(len(p))))
	return n, r.Size, ReadFull(ctx, r, p[:n], r.Size-int64(n))
}
