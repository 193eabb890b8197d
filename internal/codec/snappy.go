package codec

import "github.com/klauspost/compress/s2"

// A Snappy block is the size of its output as a varint, and then elements. The
// low two bits of an element's first byte, its tag, give its kind:
//
//	llllll00 bytes      a literal of l+1 bytes; for l of 60 to 63, the next l-59 bytes hold l
//	ooolll01 oooooooo   a copy of l+4 bytes from o bytes back in the output
//	llllll10 o o        a copy of l+1 bytes, with a little-endian offset
//	llllll11 o o o o    the same, with a longer one
//
// A copy may overlap its source, which then repeats: 07 04 'a' 'b' 05 02 is "abababa".

func decompressSnappy(dst, src []byte) (int, error) {
	size, err := s2.DecodedLen(src)
	if err != nil || size != len(dst) {
		return size, err // Decode would allocate whatever the block asks for
	}
	if done, err := snappyFast(dst, src); done {
		return size, err
	}
	// S2 is a superset of Snappy whose decoder has assembly for more processors.
	_, err = s2.Decode(dst, src)
	return size, err
}
