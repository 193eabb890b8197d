package rowconv

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/vector"
)

const (
	lengthSize       = 4
	streamBufferSize = 64 << 10
)

// A Writer writes rows as Spark's UnsafeRowSerializer does: a big-endian int32
// length and then the bytes, for each. It serves one goroutine at a time.
type Writer struct {
	w      *bufio.Writer
	length [lengthSize]byte
}

// NewWriter returns a writer that buffers its output: call [Writer.Flush] at the end.
func NewWriter(w io.Writer) *Writer { return &Writer{w: bufio.NewWriterSize(w, streamBufferSize)} }

// Write adds a row to the stream. After an error every call fails.
func (w *Writer) Write(row UnsafeRow) error {
	binary.BigEndian.PutUint32(w.length[:], uint32(len(row.b)))
	if _, err := w.w.Write(w.length[:]); err != nil {
		return err
	}
	_, err := w.w.Write(row.b)
	return err
}

// Flush writes out what is buffered.
func (w *Writer) Flush() error { return w.w.Flush() }

// A Reader reads the stream of a [Writer]. It serves one goroutine at a time.
type Reader struct {
	r       io.Reader
	layouts []layout

	buf    []byte
	unread []byte // a part of buf

	numRows, byteOffset int64 // before the next row
	err                 error
}

// NewReader returns a reader of rows of that schema, which must not change
// afterwards. It buffers its input, and so reads ahead.
func NewReader(r io.Reader, schema *vector.Schema) (*Reader, error) {
	layouts, err := newLayouts(schema.Fields)
	if err != nil {
		return nil, inColumn(err)
	}
	return &Reader{r: r, layouts: layouts, buf: make([]byte, streamBufferSize)}, nil
}

// Next returns the next row, checked as by [NewRow] and valid until the following call. It
// returns io.EOF if the stream ends between rows. A stream that ends elsewhere, or holds bad
// bytes, gives an error that matches reader.ErrCorrupt. Errors are final.
func (r *Reader) Next() (UnsafeRow, error) {
	if r.err != nil {
		return UnsafeRow{}, r.err
	}
	b, err := r.read()
	if err != nil {
		r.err = err
		if err != io.EOF { //nolint:errorlint // only io.EOF itself is a clean end
			r.err = fmt.Errorf("row %d at byte %d: %w", r.numRows, r.byteOffset, err)
		}
		return UnsafeRow{}, r.err
	}
	r.numRows++
	r.byteOffset += lengthSize + int64(len(b))
	return rowOf(b, len(r.layouts)), nil
}

func (r *Reader) read() ([]byte, error) {
	if err := r.fill(lengthSize); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(r.unread)
	if size > maxRowSize || size%wordSize != 0 {
		return nil, errs.Corrupt("no UnsafeRow has a length of %d", int32(size))
	}
	end := lengthSize + int(size)
	if err := r.fill(end); err != nil {
		return nil, err
	}
	b := r.unread[lengthSize:end]
	r.unread = r.unread[end:]
	return b, checkRow(r.layouts, b)
}

// fill reads until n bytes are unread. The buffer grows only when it is full, so
// a false length costs no more than twice the bytes that follow it.
func (r *Reader) fill(n int) error {
	for len(r.unread) < n {
		if len(r.unread) == len(r.buf) {
			r.buf = make([]byte, 2*len(r.buf))
		}
		kept := copy(r.buf, r.unread)
		added, err := io.ReadAtLeast(r.r, r.buf[kept:], min(n, len(r.buf))-kept)
		r.unread = r.buf[:kept+added]
		if len(r.unread) > 0 && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)) {
			return errs.Corrupt("the stream ends inside an UnsafeRow, after %d of %d bytes", len(r.unread), n)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
