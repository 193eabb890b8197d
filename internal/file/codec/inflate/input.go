package inflate

import "encoding/binary"

// An input reads bits, lowest first. Past the end it reads zeros, so that
// callers can ask once, after several reads, whether it overran.
type input struct {
	src []byte
	bit int
}

// peek returns at least the next 57 bits.
func (in *input) peek() uint64 {
	at := in.bit >> 3
	if at+8 <= len(in.src) {
		return binary.LittleEndian.Uint64(in.src[at:]) >> (in.bit & 7)
	}
	var last [8]byte
	copy(last[:], in.src[min(at, len(in.src)):])
	return binary.LittleEndian.Uint64(last[:]) >> (in.bit & 7)
}

func (in *input) take(n int) int {
	value := extract(in.peek(), 0, n)
	in.bit += n
	return value
}

// takeBytes skips to the next whole byte, and returns n from there.
func (in *input) takeBytes(n int) ([]byte, error) {
	at := (in.bit + 7) >> 3
	if n > len(in.src)-at {
		return nil, errTruncated
	}
	in.bit = 8 * (at + n)
	return in.src[at : at+n], nil
}

func (in *input) overran() bool { return in.bit > 8*len(in.src) }

// extract returns the n bits that follow the first skip.
func extract(bits uint64, skip, n int) int { return int(bits >> (skip & 63) & (1<<(n&63) - 1)) }
