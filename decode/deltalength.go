package decode

import (
	"slices"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// deltaLengths decodes the DELTA_BINARY_PACKED lengths that lead both delta
// encodings of byte arrays.
type deltaLengths struct {
	decoder Delta[int32]
	scratch []int32
}

// reset starts on the lengths that begin src, and returns their size in bytes.
func (l *deltaLengths) reset(src []byte) (int, error) {
	if err := l.decoder.Reset(src); err != nil {
		return 0, err
	}
	return l.decoder.size()
}

// next lends the next n lengths until it is called again. Callers take them as
// unsigned, which makes a negative one too long for any data.
func (l *deltaLengths) next(n int) ([]int32, error) {
	l.scratch = slices.Grow(l.scratch[:0], n)[:n]
	return l.scratch, l.decoder.Read(l.scratch)
}

// DeltaLengthBytes decodes DELTA_LENGTH_BYTE_ARRAY: the lengths of all values
// as [Delta] reads them, and then all their bytes.
//
//	Delta(2, 0, 3) "hiyou"    "hi", "" and "you"
type DeltaLengthBytes struct {
	lengths deltaLengths
	src     []byte
	pos     int // of the next value's bytes
}

// Reset starts on src and finds the end of the lengths. An empty src holds no values.
func (d *DeltaLengthBytes) Reset(src []byte) (err error) {
	d.src = spannable(src)
	d.pos, err = d.lengths.reset(d.src)
	return err
}

// Read fills dst with the places in src of the next len(dst) values.
func (d *DeltaLengthBytes) Read(dst []Span) error {
	lengths, err := d.lengths.next(len(dst))
	if err != nil {
		return err
	}
	pos := uint64(d.pos)
	for i, length := range lengths[:len(dst)] {
		dst[i] = Span{uint32(pos), uint32(length)}
		pos += uint64(uint32(length))
	}
	return d.advance(pos)
}

// Skip passes over the next n values.
func (d *DeltaLengthBytes) Skip(n int) error {
	var tile [deltaSkipTile]Span
	for ; n > 0; n -= len(tile) {
		if err := d.Read(tile[:min(n, len(tile))]); err != nil {
			return err
		}
	}
	return nil
}

// advance moves to pos, or reports that it lies past the data.
func (d *DeltaLengthBytes) advance(pos uint64) error {
	if pos > uint64(len(d.src)) {
		return errs.Corrupt("delta byte array data ends early: lengths ask for %d bytes, %d are left", pos-uint64(d.pos), len(d.src)-d.pos)
	}
	d.pos = int(pos)
	return nil
}
