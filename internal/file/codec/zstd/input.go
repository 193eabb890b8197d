package zstd

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// An input reads src forwards. Past the end it gives zeros and sets truncated, which takes precedence over
// any error that the zeros cause.
type input struct {
	src       []byte // always from the start of the page
	at        int
	truncated bool
}

func (in *input) left() int { return len(in.src) - in.at }

// take returns the next n bytes, or as many as there are.
func (in *input) take(n int) []byte {
	if n > in.left() {
		n, in.truncated = in.left(), true
	}
	in.at += n
	return in.src[in.at-n : in.at]
}

// uint reads a little-endian number of n bytes.
func (in *input) uint(n int) (value uint64) {
	for i, b := range in.take(n) {
		value |= uint64(b) << (8 * i)
	}
	return value
}

// section splits off the next n bytes.
func (in *input) section(n int) input {
	start := in.at
	in.take(n)
	return input{src: in.src[:in.at], at: start}
}

// expand fills dst from data that is raw or a repeated byte.
func (in *input) expand(dst []byte, kind int) {
	if kind == raw {
		copy(dst, in.take(len(dst)))
		return
	}
	for n := copy(dst, in.take(1)); n > 0 && n < len(dst); n *= 2 {
		copy(dst[n:], dst[:n])
	}
}

// A stream reads bits backwards. It does not stop at its start: a reader checks
// afterwards that it ended there. The headers before any stream are longer than
// 8 bytes, so one load always reaches the next bits.
type stream struct {
	src        []byte
	bit, start int // the unread bits of src are those from start up to bit
}

var errStreamEnd = errors.New("bit stream does not end with its last symbol")

// stream takes the rest of the input, whose highest set bit marks the end.
func (in *input) stream() (stream, error) {
	start := in.at
	data := in.take(in.left())
	if len(data) == 0 || data[len(data)-1] == 0 {
		return stream{}, errors.New("bit stream has no end mark")
	}
	return stream{in.src, 8*in.at - 9 + bits.Len8(data[len(data)-1]), 8 * start}, nil
}

const maxPeek = 56

// peek returns the next n bits, maxPeek at most.
func (s *stream) peek(n int) uint64 {
	at := s.bit>>3 - 7
	if at < 0 {
		return 0
	}
	return binary.LittleEndian.Uint64(s.src[at:]) >> ((maxPeek + s.bit&7 - n) & 63) & (1<<(n&63) - 1)
}

func (s *stream) read(n int) int {
	value := s.peek(n)
	s.bit -= n
	return int(value)
}
