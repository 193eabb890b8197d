package codec

import "github.com/klauspost/compress/s2"

// decompressSnappy uses S2, a superset of Snappy whose decoder is in assembly.
func decompressSnappy(dst, src []byte) (int, error) {
	size, err := s2.DecodedLen(src)
	if err != nil || size != len(dst) {
		return size, err // Decode would allocate whatever the block asks for
	}
	_, err = s2.Decode(dst, src)
	return size, err
}
