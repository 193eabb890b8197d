package zstd

import (
	"errors"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

// readLiterals decodes a block's literals into the decoder's buffer, or straight
// into out if they are all of the block.
func (d *Decoder) readLiterals(out []byte, in *input) ([]byte, error) {
	first := in.uint(1)
	kind, format := int(first&3), first>>2&3
	var size, compressedSize int
	switch {
	case kind >= compressed:
		width := [...]int{10, 10, 14, 18}[format]
		sizes := first>>4 | in.uint(width/4)<<4
		size, compressedSize = int(sizes&(1<<width-1)), int(sizes>>width)
	case format&1 == 0:
		size = int(first >> 3)
	default:
		size = int(first>>4 | in.uint(int(format+1)/2)<<4)
	}
	if size > d.blockLimit() {
		return nil, errBlockSize
	}
	literals := d.literals[:size]
	if kind < compressed {
		in.expand(literals, kind)
		return literals, nil
	}

	section := in.section(compressedSize)
	if in.left() == 1 && size <= len(out) { // only the count of sequences follows, so there are none
		literals = out[:size]
	}
	var err error
	if kind == compressed {
		err = d.huffman.readTable(&section, &d.fse)
	} else if d.huffman.log == 0 {
		err = errors.New("block repeats a Huffman table that its frame has not given")
	}
	if err == nil && format == 0 {
		err = d.huffman.decodeOne(literals, &section)
	} else if err == nil {
		err = d.huffman.decodeFour(literals, &section)
	}
	if section.truncated {
		err = errors.New("literals end early")
	}
	return literals, err
}

func (h *huffman) decodeOne(dst []byte, in *input) error {
	bits, err := in.stream()
	if err != nil {
		return err
	}
	return h.finish(dst, bits)
}

func (h *huffman) decodeFour(dst []byte, in *input) (err error) {
	stride := (len(dst) + 3) / 4
	if 3*stride > len(dst) {
		return errors.New("too few literals for four streams")
	}
	sizes := [4]int{int(in.uint(2)), int(in.uint(2)), int(in.uint(2))}
	sizes[3] = max(in.left()-sizes[0]-sizes[1]-sizes[2], 0)
	var streams [4]stream
	var parts [4][]byte
	for i, size := range sizes {
		section := in.section(size)
		if streams[i], err = section.stream(); err != nil {
			return err
		}
		parts[i] = dst[i*stride : min((i+1)*stride, len(dst))]
	}
	switch {
	case !cpu.AVX2:
	case stride < minSplit:
		h.decodeFast(dst, &parts, &streams)
	default:
		h.decodeInHalves(&parts, &streams)
	}
	for i, bits := range streams {
		if err := h.finish(parts[i], bits); err != nil {
			return err
		}
	}
	return nil
}

// finish fills dst with the last symbols of a stream.
func (h *huffman) finish(dst []byte, bits stream) error {
	shift := 64 - h.log
	for at := 0; at < len(dst); {
		window := bits.peek(maxPeek) << (64 - maxPeek)
		for end := min(at+asm.ZstdCodesPerLoad, len(dst)); at < end; at++ {
			code := window >> (shift & 63)
			length := h.table.Lengths[code]
			dst[at] = h.table.Symbols[code]
			window <<= length & 63
			bits.bit -= int(length)
		}
	}
	if bits.bit != bits.start {
		return errStreamEnd
	}
	return nil
}
