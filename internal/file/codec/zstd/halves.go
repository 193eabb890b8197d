package zstd

import "github.com/parqvec/parqvec/decode/asm"

// Each Huffman code starts where the last one ends, so four streams leave the processor half idle. But
// Huffman codes are self-synchronizing: a decoder that starts at any bit soon ends a code where a true one
// ends, and is right from there on. So each long stream gets a second decoder, which starts near its middle.
// Its symbols are used only from a position that the first decoder has reached too.

const (
	minSplit = 1024 // symbols in a stream; fewer do not repay the joining
	overlap  = 64   // symbols that both decoders are meant to cover, within which they usually meet
	maxHalf  = maxBlockSize/8 + 2*overlap

	// Codes of one length never synchronize, so the second decoder starts a multiple of
	// every length up to 8 bits after the first.
	alignment = 840
)

// decodeInHalves decodes most symbols of four streams, and cuts them off the parts.
func (h *huffman) decodeInHalves(parts *[4][]byte, streams *[4]stream) {
	var outs [8][]byte
	var positions [8]int
	count := len(parts[3])
	for i, s := range streams {
		firstBits := int(int64(s.bit-s.start) * int64(count-overlap) / int64(2*count))
		positions[i], positions[4+i] = s.bit, s.bit-firstBits/alignment*alignment
		outs[i], outs[4+i] = parts[i], h.halves[i][:]
	}
	starts, done := positions, 0
	for {
		n := min((count+overlap)/2-done, safeSymbols(positions[:])) / asm.ZstdCodesPerLoad * asm.ZstdCodesPerLoad
		if n <= 0 {
			break
		}
		asm.ZstdDecodeHuffmanHalves(&outs, streams[3].src, &h.table, &positions, h.log, done, done+n)
		done += n
	}
	for i := range parts {
		streams[i].bit = positions[i]
		parts[i] = h.join(parts[i][done:], &streams[i], half{outs[4+i][:done], starts[4+i], positions[4+i]})
	}
}

// A half is what a second decoder made of the bits from one position down to another.
type half struct {
	symbols  []byte
	from, to int
}

// join decodes s into dst until it meets the second decoder, and then takes that one's symbols. It returns
// the rest of dst.
func (h *huffman) join(dst []byte, s *stream, second half) []byte {
	for len(dst) > 0 && len(second.symbols) > 0 && s.bit != second.from {
		if s.bit < second.from {
			second.from -= h.codeLength(second.symbols[0])
			second.symbols = second.symbols[1:]
		} else {
			code := s.peek(h.log)
			dst[0], dst = h.table.Symbols[code], dst[1:]
			s.bit -= int(h.table.Lengths[code])
		}
	}
	if s.bit != second.from {
		return dst
	}
	n := copy(dst, second.symbols)
	s.bit = second.to
	for _, beyondEnd := range second.symbols[n:] {
		s.bit += h.codeLength(beyondEnd)
	}
	return dst[n:]
}

func (h *huffman) codeLength(symbol byte) int { return h.log + 1 - int(h.weights[symbol]) }
