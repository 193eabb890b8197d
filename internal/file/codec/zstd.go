package codec

import (
	"errors"
	"math"

	portable "github.com/klauspost/compress/zstd"

	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/file/codec/zstd"
)

// maxZstdWindow is the most that libzstd writes. The destination serves as the
// window, so a frame that asks for a large one costs nothing.
const maxZstdWindow = min(1<<31, math.MaxInt)

var unzstdDecoders freeList[zstd.Decoder]

// decompressZstd prefers klauspost's decoder where ours has no kernels. Ours still decides on whatever
// that one refuses, such as a window over its limit, so that a page reads alike with every kernel set.
func decompressZstd(dst, src []byte) (int, error) {
	if !cpu.AVX2 {
		if size, err := decompressZstdPortable(dst, src); err == nil {
			return size, nil
		}
	}
	decoder := unzstdDecoders.take()
	if decoder == nil {
		decoder = new(zstd.Decoder)
	}
	defer unzstdDecoders.put(decoder)

	size, err := decoder.Decode(dst, src)
	if errors.Is(err, zstd.ErrTooLong) {
		return 0, errTooLong
	}
	return size, err
}

// One shared portable.Decoder would cap the number of threads, and would rotate through its internal
// states, whose tables would then be out of cache.
var zstdDecoders freeList[portable.Decoder]

func decompressZstdPortable(dst, src []byte) (int, error) {
	decoder := zstdDecoders.take()
	if decoder == nil {
		var err error
		decoder, err = portable.NewReader(nil,
			portable.WithDecoderConcurrency(1),
			portable.WithDecoderLowmem(false), // buffers get their full size once, and never grow
			portable.WithDecoderMaxWindow(maxZstdWindow),
			portable.WithDecodeAllCapLimit(true))
		if err != nil {
			return 0, err
		}
	}
	defer zstdDecoders.put(decoder)

	out, err := decoder.DecodeAll(src, dst[:0])
	if len(out) > 0 && len(dst) > 0 && &out[0] != &dst[0] {
		copy(dst, out) // DecodeAll appends, and is free to move
	}
	return len(out), err
}
