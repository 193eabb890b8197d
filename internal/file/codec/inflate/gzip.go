// Package inflate decodes gzip (RFC 1952) and the DEFLATE blocks inside it (RFC 1951) from one whole
// buffer to another. That is faster than a streaming decoder: the output is its own window, and no state
// has to be saved between reads.
//
//	member:  1f 8b 08 flags time[4] xfl os | optional fields | blocks | crc[4] size[4]
//	block:   final (1 bit) type (2 bits) | stored bytes, or [code lengths] symbols
//
// It accepts exactly what github.com/klauspost/compress/gzip does, so that a
// file reads alike with every set of kernels.
package inflate

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// Magic starts every member.
const Magic = "\x1f\x8b"

const (
	flagHeaderCRC = 2 << iota
	flagExtra
	flagName
	flagComment
	firstReservedFlag
)

const (
	methodDeflate = "\x08"
	headerBytes   = 10
	trailerBytes  = 8
	maxTextBytes  = 512 // of a name or a comment, with its terminator
)

var (
	errTruncated = errors.New("the data ends too soon")
	errTooLong   = errors.New("more bytes than its header states")
	errHeader    = errors.New("invalid member header")
	errChecksum  = errors.New("wrong checksum or length after a member")
	errBlockType = errors.New("reserved block type")
	errStored    = errors.New("the two lengths of a stored block disagree")
	errLengths   = errors.New("invalid Huffman code lengths")
	errSymbol    = errors.New("invalid literal or length code")
	errDistance  = errors.New("invalid match distance")
)

// A Decoder holds tables, and nothing from one call to the next. Its zero value
// is ready, for one goroutine at a time.
type Decoder struct {
	input
	dst     []byte
	out     int // bytes of dst that are decoded
	tables  asm.InflateTables
	builder builder
}

// Member decodes the member at the start of src, and returns the size of its
// output and the rest of src. It may overwrite all of dst's capacity.
func (d *Decoder) Member(dst, src []byte) (size int, rest []byte, err error) {
	if src, err = skipHeader(src); err != nil {
		return 0, nil, err
	}
	d.input, d.dst, d.out = input{src: src}, dst, 0
	defer func() { d.src, d.dst = nil, nil }()
	if err := d.blocks(); err != nil {
		return 0, nil, err
	}
	trailer, err := d.takeBytes(trailerBytes)
	if err != nil {
		return 0, nil, err
	}
	if binary.LittleEndian.Uint32(trailer) != kernel.CRC32(dst[:d.out]) ||
		binary.LittleEndian.Uint32(trailer[4:]) != uint32(d.out) {
		return 0, nil, errChecksum
	}
	return d.out, src[d.bit/8:], nil
}

func skipHeader(src []byte) ([]byte, error) {
	if len(src) < headerBytes {
		return nil, errTruncated
	}
	flags, size := src[3], headerBytes
	if string(src[:3]) != Magic+methodDeflate || flags >= firstReservedFlag {
		return nil, errHeader
	}
	if flags&flagExtra != 0 {
		size += 2
		if size <= len(src) {
			size += int(binary.LittleEndian.Uint16(src[size-2:]))
		}
		if size > len(src) {
			return nil, errTruncated
		}
	}
	for _, text := range [...]byte{flagName, flagComment} {
		if flags&text != 0 {
			n := bytes.IndexByte(src[size:], 0)
			if n < 0 || n >= maxTextBytes {
				return nil, errHeader
			}
			size += n + 1
		}
	}
	if flags&flagHeaderCRC != 0 {
		if size+2 > len(src) || binary.LittleEndian.Uint16(src[size:]) != uint16(crc32.ChecksumIEEE(src[:size])) {
			return nil, errHeader
		}
		size += 2
	}
	return src[size:], nil
}
