package codec

import (
	"bytes"
	"encoding/binary"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"

	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/file/codec/inflate"
)

// A gzipDecoder decodes the member at the start of src, and returns the size of
// its output and the rest of src.
type gzipDecoder interface {
	Member(dst, src []byte) (size int, rest []byte, err error)
}

var (
	inflaters   freeList[inflate.Decoder]
	gzipStreams freeList[gzipStream]
)

func decompressGzip(dst, src []byte) (int, error) {
	if isZlib(src) {
		return decompressZlib(dst, src)
	}
	if cpu.AVX2 {
		return joinMembers(&inflaters, dst, src)
	}
	return joinMembers(&gzipStreams, dst, src)
}

// isZlib recognises the header of RFC 1950 by its method, DEFLATE, and its two-byte check.
func isZlib(src []byte) bool {
	return len(src) >= 2 && src[0]&0x0f == 8 && binary.BigEndian.Uint16(src)%31 == 0
}

// decompressZlib reads zlib framing, which Arrow C++ can be configured to write in place of gzip's.
func decompressZlib(dst, src []byte) (int, error) {
	var s stream
	s.src.Reset(src)
	r, err := zlib.NewReader(&s.src)
	if err != nil {
		return 0, err
	}
	return s.drain(dst, r)
}

// joinMembers decodes the members of src and, like zlib's gzread, ignores what
// follows them.
func joinMembers[T any, D interface {
	*T
	gzipDecoder
}](decoders *freeList[T], dst, src []byte) (size int, err error) {
	decoder := decoders.take()
	if decoder == nil {
		decoder = new(T)
	}
	defer decoders.put(decoder)
	for {
		n, rest, err := D(decoder).Member(dst[size:], src)
		size, src = size+n, rest
		if err != nil || !bytes.HasPrefix(src, []byte(inflate.Magic)) {
			return size, err
		}
	}
}

// A gzipStream is the portable gzipDecoder.
type gzipStream struct {
	stream
	reader gzip.Reader
}

func (s *gzipStream) Member(dst, src []byte) (size int, rest []byte, err error) {
	s.src.Reset(src)
	defer s.src.Reset(nil)
	if err := s.reader.Reset(&s.src); err != nil {
		return 0, nil, err
	}
	s.reader.Multistream(false)
	size, err = s.drain(dst, &s.reader)
	return size, src[len(src)-s.src.Len():], err
}
