package testfile

import "encoding/binary"

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// appendPacked packs src at bitWidth, low bit first, with zeros to make up n
// values and a whole byte.
func appendPacked[T unsigned](dst []byte, src []T, n, bitWidth int) []byte {
	end := len(dst) + (n*bitWidth+7)/8
	var word uint64
	used := 0
	for _, value := range src {
		word |= uint64(value) << used
		used += bitWidth
		if used >= 64 {
			dst = le.AppendUint64(dst, word)
			used -= 64
			word = uint64(value) >> (bitWidth - used)
		}
	}
	dst = le.AppendUint64(dst, word)
	return append(dst, make([]byte, max(0, end-len(dst)))...)[:end]
}

// appendHybrid writes the RLE and bit-packed hybrid as the common writers do:
// eight equal values start a run, and a packed run has at most 63 groups.
func appendHybrid[T unsigned](dst []byte, src []T, bitWidth int) []byte {
	const groupSize, maxGroups = 8, 63
	startsRun := func(s []T) bool { return runLength(s[:min(len(s), groupSize)]) == groupSize }
	for len(src) > 0 {
		var n int
		if startsRun(src) {
			n = runLength(src)
			dst = binary.AppendUvarint(dst, uint64(n)<<1)
			dst = appendPacked(dst, src[:1], 1, bitWidth)
		} else {
			groups := 0
			for ; n < len(src) && groups < maxGroups && !startsRun(src[n:]); groups++ {
				n = min(n+groupSize, len(src))
			}
			dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
			dst = appendPacked(dst, src[:n], groups*groupSize, bitWidth)
		}
		src = src[n:]
	}
	return dst
}

func runLength[T unsigned](src []T) (n int) {
	for n < len(src) && src[n] == src[0] {
		n++
	}
	return n
}

// packHighBitFirst writes the deprecated BIT_PACKED encoding.
func packHighBitFirst(levels []uint16, bitWidth int) []byte {
	dst := make([]byte, (len(levels)*bitWidth+7)/8)
	for i := range len(levels) * bitWidth {
		bit := levels[i/bitWidth] >> (bitWidth - 1 - i%bitWidth) & 1
		dst[i/8] |= byte(bit) << (7 - i%8)
	}
	return dst
}

func appendWithLength(dst, src []byte) []byte {
	return append(le.AppendUint32(dst, uint32(len(src))), src...)
}
