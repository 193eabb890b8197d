package kernel

import (
	"hash/crc32"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

// CRC32 is [crc32.ChecksumIEEE], and twice as fast on some processors.
func CRC32(data []byte) uint32 {
	const minBytes = 1 << 10 // the last 16 bytes take as long as a few hundred others
	if !cpu.AVX2 || !cpu.FoldsCRC || len(data) < minBytes {
		return crc32.ChecksumIEEE(data)
	}
	var rest [16]byte
	n := len(data) &^ (asm.CRCBlock - 1)
	asm.FoldCRC(&rest, data[:n])
	var state uint32
	for _, b := range rest { // crc32.Update would move rest to the heap
		state = crc32.IEEETable[byte(state)^b] ^ state>>8
	}
	return crc32.Update(^state, crc32.IEEETable, data[n:])
}
