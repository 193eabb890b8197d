package decode

import (
	"encoding/binary"

	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
)

// Unpack fills dst with values of bitWidth bits, 0 to 32, that lie end to end
// in src, lowest bit first. At a width of 3, the values 0 to 7 are 88 C6 FA:
//
//	byte    10 001 000    1 100 011 0    111 110 10
//	value    2   1   0    5   4   3 2      7   6  5
func Unpack(dst []uint32, src []byte, bitWidth int) error {
	var d RLE
	if err := d.Reset(src, bitWidth); err != nil {
		return err
	}
	if err := checkPackedSize(len(dst), bitWidth, 8*int64(len(src))); err != nil {
		return err
	}
	if bitWidth == 32 {
		copy(mem.Bytes(dst), src)
		return nil
	}
	// This is one bit-packed run without its header.
	d.runs.Packed, d.runs.Left, d.runs.Next = true, len(dst), len(src)
	return d.Read(dst)
}

func checkPackedWidth(bitWidth, most int) error {
	if bitWidth < 0 || bitWidth > most {
		return errs.Corrupt("bit width %d is not between 0 and %d", bitWidth, most)
	}
	return nil
}

func checkPackedSize(n, bitWidth int, bitsLeft int64) error {
	if int64(n)*int64(bitWidth) > bitsLeft {
		return errs.Corrupt("bit-packed data ends early: %d values wanted, %d left", n, bitsLeft/int64(bitWidth))
	}
	return nil
}

// unpackFrom fills dst with the packed values of src that follow the first skip.
// src holds them all. Only a skip of 0 is fast, so callers finish a group first.
func unpackFrom[T uint16 | uint32](dst []T, src []byte, skip, bitWidth int) {
	if skip == 0 {
		groups := mem.Cast[[runGroup]T](mem.Bytes(dst))
		unpackGroups(groups, src, bitWidth)
		skip = len(groups) * runGroup
		dst = dst[skip:]
	}
	width := uint64(bitWidth) & 63 // the mask spares each shift a range check
	bit := uint64(skip) * width
	for i := range dst {
		dst[i] = T(packedValue(src, bit, width))
		bit += width
	}
}

// packedValue returns the value that starts at the given bit of src.
func packedValue(src []byte, bit, width uint64) uint32 {
	return uint32(packedWord(src[bit/8:]) >> (bit % 8) & (1<<width - 1))
}

// packedWord returns the first 64 bits of src, with zeros for those that it lacks.
func packedWord(src []byte) (word uint64) {
	if len(src) >= 8 {
		return binary.LittleEndian.Uint64(src)
	}
	for i, b := range src {
		word |= uint64(b) << (8 * i & 63)
	}
	return word
}

// wordAtBit returns the 64 bits of src from the given one on, with zeros for those that it lacks.
func wordAtBit(src []byte, bit uint64) uint64 {
	src = src[bit/8:]
	word := packedWord(src) >> (bit % 8)
	if len(src) > 8 {
		word |= uint64(src[8]) << (64 - bit%8)
	}
	return word
}
