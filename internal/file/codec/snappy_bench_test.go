package codec

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"

	"github.com/parqvec/parqvec/internal/file/format"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

// A snappyKind is a kind of column, as PLAIN encoding lays it out.
type snappyKind struct {
	name        string
	appendValue func(page []byte, rng *rand.Rand) []byte
}

var snappyKinds = []snappyKind{
	{"text", phrases("", " ", 'a', 300)},
	{"urls", phrases("https://www.example.com/", "/", 'a', 5000)},
	{"cyrillic", phrases("", " ", 'а', 2000)},
	{"keys", integers(func(rng *rand.Rand, _ int) int { return rng.IntN(200_000) })},
	{"sorted", integers(func(_ *rand.Rand, row int) int { return 1e6 + row })},
	{"runs", integers(func(rng *rand.Rand, row int) int { return (row + rng.IntN(2)) / 5 * 0x1234567 })},
	{"timestamps", integers(func(rng *rand.Rand, row int) int { return row*1e4 + rng.IntN(1e4) })},
	{"decimals", func(page []byte, rng *rand.Rand) []byte {
		return binary.BigEndian.AppendUint32(append(page, 0, 0, 0), rng.Uint32N(1e7))
	}},
	{"doubles", func(page []byte, rng *rand.Rand) []byte {
		return binary.LittleEndian.AppendUint64(page, math.Float64bits(float64(rng.IntN(1e7))/100))
	}},
	{"indices", func(page []byte, rng *rand.Rand) []byte { return append(page, byte(rng.Uint32())) }},
}

func (k snappyKind) page(rng *rand.Rand, size int) []byte {
	var page []byte
	for len(page) < size {
		page = k.appendValue(page, rng)
	}
	return page[:size]
}

func integers(value func(rng *rand.Rand, row int) int) func([]byte, *rand.Rand) []byte {
	return func(page []byte, rng *rand.Rand) []byte {
		return binary.LittleEndian.AppendUint64(page, uint64(value(rng, len(page)/8)))
	}
}

// phrases draws strings from a vocabulary in which the first words are the most common.
func phrases(prefix, separator string, firstLetter rune, numWords int) func([]byte, *rand.Rand) []byte {
	words, spelling := make([]string, numWords), rand.New(rand.NewPCG(5, 3))
	for i := range words {
		for range 2 + spelling.IntN(8) {
			words[i] += string(firstLetter + spelling.Int32N(26))
		}
	}
	return func(page []byte, rng *rand.Rand) []byte {
		chosen := make([]string, 2+rng.IntN(7))
		for i := range chosen {
			chosen[i] = words[rng.IntN(1+rng.IntN(1+rng.IntN(numWords)))]
		}
		value := prefix + strings.Join(chosen, separator)
		return append(binary.LittleEndian.AppendUint32(page, uint32(len(value))), value...)
	}
}

// encodeSnappy compresses 64 KiB at a time, as the C++ library behind most writers does.
func encodeSnappy(data []byte) []byte {
	block := binary.AppendUvarint(nil, uint64(len(data)))
	for piece := range slices.Chunk(data, 1<<16) {
		encoded := snappy.Encode(nil, piece)
		_, header := binary.Uvarint(encoded)
		block = append(block, encoded[header:]...)
	}
	return block
}

// BenchmarkSnappy goes round many pages, since a branch predictor can learn a single one.
func BenchmarkSnappy(b *testing.B) {
	const total = 1 << 20
	for _, kind := range snappyKinds {
		data := kind.page(rand.New(rand.NewPCG(5, 4)), total)
		for _, size := range []int{2 << 10, 256 << 10} {
			var blocks [][]byte
			for page := range slices.Chunk(data, size) {
				blocks = append(blocks, slices.Grow(encodeSnappy(page), Slack))
			}
			dst := make([]byte, size, size+Slack)
			b.Run(fmt.Sprintf("kind=%s/size=%d", kind.name, size), func(b *testing.B) {
				kerneltest.Each(b, func(b *testing.B) {
					b.SetBytes(total)
					b.ReportAllocs()
					for b.Loop() {
						for _, block := range blocks {
							if err := Decompress(format.Snappy, dst, block); err != nil {
								b.Fatal(err)
							}
						}
					}
				})
			})
		}
	}
}
