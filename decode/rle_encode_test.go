package decode

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

// packLowBitFirst lays values end to end, one bit at a time.
func packLowBitFirst(values []uint32, width int) []byte {
	packed := make([]byte, (len(values)*width+7)/8)
	for i, value := range values {
		for b := range width {
			bit := i*width + b
			packed[bit/8] |= byte(value>>b&1) << (bit % 8)
		}
	}
	return packed
}

// A runStream is a stream of the hybrid, and the values that went into it.
type runStream struct {
	width  int
	src    []byte
	values []uint32
}

// repeat appends a repeated run. The bits of junk above the width are stored with the value.
func (s *runStream) repeat(value uint32, n int, junk uint32) {
	s.src = binary.AppendUvarint(s.src, uint64(n)<<1)
	stored := binary.LittleEndian.AppendUint32(nil, value|junk<<s.width)
	s.src = append(s.src, stored[:(s.width+7)/8]...)
	s.values = append(s.values, slices.Repeat([]uint32{value}, n)...)
}

// pack appends a bit-packed run, whose last group is padded with ones.
func (s *runStream) pack(values []uint32) {
	padded := slices.Concat(values, slices.Repeat([]uint32{1<<32 - 1}, -len(values)&7))
	s.src = binary.AppendUvarint(s.src, uint64(len(padded)/8)<<1|1)
	s.src = append(s.src, packLowBitFirst(padded, s.width)...)
	s.values = append(s.values, values...)
}

func drawIndices(n int, draw func() uint32) []uint32 {
	values := make([]uint32, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

func drawBelow(rng *rand.Rand, limit uint64) func() uint32 {
	return func() uint32 { return uint32(rng.Uint64N(limit)) }
}

// randomRunStream has values below limit in runs of every kind: empty, short and
// long. The last is padded, and then perhaps cut short or followed by junk.
func randomRunStream(rng *rand.Rand, width int, limit uint64) runStream {
	s, draw := runStream{width: width}, drawBelow(rng, limit)
	for range rng.IntN(40) {
		n := rng.IntN([]int{2, 20, 20, 20, 80, 80, 700}[rng.IntN(7)])
		if rng.IntN(150) == 0 {
			n += 9000 // repeats that take a header of three bytes
		}
		if rng.IntN(2) == 0 {
			s.repeat(draw(), n, rng.Uint32())
		} else {
			s.pack(drawIndices(n&^7, draw))
		}
	}
	n := rng.IntN(200)
	switch rng.IntN(4) {
	case 0:
		s.repeat(draw(), n, 0)
	case 1:
		s.pack(drawIndices(n, draw))
	case 2:
		s.pack(drawIndices(n, draw))
		s.src = s.src[:len(s.src)-(n+7)/8*width+(n*width+7)/8]
	case 3:
		s.pack(drawIndices(n, draw))
		s.src = append(s.src, slices.Repeat([]byte{0xFF}, rng.IntN(100))...)
	}
	return s
}

// encodeRunsAsWriters splits values as the common writers do: eight repeats from
// the start of a group make a repeated run, and a bit-packed run has at most 504 values.
func encodeRunsAsWriters(values []uint32, width int) runStream {
	s, pending := runStream{width: width}, 0
	for pending < len(values) {
		repeats := 1
		for pending+repeats < len(values) && values[pending+repeats] == values[pending] {
			repeats++
		}
		if repeats < 8 {
			pending = min(pending+8, len(values))
		}
		if pending > 0 && (repeats >= 8 || pending == 504 || pending == len(values)) {
			s.pack(values[:pending])
			values, pending = values[pending:], 0
		}
		if repeats >= 8 {
			s.repeat(values[0], repeats, 0)
			values = values[repeats:]
		}
	}
	return s
}
