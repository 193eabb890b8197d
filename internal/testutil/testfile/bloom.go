package testfile

import (
	"math/bits"
	"slices"

	"github.com/cespare/xxhash/v2"
)

const bloomBlockSize = 32

// bloomSalts are fixed by the specification.
var bloomSalts = [8]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

func (w *writer) writeBloomFilters() {
	for _, c := range w.chunks {
		if !c.BloomFilter || c.physical == physicalBool {
			continue
		}
		bitset := bloomBitset(c.content.values)
		header := Struct{1: int32(len(bitset)), 2: union(1), 3: union(1), 4: union(1)} // split block, xxHash, uncompressed
		c.meta[14], c.meta[15] = w.write(w.seal(c, BloomHeaderModule, 0, header.Encode()), w.seal(c, BloomBitsetModule, 0, bitset))
	}
}

// bloomBitset uses 16 to 32 bits per distinct value, for at most about 0.1% false positives.
func bloomBitset(v values) []byte {
	hashes := make([]uint64, v.len())
	for i := range hashes {
		hashes[i] = xxhash.Sum64(v.at(i))
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)

	numBlocks := uint64(1) << bits.Len(uint(len(hashes)/16))
	bitset := make([]byte, numBlocks*bloomBlockSize)
	for _, hash := range hashes {
		block := bitset[(hash>>32)*numBlocks>>32*bloomBlockSize:]
		for word, salt := range bloomSalts {
			bit := uint32(hash) * salt >> 27
			block[4*word+int(bit/8)] |= 1 << (bit % 8)
		}
	}
	return bitset
}
