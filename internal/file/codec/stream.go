package codec

import (
	"bytes"
	"io"
	"sync"

	// The better-known andybalholm/brotli imports net/http, which adds over 1 MB to every program.
	brotli "github.com/molecule-man/go-brrr"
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
		size += n
		if size > len(dst) {
			return 0, errTooLong
		}
	}
	if err == io.EOF {
		err = nil
	}
	return size, err
}

type brotliStream struct {
	stream
	reader brotli.Reader
}

// A Brotli reader holds a window of up to 16 MiB. Unlike a freeList, a sync.Pool lets the collector free it.
var brotliStreams = sync.Pool{New: func() any { return new(brotliStream) }}

func decompressBrotli(dst, src []byte) (int, error) {
	s := brotliStreams.Get().(*brotliStream)
	defer brotliStreams.Put(s)
	s.src.Reset(src)
	defer s.src.Reset(nil)

	s.reader.Reset(&s.src)
	return s.drain(dst, &s.reader)
}
