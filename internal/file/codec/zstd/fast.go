package zstd

import "github.com/parqvec/parqvec/decode/asm"

func runSequencesFast(s *asm.ZstdSequences, dst, src, literals []byte, newOffsets bool) {
	if newOffsets {
		asm.ZstdRunNewOffsets(s, dst, src, literals)
	} else {
		asm.ZstdRunSequences(s, dst, src, literals)
	}
}

// decodeFast decodes the first symbols of four streams, no more than count of each.
func (h *huffman) decodeFast(dst, src []byte, positions *[4]int, stride, count int) (done int) {
	for {
		// A corrupt stream may run into what lies before it, but not out of src.
		room := min(positions[0], positions[1], positions[2], positions[3]) - 64
		rounds := min(count-done, room/asm.ZstdMaxCodeBits) / asm.ZstdSymbolsPerRound
		if rounds <= 0 {
			return done
		}
		asm.ZstdDecodeHuffman(dst[done:], src, &h.table, positions, stride, h.log, rounds)
		done += rounds * asm.ZstdSymbolsPerRound
	}
}
