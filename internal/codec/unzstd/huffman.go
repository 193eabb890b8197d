package unzstd

import (
	"errors"
	"math/bits"

	"github.com/parqvec/parqvec/internal/codec/unzstd/asm"
	"github.com/parqvec/parqvec/internal/mem"
)

const (
	maxCodeBits  = 11
	maxWeightLog = 6 // of the FSE table that compresses weights
)

var (
	errWeights = errors.New("invalid Huffman table")

	weightValues = func() (values [maxSymbols]asm.Entry) {
		copy(values[:], lengths(0, maxCodeBits+1))
		return values
	}()
)

// A huffman decodes literals. A symbol of weight w has a code of log+1-w bits.
type huffman struct {
	// table has, for the next log bits, a symbol above the length of its code.
	table       [1 << maxCodeBits]uint16
	log         int // 0 without a table
	weights     [256]byte
	weightTable [asm.MaxStates]asm.Entry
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
	if err := fse.read(&section, maxCodeBits+1, maxWeightLog); err != nil {
		return err
	}
	fse.build(&h.weightTable, &weightValues)
	bits, err := section.stream()
	if err != nil {
		return err
	}
	// Two states take turns. When the bits run out, the other gives the last weight.
	state, other := bits.read(fse.log), bits.read(fse.log)
	for n := 0; n+2 < len(h.weights) && bits.bit >= bits.start; n++ {
		entry := h.weightTable[state]
		h.weights[n] = byte(base(entry))
		exhausted := bits.bit == bits.start
		state, other = other, bits.nextState(entry)
		if exhausted && bits.bit < bits.start {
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
	if total == 0 || log > maxCodeBits || bits.OnesCount(missing) != 1 {
		return errWeights
	}
	h.weights[n] = byte(bits.Len(missing))
	if counts[h.weights[n]]++; counts[1] == 0 {
		return errWeights
	}

	// The longest codes come first, and each starts at a multiple of its span.
	var starts [16]int
	for weight := 1; weight < log; weight++ {
		starts[weight+1] = starts[weight] + counts[weight]<<(weight-1)
	}
	quads := mem.Cast[uint64](mem.Bytes(h.table[:]))
	for symbol, weight := range h.weights[:n+1] {
		weight &= 15
		at, span := starts[weight], 1<<weight>>1
		starts[weight] += span
		entry := uint16(symbol<<8 | (log + 1 - int(weight)))
		if span >= 4 {
			for i := at / 4; i < (at+span)/4; i++ {
				quads[i] = uint64(entry) * 0x0001000100010001
			}
		} else if span > 0 {
			h.table[at], h.table[at+span-1] = entry, entry
		}
	}
	h.log = log
	return nil
}
