package inflate

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
)

// kinds append one PLAIN value each.
var kinds = []struct {
	name string
	next func(rng *rand.Rand, data []byte) []byte
}{
	{"text", func(rng *rand.Rand, data []byte) []byte {
		var text []byte
		for range 1 + rng.IntN(24) {
			// Word n is about 1/n as frequent as the first.
			word := uint64(math.Pow(30_000, rng.Float64()))
			for letters, n := word*0x9e3779b97f4a7c15, 2+word%3; n > 0; letters, n = letters/100, n-1 {
				text = append(text, "bcdfghklmnprstvwtnsr"[letters%20], "aeiou"[letters/20%5])
			}
			text = append(text, ' ')
		}
		return append(binary.LittleEndian.AppendUint32(data, uint32(len(text))), text...)
	}},
	{"keys", func(rng *rand.Rand, data []byte) []byte {
		return binary.LittleEndian.AppendUint64(data, rng.Uint64N(200_000))
	}},
	{"sorted", func(rng *rand.Rand, data []byte) []byte {
		return binary.LittleEndian.AppendUint64(data, uint64(len(data)+rng.IntN(8)))
	}},
	{"prices", func(rng *rand.Rand, data []byte) []byte {
		return binary.LittleEndian.AppendUint64(data, math.Float64bits(float64(rng.IntN(10_000_000))/100))
	}},
	{"floats", func(rng *rand.Rand, data []byte) []byte {
		return binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(rng.NormFloat64())))
	}},
	{"runs", func(rng *rand.Rand, data []byte) []byte {
		return append(data, bytes.Repeat(binary.LittleEndian.AppendUint32(nil, rng.Uint32N(50)), rng.IntN(100))...)
	}},
}

func draw(rng *rand.Rand, next func(*rand.Rand, []byte) []byte, size int) (data []byte) {
	for len(data) < size {
		data = next(rng, data)
	}
	return data[:size]
}

func compress(data []byte, level int) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, level) // fails only for an unknown level
	_, _ = w.Write(data)
	_ = w.Close()
	return out.Bytes()
}

// A forger writes valid members that no compressor would: codes of any shape,
// with rare symbols as often as common ones, and every optional field.
type forger struct {
	*rand.Rand
	src, data []byte
	bit       int
}

func forge(rng *rand.Rand) (src, data []byte) {
	f := forger{Rand: rng}
	f.header()
	for left := f.IntN(3); left >= 0; left-- {
		f.write(1-min(left, 1), 1)
		f.block()
	}
	src = binary.LittleEndian.AppendUint32(f.src, crc32.ChecksumIEEE(f.data))
	return binary.LittleEndian.AppendUint32(src, uint32(len(f.data))), f.data
}

func (f *forger) header() {
	flags := byte(f.IntN(32) * f.IntN(2))
	f.src = []byte{0x1f, 0x8b, 8, flags, 1, 2, 3, 4, 0, 3}
	if flags&4 != 0 {
		f.src = append(f.src, 3, 0, 'a', 0, 'c')
	}
	for _, text := range []byte{8, 16} {
		if flags&text != 0 {
			f.src = append(f.src, "name\x00"...)
		}
	}
	if flags&2 != 0 {
		f.src = binary.LittleEndian.AppendUint16(f.src, uint16(crc32.ChecksumIEEE(f.src)))
	}
	f.bit = 8 * len(f.src)
}

func (f *forger) write(value, size int) {
	for i := range size {
		if f.bit%8 == 0 {
			f.src = append(f.src, 0)
		}
		f.src[f.bit/8] |= byte(value >> i & 1 << (f.bit % 8))
		f.bit++
	}
}

// code draws the lengths of a code for some of n symbols, first among them, and
// returns those symbols and a function that writes one.
func (f *forger) code(n, first int) (lengths, symbols []int, write func(symbol int)) {
	symbols = slices.DeleteFunc(f.Perm(n), func(s int) bool { return s == first })
	symbols = append(symbols[:f.IntN(n)>>(3*f.IntN(3))], first)
	sizes := []int{1, 1}
	for len(sizes) < len(symbols) {
		if i := max(f.IntN(len(sizes)), (len(sizes)-1)*f.IntN(2)); sizes[i] < 15 {
			sizes[i]++
			sizes = append(sizes, sizes[i])
		}
	}
	lengths, codes, next := make([]int, n), make([]int, n), 0
	for i, at := range f.Perm(len(symbols)) {
		lengths[symbols[at]] = sizes[i]
	}
	for size := 1; size <= 15; size, next = size+1, 2*next {
		for symbol, length := range lengths {
			if length == size {
				codes[symbol], next = next, next+1
			}
		}
	}
	return lengths, symbols, func(symbol int) { f.writeCode(codes[symbol], lengths[symbol]) }
}

func (f *forger) writeCode(code, size int) {
	for i := size - 1; i >= 0; i-- {
		f.write(code>>i, 1)
	}
}

var (
	leastLengths = []int{3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15, 17, 19, 23, 27, 31, 35, 43, 51, 59, 67, 83, 99, 115, 131, 163, 195, 227, 258}
	lengthExtras = []int{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4, 5, 5, 5, 5, 0}
)

func (f *forger) block() {
	tokenLengths, tokens, writeToken := f.code(286, 256)
	distanceLengths, distances, writeDistance := f.code(30, f.IntN(4))
	f.write(2|29<<2|29<<7|15<<12, 16)
	f.write(0, 9) // no repeats, and 4 bits for each length
	for range 16 {
		f.write(4, 3)
	}
	for _, length := range slices.Concat(tokenLengths, distanceLengths) {
		f.writeCode(length, 4)
	}
	for range f.IntN(1 << f.IntN(14)) {
		token, distance := tokens[f.IntN(len(tokens))], distances[f.IntN(len(distances))]
		if token < 256 {
			writeToken(token)
			f.data = append(f.data, byte(token))
			continue
		}
		back, backBits := distance+1, max(distance/2-1, 0)
		backExtra := f.IntN(1 << backBits)
		if distance > 3 {
			back = (2+distance%2)<<backBits + 1 + backExtra
		}
		if token == 256 || back > len(f.data) {
			continue
		}
		extra := f.IntN(1 << lengthExtras[token-257])
		writeToken(token)
		f.write(extra, lengthExtras[token-257])
		writeDistance(distance)
		f.write(backExtra, backBits)
		for range leastLengths[token-257] + extra {
			f.data = append(f.data, f.data[len(f.data)-back])
		}
	}
	writeToken(256)
}
