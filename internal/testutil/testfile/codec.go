package testfile

import (
	"bytes"
	"encoding/binary"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// A Codec is a way to compress pages.
type Codec int

// The last three are the forms in which writers fill the old LZ4 codec.
const (
	Uncompressed Codec = iota
	Snappy
	Gzip
	Brotli
	Zstd
	LZ4Raw
	LZ4Hadoop
	LZ4Block
	LZ4Frame
)

var codecs = [...]struct {
	name     string
	id       int32
	compress func([]byte) []byte
}{
	Uncompressed: {"none", 0, func(src []byte) []byte { return src }},
	Snappy:       {"snappy", 1, func(src []byte) []byte { return s2.EncodeSnappy(nil, src) }},
	Gzip:         {"gzip", 2, streamed(func() stream { return gzip.NewWriter(nil) })},
	Brotli:       {"brotli", 4, streamed(func() stream { return brotli.NewWriterLevel(nil, 1) })},
	Zstd:         {"zstd", 6, func(src []byte) []byte { return zstdEncoder().EncodeAll(src, nil) }},
	LZ4Raw:       {"lz4_raw", 7, lz4Block},
	LZ4Hadoop:    {"lz4_hadoop", 5, lz4Hadoop},
	LZ4Block:     {"lz4_block", 5, lz4Block},
	LZ4Frame:     {"lz4_frame", 5, streamed(lz4Frame)},
}

// Codecs returns every codec.
func Codecs() []Codec {
	all := make([]Codec, len(codecs))
	for i := range all {
		all[i] = Codec(i)
	}
	return all
}

func (c Codec) String() string { return codecs[c].name }

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	return must(zstd.NewWriter(nil, zstd.WithZeroFrames(true), zstd.WithEncoderCRC(false)))
})

type stream interface {
	io.WriteCloser
	Reset(io.Writer)
}

// streamed pools its compressors, as making one costs more than a small page does.
func streamed(newStream func() stream) func([]byte) []byte {
	pool := sync.Pool{New: func() any { return newStream() }}
	return func(src []byte) []byte {
		var dst bytes.Buffer
		w := pool.Get().(stream)
		defer pool.Put(w)
		w.Reset(&dst)
		must(w.Write(src))
		check(w.Close())
		return dst.Bytes()
	}
}

func lz4Frame() stream {
	w := lz4.NewWriter(nil)
	check(w.Apply(lz4.BlockSizeOption(lz4.Block64Kb)))
	return w
}

func lz4Block(src []byte) []byte {
	dst := make([]byte, lz4.CompressBlockBound(len(src)))
	return dst[:must(lz4.CompressBlock(src, dst, nil))]
}

// lz4Hadoop writes blocks of Hadoop's default size, each after its two lengths.
func lz4Hadoop(src []byte) (dst []byte) {
	for len(src) > 0 || dst == nil {
		size := min(len(src), 256<<10)
		block := lz4Block(src[:size])
		dst = binary.BigEndian.AppendUint32(dst, uint32(size))
		dst = binary.BigEndian.AppendUint32(dst, uint32(len(block)))
		dst, src = append(dst, block...), src[size:]
	}
	return dst
}
