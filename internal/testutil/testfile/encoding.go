package testfile

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// An Encoding is a way to write values. Its number is that of the specification.
type Encoding int32

// The encodings.
const (
	Plain                Encoding = 0
	PlainDictionary      Encoding = 2
	RLE                  Encoding = 3 // of booleans
	bitPacked            Encoding = 4 // of levels only
	DeltaBinaryPacked    Encoding = 5
	DeltaLengthByteArray Encoding = 6
	DeltaByteArray       Encoding = 7
	RLEDictionary        Encoding = 8
	ByteStreamSplit      Encoding = 9
	ALP                  Encoding = 10
)

var encodingNames = [...]string{
	Plain: "plain", PlainDictionary: "plain_dictionary", RLE: "rle", bitPacked: "bit_packed",
	DeltaBinaryPacked: "delta_binary_packed", DeltaLengthByteArray: "delta_length_byte_array",
	DeltaByteArray: "delta_byte_array", RLEDictionary: "rle_dictionary", ByteStreamSplit: "byte_stream_split", ALP: "alp",
}

// Encodings returns every encoding of values.
func Encodings() []Encoding {
	return []Encoding{
		Plain, PlainDictionary, RLE, DeltaBinaryPacked, DeltaLengthByteArray, DeltaByteArray, RLEDictionary, ByteStreamSplit, ALP,
	}
}

func (e Encoding) String() string { return encodingNames[e] }

func (e Encoding) usesDictionary() bool { return e == PlainDictionary || e == RLEDictionary }

func (e Encoding) takes(p physical) bool {
	switch e {
	case PlainDictionary, RLEDictionary:
		return p != physicalBool
	case RLE:
		return p == physicalBool
	case DeltaBinaryPacked:
		return p == physicalInt32 || p == physicalInt64
	case DeltaLengthByteArray:
		return p == physicalBytes
	case DeltaByteArray:
		return p == physicalBytes || p == physicalFixed
	case ByteStreamSplit:
		return p != physicalBool && p != physicalInt96 && p != physicalBytes
	case ALP:
		return p == physicalFloat || p == physicalDouble
	default:
		return e == Plain
	}
}

// encode writes the encodings that have no dictionary, into new memory.
func (e Encoding) encode(v values, p physical) []byte {
	switch e {
	case RLE:
		return appendWithLength(nil, appendHybrid(nil, v.data, 1))
	case DeltaBinaryPacked:
		return deltas(integers(v), 8*v.width)
	case DeltaLengthByteArray:
		return deltaLengths(v)
	case DeltaByteArray:
		return deltaPrefixes(v, nil)
	case ByteStreamSplit:
		return splitStreams(v)
	case ALP:
		if p == physicalFloat {
			return alp[float32](v)
		}
		return alp[float64](v)
	default:
		return plain(v, p)
	}
}

func plain(v values, p physical) (dst []byte) {
	switch p {
	case physicalBool:
		return appendPacked(nil, v.data, v.len(), 1)
	case physicalBytes:
		dst = make([]byte, 0, 4*v.len()+v.offsets[v.len()]-v.offsets[0])
		for i := range v.len() {
			dst = appendWithLength(dst, v.at(i))
		}
		return dst
	default:
		return slices.Clone(v.data)
	}
}

func splitStreams(v values) []byte {
	dst, n := make([]byte, len(v.data)), v.len()
	for i := range n {
		for stream, b := range v.at(i) {
			dst[stream*n+i] = b
		}
	}
	return dst
}

func integers(v values) []int64 {
	numbers := make([]int64, v.len())
	for i := range numbers {
		numbers[i] = signed(v.at(i))
	}
	return numbers
}

// deltas writes DELTA_BINARY_PACKED, with differences that wrap at typeBits.
func deltas(numbers []int64, typeBits int) []byte {
	return deltaShape{miniblocks: 4, miniblockSize: 32}.encode(numbers, typeBits)
}

type deltaShape struct {
	miniblocks, miniblockSize int
	unusedWidth               byte
}

func (s deltaShape) encode(numbers []int64, typeBits int) []byte {
	miniblockSize, blockSize := s.miniblockSize, s.miniblocks*s.miniblockSize
	dst := binary.AppendUvarint(nil, uint64(blockSize))
	dst = binary.AppendUvarint(dst, uint64(s.miniblocks))
	dst = binary.AppendUvarint(dst, uint64(len(numbers)))
	if len(numbers) == 0 {
		return binary.AppendVarint(dst, 0)
	}
	dst = binary.AppendVarint(dst, numbers[0])

	differences, spareBits := make([]int64, len(numbers)-1), 64-typeBits
	for i := range differences {
		differences[i] = (numbers[i+1] - numbers[i]) << spareBits >> spareBits
	}
	excess := make([]uint64, miniblockSize)
	for block := range slices.Chunk(differences, blockSize) {
		least := slices.Min(block)
		dst = binary.AppendVarint(dst, least)
		widthAt := len(dst)
		dst = append(dst, slices.Repeat([]byte{s.unusedWidth}, s.miniblocks)...)
		for miniblock := range slices.Chunk(block, miniblockSize) {
			for i, difference := range miniblock {
				excess[i] = uint64(difference - least)
			}
			bitWidth := bits.Len64(slices.Max(excess[:len(miniblock)]))
			dst[widthAt] = byte(bitWidth)
			widthAt++
			dst = appendPacked(dst, excess[:len(miniblock)], miniblockSize, bitWidth)
		}
	}
	return dst
}

func deltaLengths(v values) []byte {
	lengths := make([]int64, v.len())
	for i := range lengths {
		lengths[i] = int64(len(v.at(i)))
	}
	return append(deltas(lengths, 32), v.data[v.offsets[0]:v.offsets[v.len()]]...)
}

func deltaPrefixes(v values, previous []byte) []byte {
	prefixes, suffixes := make([]int64, v.len()), newValues(0)
	for i := range prefixes {
		value, shared := v.at(i), 0
		for shared < min(len(value), len(previous)) && value[shared] == previous[shared] {
			shared++
		}
		prefixes[i], previous = int64(shared), value
		suffixes.append(value[shared:])
	}
	return append(deltas(prefixes, 32), deltaLengths(suffixes)...)
}

// A dictionary numbers values in the order in which it meets them.
type dictionary struct {
	entries values
	indices map[string]uint32
}

func newDictionary(width int) *dictionary {
	return &dictionary{newValues(width), map[string]uint32{}}
}

// encode adds the new values of a page, and returns the page's indices.
func (d *dictionary) encode(v values) []byte {
	indices := make([]uint32, v.len())
	for i := range indices {
		index, ok := d.indices[string(v.at(i))]
		if !ok {
			index = uint32(len(d.indices))
			d.indices[string(v.at(i))] = index
			d.entries.append(v.at(i))
		}
		indices[i] = index
	}
	bitWidth := bits.Len(uint(max(len(d.indices), 1) - 1))
	return appendHybrid([]byte{byte(bitWidth)}, indices, bitWidth)
}
