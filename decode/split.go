package decode

import (
	"encoding/binary"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// ByteStreamSplit decodes BYTE_STREAM_SPLIT, which stores the first bytes of
// all values, then all their second bytes, and so on:
//
//	a0 b0 c0  a1 b1 c1    the two-byte values a0 a1, b0 b1 and c0 c1
type ByteStreamSplit struct {
	src    []byte
	width  int // the number of streams
	stride int // the length of a stream, which is the number of values
	pos    int // values read
}

// Reset starts on src, which holds values of width bytes each and nothing
// else: only its length tells where the streams begin.
func (d *ByteStreamSplit) Reset(src []byte, width int) error {
	if width <= 0 || len(src)%width != 0 {
		*d = ByteStreamSplit{width: 1}
		return errs.Corrupt("BYTE_STREAM_SPLIT data of %d bytes does not divide into values of %d", len(src), width)
	}
	*d = ByteStreamSplit{src: src, width: width, stride: len(src) / width}
	return nil
}

// Read fills dst with the next len(dst)/width values, as PLAIN would store them.
func (d *ByteStreamSplit) Read(dst []byte) error {
	first, n := d.pos, len(dst)/d.width
	if err := d.Skip(n); err != nil || n == 0 {
		return err
	}
	if !joinStreamsFast(dst, d.src[first:], n, d.width, d.stride) {
		joinStreams(dst, d.src[first:], n, d.width, d.stride)
	}
	return nil
}

// Skip passes over the next n values.
func (d *ByteStreamSplit) Skip(n int) error {
	if left := d.stride - d.pos; uint(n) > uint(left) {
		return errs.Corrupt("BYTE_STREAM_SPLIT data ends early: %d values left, %d wanted", left, n)
	}
	d.pos += n
	return nil
}

// joinStreams interleaves the first n bytes of width streams, which begin stride bytes apart.
func joinStreams(dst, src []byte, n, width, stride int) {
	k := 0
	for ; k+4 <= width; k += 4 { // four streams to a store
		streams := src[k*stride:]
		s0, s1, s2, s3 := streams[:n], streams[stride:][:n], streams[2*stride:][:n], streams[3*stride:][:n]
		at := k
		for i := range s0 {
			binary.LittleEndian.PutUint32(dst[at:at+4:at+4], uint32(s0[i])|uint32(s1[i])<<8|uint32(s2[i])<<16|uint32(s3[i])<<24)
			at += width
		}
	}
	for ; k < width; k++ {
		for i, b := range src[k*stride:][:n] {
			dst[i*width+k] = b
		}
	}
}
