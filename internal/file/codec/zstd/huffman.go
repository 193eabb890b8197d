package zstd

import (
	"errors"
	"math/bits"

	"github.com/parqvec/parqvec/decode/asm"
)

const (
	maxWeightLog   = 6 // of the FSE table that compresses weights
	weightsPerLoad = maxPeek / maxWeightLog &^ 1
)

var (
	errWeights = errors.New("invalid Huffman table")

	weightValues = func() (values [maxSymbols]asm.ZstdEntry) {
		copy(values[:], lengths(0, asm.ZstdMaxCodeBits+1))
		return values
	}()
)

// A huffman decodes literals. A symbol of weight w has a code of log+1-w bits.
type huffman struct {
	table       asm.ZstdHuffmanTable // indexed by the next log bits
	log         int                  // 0 without a table
	weights     [256]byte
	weightTable [asm.ZstdMaxStates]asm.ZstdEntry
	halves      [4][maxHalf]byte
}

func (h *huffman) readTable(in *input, fse *fseBuilder) error {
	header := int(in.uint(1))
	if header >= 128 {
		n := header - 127
		for i, pair := range in.take((n + 1) / 2) {
			h.weights[2*i], h.weights[2*i+1] = pair>>4, pair&15
		}
		return h.build(n)
	}
	section := in.section(header)
	if err := fse.read(&section, asm.ZstdMaxCodeBits+1, maxWeightLog); err != nil {
		return err
	}
	fse.build(&h.weightTable, &weightValues)
	bits, err := section.stream()
	if err != nil {
		return err
	}
	// Two states alternate. When one needs more bits than are left, the other gives the last weight.
	state, other := bits.read(fse.log), bits.read(fse.log)
	var window uint64 // the next bits, at the top
	for n, left := 0, bits.bit-bits.start; n+2 < len(h.weights) && left >= 0; n++ {
		if n%weightsPerLoad == 0 {
			bits.bit = bits.start + left
			window = bits.peek(maxPeek) << (64 - maxPeek)
		}
		entry := h.weightTable[state%asm.ZstdMaxStates]
		h.weights[n] = byte(base(entry))
		first, width := transition(entry)
		state, other = other, first+int(window>>1>>(^width&63))
		window <<= width & 63
		left -= width
		if left < 0 {
			h.weights[n+1] = byte(base(h.weightTable[state]))
			return h.build(n + 2)
		}
	}
	return errWeights
}

// build makes the table from n weights and one more, which completes the code.
func (h *huffman) build(n int) error {
	var counts [16]int
	for _, weight := range h.weights[:n] {
		counts[weight&15]++
	}
	total := 0
	for weight, count := range counts {
		total += count * (1 << weight >> 1)
	}
	log := bits.Len(uint(total))
	missing := uint(1<<log - total)
	if total == 0 || log > asm.ZstdMaxCodeBits || bits.OnesCount(missing) != 1 {
		return errWeights
	}
	h.weights[n] = byte(bits.Len(missing))
	counts[h.weights[n]]++
	if counts[1] == 0 {
		return errWeights
	}

	// The longest codes come first, so the symbols are sorted by weight.
	var starts [16]int
	for weight := range len(starts) - 1 {
		starts[weight+1] = starts[weight] + counts[weight]
	}
	var sorted [256]byte
	for symbol, weight := range h.weights[:n+1] {
		sorted[uint8(starts[weight&15])] = byte(symbol)
		starts[weight&15]++
	}
	at := 0
	for weight := 1; weight <= log; weight++ {
		span := 1 << (weight - 1)
		fill(h.table.Lengths[at:], counts[weight]*span, byte(log+1-weight))
		for _, symbol := range sorted[starts[weight-1]:starts[weight]] {
			fill(h.table.Symbols[at:], span, symbol)
			at += span
		}
	}
	h.log = log
	return nil
}
