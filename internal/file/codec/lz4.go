package codec

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/pierrec/lz4/v4"
)

var (
	lz4FrameMagic = []byte{0x04, 0x22, 0x4d, 0x18}

	errLZ4Block = errors.New("invalid block, or more bytes than its header states")
)

func decompressLZ4Block(dst, src []byte) (int, error) {
	size, err := lz4.UncompressBlock(src, dst)
	if err != nil {
		return 0, errLZ4Block
	}
	return size, nil
}

// decompressOldLZ4 reads the three layouts that writers took the LZ4 codec to
// mean. Hadoop's has no magic number, so it is known by its sizes adding up.
func decompressOldLZ4(dst, src []byte) (int, error) {
	switch {
	case decompressHadoopLZ4(dst, src):
		return len(dst), nil
	case bytes.HasPrefix(src, lz4FrameMagic): // no valid block starts so: it would be a match with no earlier output
		var s stream
		s.src.Reset(src)
		return s.drain(dst, lz4.NewReader(&s.src))
	default:
		return decompressLZ4Block(dst, src)
	}
}

// decompressHadoopLZ4 reports whether src is in Hadoop's framing and filled dst.
// That is a run of blocks, each of one or more chunks, with big-endian sizes:
//
//	block: size of output (4 bytes), chunk...
//	chunk: size of input (4 bytes), an LZ4 block
func decompressHadoopLZ4(dst, src []byte) bool {
	for len(src) >= 4 {
		blockSize := binary.BigEndian.Uint32(src)
		if uint64(blockSize) > uint64(len(dst)) {
			return false
		}
		block := dst[:blockSize]
		dst, src = dst[blockSize:], src[4:]

		// An empty block has a chunk from Arrow, and none from Hadoop.
		for len(src) >= 4 {
			chunkSize := binary.BigEndian.Uint32(src)
			src = src[4:]
			if uint64(chunkSize) > uint64(len(src)) {
				return false
			}
			n, err := decompressLZ4Block(block, src[:chunkSize])
			if err != nil {
				return false
			}
			block, src = block[n:], src[chunkSize:]
			if len(block) == 0 {
				break
			}
		}
		if len(block) > 0 {
			return false
		}
	}
	return len(src) == 0 && len(dst) == 0
}
