package codec

import (
	"bytes"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
)

// A stream adapts a decoder that is an io.Reader to whole buffers.
type stream struct {
	src   bytes.Reader
	probe [1]byte
}

// drain reads all of r into dst. It reads on when dst is full, since checksums
// come last.
func (s *stream) drain(dst []byte, r io.Reader) (size int, err error) {
	for err == nil {
		room := dst[size:]
		if len(room) == 0 {
			room = s.probe[:]
		}
		var n int
		n, err = r.Read(room)
		if size += n; size > len(dst) {
			return 0, errTooLong
		}
	}
	if err == io.EOF {
		err = nil
	}
	return size, err
}

type gzipStream struct {
	stream
	reader gzip.Reader
}

var (
	gzipStreams freeList[gzipStream]
	gzipMagic   = []byte{0x1f, 0x8b}
)

// decompressGzip joins the members of src and, like zlib's gzread, ignores what
// follows them.
func decompressGzip(dst, src []byte) (size int, err error) {
	s := gzipStreams.take()
	if s == nil {
		s = new(gzipStream)
	}
	defer gzipStreams.put(s)
	s.src.Reset(src)
	defer s.src.Reset(nil)

	for {
		if err := s.reader.Reset(&s.src); err != nil {
			return 0, err
		}
		s.reader.Multistream(false)
		n, err := s.drain(dst[size:], &s.reader)
		size += n
		if err != nil || !bytes.HasPrefix(src[len(src)-s.src.Len():], gzipMagic) {
			return size, err
		}
	}
}

type brotliStream struct {
	stream
	reader brotli.Reader
}

// A Brotli reader holds a window of up to 16 MiB, which a sync.Pool gives back.
var brotliStreams = sync.Pool{New: func() any { return new(brotliStream) }}

func decompressBrotli(dst, src []byte) (int, error) {
	s := brotliStreams.Get().(*brotliStream)
	defer brotliStreams.Put(s)
	s.src.Reset(src)
	defer s.src.Reset(nil)

	if err := s.reader.Reset(&s.src); err != nil {
		return 0, err
	}
	return s.drain(dst, &s.reader)
}
