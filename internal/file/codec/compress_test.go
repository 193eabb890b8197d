package codec

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/parqvec/parqvec/internal/file/format"
)

// A layout is one of the ways in which writers compress a page.
type layout struct {
	name      string
	codec     format.Codec
	compress  func(data []byte) []byte
	allocates bool // even when warm
}

var layouts = []layout{
	{name: "none", codec: format.Uncompressed, compress: bytes.Clone},
	{name: "snappy", codec: format.Snappy, compress: func(data []byte) []byte { return snappy.Encode(nil, data) }},
	{name: "gzip", codec: format.Gzip, compress: gzipMember},
	{name: "gzip-members", codec: format.Gzip, compress: func(data []byte) []byte {
		return slices.Concat(inHalves(gzipMember)(data), gzipMember(nil))
	}},
	{name: "brotli", codec: format.Brotli, compress: func(data []byte) []byte {
		return through(data, func(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, 2) })
	}},
	{name: "zstd", codec: format.Zstd, compress: zstdFrame},
	{name: "zstd-frames", codec: format.Zstd, compress: inHalves(zstdFrame)},
	{name: "zstd-128MiB-window", codec: format.Zstd, compress: zstdStream(27)},
	{name: "zstd-1GiB-window", codec: format.Zstd, compress: zstdStream(30)},
	{name: "lz4raw", codec: format.LZ4Raw, compress: lz4Block},
	{name: "lz4-block", codec: format.LZ4, compress: lz4Block},
	{name: "lz4-hadoop", codec: format.LZ4, compress: hadoopBlock(hadoopChunk)},
	{name: "lz4-hadoop-pieces", codec: format.LZ4, compress: func(data []byte) []byte {
		if len(data) < 4 {
			return hadoopBlock(hadoopChunk)(data)
		}
		return append(inHalves(hadoopBlock(inHalves(hadoopChunk)))(data), 0, 0, 0, 0)
	}},
	{name: "lz4-frame", codec: format.LZ4, allocates: true, compress: func(data []byte) []byte {
		return through(data, func(w io.Writer) io.WriteCloser { return lz4.NewWriter(w) })
	}},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func through(data []byte, newWriter func(io.Writer) io.WriteCloser) []byte {
	var out bytes.Buffer
	w := newWriter(&out)
	must(w.Write(data))
	return must(&out, w.Close()).Bytes()
}

func inHalves(compress func([]byte) []byte) func([]byte) []byte {
	return func(data []byte) []byte {
		return slices.Concat(compress(data[:len(data)/2]), compress(data[len(data)/2:]))
	}
}

func gzipMember(data []byte) []byte {
	return through(data, func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	return must(zstd.NewWriter(nil, zstd.WithZeroFrames(true), zstd.WithEncoderConcurrency(1)))
})

func zstdFrame(data []byte) []byte { return zstdEncoder().EncodeAll(data, nil) }

// zstdStream writes a frame that states a window and no content size.
func zstdStream(windowLog byte) func([]byte) []byte {
	return func(data []byte) []byte {
		frame := zstdFrame(data)
		var header zstd.Header
		blocks := must(header.DecodeAndStrip(frame))
		const checksumFlag = 1 << 2
		return slices.Concat(frame[:4], []byte{frame[4] & checksumFlag, (windowLog - 10) << 3}, blocks)
	}
}

func lz4Block(data []byte) []byte {
	block := make([]byte, lz4.CompressBlockBound(len(data)))
	return block[:must(lz4.CompressBlock(data, block, nil))]
}

func hadoopChunk(data []byte) []byte {
	block := lz4Block(data)
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(block))), block...)
}

func hadoopBlock(chunks func([]byte) []byte) func([]byte) []byte {
	return func(data []byte) []byte {
		return append(binary.BigEndian.AppendUint32(nil, uint32(len(data))), chunks(data)...)
	}
}

// pageData mixes literals with matches near and far.
func pageData(rng *rand.Rand, size int) []byte {
	data := make([]byte, 0, size+32)
	for len(data) < size {
		for range 1 + rng.IntN(6) {
			data = append(data, 'a'+byte(rng.IntN(26)))
		}
		distance := 1 + rng.IntN(min(len(data), 1<<rng.IntN(16)))
		for range rng.IntN(24) {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}
