// Package codec decompresses pages into buffers of the size that their headers
// state. Its functions are safe for concurrent use and start no goroutine.
package codec

import (
	"errors"
	"fmt"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/file/format"
)

// Slack is how much of a destination's spare capacity Decompress may overwrite.
// None is needed, but with it a decoder can copy in whole vectors to the end.
const Slack = 256

// A decompressor describes one codec.
type decompressor struct {
	// decompress returns the size of the output, which is in dst if it fits.
	decompress func(dst, src []byte) (size int, err error)
	// maxRatio bounds the bytes of output for each byte of input.
	maxRatio int64
}

var decompressors = [...]decompressor{
	format.Uncompressed: {copyPage, 1},
	format.Snappy:       {decompressSnappy, 22},      // a copy of 64 bytes takes 3
	format.Gzip:         {decompressGzip, 1032},      // a match of 258 bytes takes 2 bits
	format.Brotli:       {decompressBrotli, 1 << 22}, // a meta-block of 16 MiB takes over 4 bytes
	format.LZ4:          {decompressOldLZ4, 255},     // a length byte adds 255 to a match
	format.Zstd:         {decompressZstd, 1 << 15},   // a block of 128 KiB takes 4 bytes
	format.LZ4Raw:       {decompressLZ4Block, 255},
}

// errTooLong is for decoders that stop before they learn the output's full size.
var errTooLong = errors.New("more bytes than its header states")

// Check reports whether codec c is supported, and can make uncompressedSize
// bytes from compressedSize. Call it before allocating the destination.
func Check(c format.Codec, compressedSize, uncompressedSize int) error {
	if c < 0 || int(c) >= len(decompressors) || decompressors[c].decompress == nil {
		return errs.Unsupported("unsupported compression codec %v", c)
	}
	// This divides, because multiplying could overflow.
	if compressedSize < 0 || uncompressedSize < 0 ||
		uncompressedSize > 0 && int64(uncompressedSize-1)/decompressors[c].maxRatio >= int64(compressedSize) {
		return errs.Corrupt("%v page of %d bytes cannot hold the %d that its header states",
			c, compressedSize, uncompressedSize)
	}
	return nil
}

// Decompress fills dst with the data that src holds; any other amount of data
// is an error. It may overwrite up to Slack bytes of dst's spare capacity. Once
// warm, it allocates nothing for any codec but LZ4 frames.
func Decompress(c format.Codec, dst, src []byte) error {
	if len(src) == 0 && len(dst) == 0 {
		return nil // writers skip the codec for a version 2 page without values
	}
	if err := Check(c, len(src), len(dst)); err != nil {
		return err
	}
	if dst == nil {
		dst = []byte{} // LZ4's assembly subtracts from the end address, which must not wrap
	}
	slack := min(cap(dst)-len(dst), Slack)
	size, err := decompressors[c].decompress(dst[:len(dst):len(dst)+slack], src)
	if err == nil && size != len(dst) {
		err = fmt.Errorf("%d bytes where its header states %d", size, len(dst))
	}
	if err != nil {
		// The cause is quoted and not wrapped, so that an io.EOF inside a page is not
		// taken for the end of the file.
		return errs.Corrupt("cannot decompress %v page: %s", c, err.Error())
	}
	return nil
}

func copyPage(dst, src []byte) (int, error) {
	copy(dst, src)
	return len(src), nil
}
