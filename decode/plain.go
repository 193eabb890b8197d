package decode

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// Plain decodes PLAIN values of a fixed width. They lie back to back, numbers with their lowest byte
// first, so they are returned without a copy:
//
//	01 00 00 00  02 01 00 00    the INT32 values 1 and 258
type Plain struct {
	src   []byte // the values not yet read
	width int
}

// Reset starts on src, which holds values of width bytes each.
func (d *Plain) Reset(src []byte, width int) { *d = Plain{src, width} }

// Next returns the bytes of the next n values, as a part of src.
func (d *Plain) Next(n int) ([]byte, error) {
	overflow, size := bits.Mul(uint(n), uint(d.width))
	if overflow != 0 || size > uint(len(d.src)) {
		return nil, errs.Corrupt("PLAIN data ends early: %d bytes left for %d values of %d bytes", len(d.src), n, d.width)
	}
	values := d.src[:size]
	d.src = d.src[size:]
	return values, nil
}

// Skip passes over the next n values.
func (d *Plain) Skip(n int) error {
	_, err := d.Next(n)
	return err
}

// A Span is the place of a byte array in a buffer: buf[Offset : Offset+Length].
//
// Spans reach the first math.MaxInt32 bytes of a buffer, which is the most
// that a page can hold. Decoders that return spans ignore any more.
type Span struct{ Offset, Length uint32 }

// spannable returns the part of src that spans can reach.
func spannable(src []byte) []byte { return src[:min(len(src), math.MaxInt32)] }

// PlainBytes decodes PLAIN byte arrays. Each follows its length, which takes
// four bytes:
//
//	02 00 00 00 'h' 'i'  00 00 00 00    "hi" and ""
type PlainBytes struct {
	src []byte
	pos uint64 // of the next length; wide enough that adding a length cannot wrap
}

// Reset starts on src.
func (d *PlainBytes) Reset(src []byte) { *d = PlainBytes{src: spannable(src)} }

// Read fills dst with the places in src of the next len(dst) values.
func (d *PlainBytes) Read(dst []Span) error {
	dst = d.readFast(dst)
	// Each length is found by way of the one before, so the loop runs at the latency of a load and an add.
	// A value that overruns src is caught by the check on the next length, or else by the one in advance.
	// Carrying start between iterations stops the compiler from adding its 4 after the length, which would
	// lengthen the dependency chain.
	src, pos, start := d.src, d.pos, d.pos+4
	for i := range dst {
		if start > uint64(len(src)) {
			return d.advance(start)
		}
		length := binary.LittleEndian.Uint32(src[pos : pos+4 : pos+4])
		dst[i] = Span{uint32(start), length}
		pos = start + uint64(length)
		start = pos + 4
	}
	return d.advance(pos)
}

// Skip passes over the next n values.
func (d *PlainBytes) Skip(n int) error {
	src, pos, start := d.src, d.pos, d.pos+4
	for range n {
		if start > uint64(len(src)) {
			return d.advance(start)
		}
		pos = start + uint64(binary.LittleEndian.Uint32(src[pos:pos+4:pos+4]))
		start = pos + 4
	}
	return d.advance(pos)
}

// advance moves to pos, or reports that it lies past the data.
func (d *PlainBytes) advance(pos uint64) error {
	if pos > uint64(len(d.src)) {
		return errs.Corrupt("PLAIN data ends early: byte arrays need at least %d bytes of %d", pos, len(d.src))
	}
	d.pos = pos
	return nil
}
