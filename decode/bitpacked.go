package decode

import "math/bits"

// BitPacked decodes levels in the deprecated BIT_PACKED encoding. They lie end
// to end with no header and, unlike everything else in Parquet, highest bit
// first. At a width of 3, the levels 0 to 7 are 05 39 77:
//
//	byte    000 001 01    0 011 100 1    01 110 111
//	level     0   1  2    2   3   4 5     5   6   7
type BitPacked struct {
	src   []byte
	width int
	bit   int64 // where the next level starts
}

// Reset starts on src. The width is 0 to 16.
func (d *BitPacked) Reset(src []byte, bitWidth int) error {
	*d = BitPacked{}
	if err := checkPackedWidth(bitWidth, 16); err != nil {
		return err
	}
	d.src, d.width = src, bitWidth
	return nil
}

// ReadLevels decodes the next len(dst) levels.
func (d *BitPacked) ReadLevels(dst []uint16) error {
	if err := checkPackedSize(len(dst), d.width, 8*int64(len(d.src))-d.bit); err != nil {
		return err
	}
	for i := range dst {
		word := bits.ReverseBytes64(packedWord(d.src[d.bit/8:]))
		dst[i] = uint16(word << (d.bit % 8) >> (64 - d.width))
		d.bit += int64(d.width)
	}
	return nil
}
