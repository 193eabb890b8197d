package zstd

import (
	"slices"

	"github.com/parqvec/parqvec/decode/asm"
)

func runSequencesFast(s *asm.ZstdSequences, dst, src, literals []byte, newOffsets bool) {
	if newOffsets {
		asm.ZstdRunNewOffsets(s, dst, src, literals)
	} else {
		asm.ZstdRunSequences(s, dst, src, literals)
	}
}

// decodeFast decodes the first symbols of four streams into their parts of dst, and cuts them off the parts.
func (h *huffman) decodeFast(dst []byte, parts *[4][]byte, streams *[4]stream) {
	positions, done := [4]int{streams[0].bit, streams[1].bit, streams[2].bit, streams[3].bit}, 0
	for {
		rounds := min(len(parts[3])-done, safeSymbols(positions[:])) / asm.ZstdSymbolsPerRound
		if rounds <= 0 {
			break
		}
		asm.ZstdDecodeHuffman(dst[done:], streams[3].src, &h.table, &positions, len(parts[0]), h.log, rounds)
		done += rounds * asm.ZstdSymbolsPerRound
	}
	for i := range parts {
		parts[i], streams[i].bit = parts[i][done:], positions[i]
	}
}

// safeSymbols returns how many symbols a kernel may decode from each position. A corrupt stream
// may then run into what lies before it, but not out of the page.
func safeSymbols(positions []int) int { return (slices.Min(positions) - 64) / asm.ZstdMaxCodeBits }
