package main

import (
	"encoding/binary"
	"slices"
)

// The tables share one symbol, and so one register. The first ones have a uint32 for each tag.
const (
	offsetMaskAt = iota * 4 * 256 // which of the four bytes after a copy's tag are offset
	offsetHighAt                  // the bits of the offset that are in the tag
	lengthAt                      // of the output
	sizeAt                        // of a copy in the input
	runHeadAt                     // the head of a pair in a run, in the high bytes; 1, which none matches, for other tags
	patternsAt                    // for offsets of 0 to maxPeriod, the shuffle that repeats so many bytes

	lanesAt = patternsAt + (maxPeriod+1)*maxCopy // the bytes 0 to 31

	// Shuffles by a tag's kind. A kind that starts no pair has a length that fits no vector.
	lengthMaskByKindAt  = lanesAt + vectorBytes
	leastLengthByKindAt = lengthMaskByKindAt + vectorBytes

	splatsAt = leastLengthByKindAt + vectorBytes
)

var splats = [...]byte{1, 3, 7, 63, notAPair}

const (
	maxCopy   = 64
	maxPeriod = 16 // VPSHUFB reaches no further
)

func tableBytes() []byte {
	tables := make([]byte, splatsAt)
	for tag := range uint32(256) {
		put := func(at int, value uint32) { binary.LittleEndian.PutUint32(tables[at+4*int(tag):], value) }
		kind, length := tag&3, tag>>2+1
		if kind == 1 {
			length = tag>>2&7 + 4
			put(offsetHighAt, tag>>5<<8)
		}
		put(offsetMaskAt, [...]uint32{0, 1<<8 - 1, 1<<16 - 1, 1<<32 - 1}[kind])
		put(lengthAt, length)
		put(sizeAt, [...]uint32{0, 2, 3, 5}[kind])
		put(runHeadAt, 1)
		if kind == 1 && tag>>5 == 0 && length < valueBytes {
			put(runHeadAt, tag<<8|valueBytes<<16|(valueBytes-length-1)<<2<<24)
		}
	}
	for period := 1; period <= maxPeriod; period++ {
		for i := range maxCopy {
			tables[patternsAt+period*maxCopy+i] = byte(i % period)
		}
	}
	for i := range vectorBytes {
		tables[lanesAt+i] = byte(i)
		tables[lengthMaskByKindAt+i] = [...]byte{0, 7, 63, 0}[i%4]
		tables[leastLengthByKindAt+i] = [...]byte{maxCopy, 4, 1, maxCopy}[i%4]
	}
	for _, value := range splats {
		tables = append(tables, slices.Repeat([]byte{value}, vectorBytes)...)
	}
	return tables
}
