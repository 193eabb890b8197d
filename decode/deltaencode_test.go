package decode

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A deltaWriter encodes DELTA_BINARY_PACKED with the quirks of some writer.
type deltaWriter struct {
	blockSize, miniblocks int
	unpadded              bool // the last miniblock stops at its last value
	wide                  bool // INT32 values are subtracted in 64 bits
}

var (
	arrowDelta32 = deltaWriter{blockSize: 128, miniblocks: 4}
	arrowDelta64 = deltaWriter{blockSize: 256, miniblocks: 4}
	deltaWriters = []deltaWriter{
		arrowDelta32,
		arrowDelta64,
		{blockSize: 2048, miniblocks: 8},
		{blockSize: 8, miniblocks: 1},
		{blockSize: 128, miniblocks: 4, wide: true},
		{blockSize: 128, miniblocks: 1, unpadded: true},
	}
)

func deltaHeader(blockSize, miniblocks, count uint64, first int64) []byte {
	out := binary.AppendUvarint(nil, blockSize)
	out = binary.AppendUvarint(out, miniblocks)
	out = binary.AppendUvarint(out, count)
	return binary.AppendVarint(out, first)
}

// encodeDelta pads with ones, and gives unused miniblocks a width of 255.
func encodeDelta[T int32 | int64](w deltaWriter, values []T) []byte {
	var first int64
	var deltas []int64
	for i, value := range values {
		switch {
		case i == 0:
			first = int64(value)
		case w.wide:
			deltas = append(deltas, int64(value)-int64(values[i-1]))
		default:
			deltas = append(deltas, int64(value-values[i-1]))
		}
	}
	out := deltaHeader(uint64(w.blockSize), uint64(w.miniblocks), uint64(len(values)), first)
	size := w.blockSize / w.miniblocks
	for block := range slices.Chunk(deltas, w.blockSize) {
		smallest := slices.Min(block)
		out = binary.AppendVarint(out, smallest)
		widthAt := len(out)
		out = append(out, slices.Repeat([]byte{255}, w.miniblocks)...)
		for miniblock := range slices.Chunk(block, size) {
			width := bits.Len64(uint64(slices.Max(miniblock) - smallest))
			out[widthAt] = byte(width)
			widthAt++
			packed := slices.Repeat([]byte{255}, size*width/8)
			for bit := range len(miniblock) * width {
				zero := ^uint64(miniblock[bit/width]-smallest) >> (bit % width) & 1
				packed[bit/8] &^= byte(zero << (bit % 8))
			}
			if w.unpadded {
				packed = packed[:(len(miniblock)*width+7)/8]
			}
			out = append(out, packed...)
		}
	}
	return out
}

// deltaWalk returns n values whose differences spread over bitWidth bits.
func deltaWalk[T int32 | int64](rng *rand.Rand, n, bitWidth int, minDelta int64) []T {
	values := make([]T, n)
	value := T(rng.Uint64())
	for i := range values {
		values[i] = value
		value += T(minDelta) + T(rng.Uint64()>>(64-bitWidth))
	}
	return values
}

func encodePlainBytes(values [][]byte) []byte {
	var out []byte
	for _, value := range values {
		out = append(binary.LittleEndian.AppendUint32(out, uint32(len(value))), value...)
	}
	return out
}

func encodeDeltaLengths(w deltaWriter, values [][]byte) []byte {
	lengths := make([]int32, len(values))
	for i, value := range values {
		lengths[i] = int32(len(value))
	}
	return append(encodeDelta(w, lengths), slices.Concat(values...)...)
}

func encodeDeltaBytes(w deltaWriter, values [][]byte) []byte {
	prefixes, suffixes := make([]int32, len(values)), make([][]byte, len(values))
	var previous []byte
	for i, value := range values {
		n := 0
		for n < min(len(value), len(previous)) && value[n] == previous[n] {
			n++
		}
		prefixes[i], suffixes[i], previous = int32(n), value[n:], value
	}
	return append(encodeDelta(w, prefixes), encodeDeltaLengths(w, suffixes)...)
}
