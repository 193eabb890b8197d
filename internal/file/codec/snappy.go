package codec

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"

	"github.com/parqvec/parqvec/internal/file/format"
)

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

// Verbatim returns the size bytes that src decompresses to if src contains them unchanged, and else nil.
// That is so for a Snappy block of one literal, which encoders write for an incompressible page of up to
// 64 KiB, such as one of dictionary indices.
func Verbatim(c format.Codec, src []byte, size int) []byte {
	if c != format.Snappy || size <= 0 || size >= len(src) {
		return nil
	}
	head := binary.AppendUvarint(make([]byte, 0, 16), uint64(size))
	switch stated := size - 1; {
	case stated < 60:
		head = append(head, byte(stated)<<2)
	case stated < 1<<8:
		head = append(head, 60<<2, byte(stated))
	case stated < 1<<16:
		head = append(head, 61<<2, byte(stated), byte(stated>>8))
	default:
		return nil
	}
	if string(src[:len(src)-size]) != string(head) {
		return nil
	}
	return src[len(head):]
}
