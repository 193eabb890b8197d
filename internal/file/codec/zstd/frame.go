// Package zstd decodes whole pages of Zstandard data (RFC 8878).
//
//	page       frame...
//	frame      magic, header, block..., checksum if the header says so
//	block      3-byte header, then raw bytes, one byte to repeat, or literals and sequences
//	literals   raw bytes, one byte to repeat, or a Huffman table and 1 or 4 streams
//	sequences  count, three FSE tables, one stream
//
// A sequence appends some literals and then a copy of earlier output. As all of
// the input and output are at hand, the output is the window, and nothing but
// literals is ever buffered. Kernels do the bulk of a block; the portable loops
// do the edges, and whatever looks wrong, so that all errors are made in Go.
package zstd

import (
	"errors"
	"fmt"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/parqvec/parqvec/decode/asm"
)

const (
	frameMagic     = 0xFD2FB528
	skippableMagic = 0x184D2A50 // with any low four bits
	minWindow      = 1 << 10
	maxBlockSize   = 128 << 10
	// maxOffset is beyond any page, whose size is an int32.
	maxOffset = math.MaxInt32 - 1
)

// The types of blocks and of literals.
const (
	raw = iota
	repeatedByte
	compressed
	treeless // literals that use the previous Huffman table
)

var (
	// ErrTooLong says that the output does not fit in the destination.
	ErrTooLong = errors.New("more bytes than the destination holds")

	errTruncated = errors.New("input ends early")
	errBlockSize = errors.New("block is larger than its frame allows")
)

// A Decoder holds tables and a buffer. Its zero value is ready, and it keeps
// nothing of a page for the next. It is for one goroutine at a time.
type Decoder struct {
	seq     asm.ZstdSequences
	tables  [asm.ZstdCodes]tableInfo
	fse     fseBuilder
	huffman huffman
	// A corrupt block may use more literals than it has, but no more than it has output.
	// With room for that, the kernel need not count them.
	literals [maxBlockSize + asm.ZstdOvershoot]byte
}

// Decode decodes the frames of src into dst and returns their size. It may
// overwrite dst's spare capacity, of which 64 bytes make the end faster.
func (d *Decoder) Decode(dst, src []byte) (size int, err error) {
	d.seq.Out = 0
	for in := (input{src: src}); in.left() > 0; {
		switch magic := in.uint(4); {
		case in.truncated:
		case magic == frameMagic:
			err = d.frame(dst, &in)
		case magic&^15 == skippableMagic:
			in.take(int(min(in.uint(4), math.MaxInt32)))
		default:
			err = fmt.Errorf("frame starts with %#08x, not a magic number", magic)
		}
		if in.truncated {
			return 0, errTruncated
		}
		if err != nil {
			return 0, err
		}
	}
	return d.seq.Out, nil
}

type frameHeader struct {
	window               int
	size                 uint64
	hasSize, hasChecksum bool
}

func readFrameHeader(in *input) (h frameHeader, err error) {
	flags := in.uint(1)
	if flags&8 != 0 {
		return h, errors.New("reserved bit is set in a frame header")
	}
	singleSegment := flags&32 != 0
	var window uint64
	if !singleSegment {
		descriptor := in.uint(1)
		window = minWindow / 8 * (8 + descriptor&7) << (descriptor >> 3)
	}
	if id := in.uint(1 << (flags & 3) >> 1); id != 0 {
		return h, fmt.Errorf("frame needs dictionary %d", id)
	}
	h.hasChecksum, h.hasSize = flags&4 != 0, singleSegment || flags>>6 != 0
	if h.hasSize {
		h.size = in.uint(1 << (flags >> 6))
	}
	if flags>>6 == 1 {
		h.size += 256
	}
	if singleSegment {
		window = max(h.size, minWindow)
	}
	h.window = int(min(window, maxOffset))
	return h, nil
}

func (d *Decoder) frame(dst []byte, in *input) error {
	header, err := readFrameHeader(in)
	if err != nil {
		return err
	}
	s := &d.seq
	s.FrameStart, s.Window, s.Repeats = s.Out, header.window, [3]int{1, 4, 8}
	d.tables, d.huffman.log = [asm.ZstdCodes]tableInfo{}, 0
	for last := false; !last; {
		blockHeader := int(in.uint(3))
		last = blockHeader&1 != 0
		if err := d.block(dst, in, blockHeader>>1&3, blockHeader>>3); err != nil || in.truncated {
			return err
		}
	}
	content := dst[s.FrameStart:s.Out]
	if header.hasSize && header.size != uint64(len(content)) {
		return fmt.Errorf("frame of %d bytes states %d", len(content), header.size)
	}
	if header.hasChecksum && uint32(in.uint(4)) != uint32(xxhash.Sum64(content)) {
		return errors.New("frame does not match its checksum")
	}
	return nil
}

func (d *Decoder) block(dst []byte, in *input, kind, size int) error {
	s := &d.seq
	if size > d.blockLimit() {
		return errBlockSize
	}
	switch kind {
	case raw, repeatedByte:
		if size > len(dst)-s.Out {
			return ErrTooLong
		}
		in.expand(dst[s.Out:s.Out+size], kind)
		s.Out += size
		return nil
	case compressed:
		content := in.section(size)
		literals, err := d.readLiterals(dst[s.Out:], &content)
		if err == nil {
			err = d.runSequences(dst, &content, literals)
		}
		if content.truncated {
			return errors.New("block ends early")
		}
		return err
	default:
		return errors.New("block has the reserved type")
	}
}

// blockLimit bounds a block's size, both compressed and not.
func (d *Decoder) blockLimit() int { return min(d.seq.Window, maxBlockSize) }
