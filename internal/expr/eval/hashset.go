package eval

import (
	"hash/maphash"
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// A hashSet holds the values of a long IN list. A branchless first pass checks a Bloom filter, which
// sets two bits of one word for each value. Only its hits probe the hash table.
type hashSet[T word] struct {
	bloom                  []uint64
	bloomShift, tableShift uint8
	table                  []T
	sentinel               T // marks the free slots of table; it is a member itself
}

// The table is at most half full. The Bloom filter has 16 bits for each slot
// of the table, which gives under 1% of false positives.
const bloomBitsLog = 4

const secondBitShift = 26 // below the bits that pick the first

func hash[T word](value T) uint64 { return (uint64(value) ^ uint64(value)>>29) * 0x9e3779b97f4a7c15 }

func newHashSet[T word](values []uint64) *hashSet[T] {
	tableLog := max(bits.Len(uint(len(values)))+1, 6)
	bloomLog := tableLog + bloomBitsLog
	s := &hashSet[T]{
		bloom: make([]uint64, 1<<bloomLog/64), bloomShift: uint8(64 - bloomLog),
		table: make([]T, 1<<tableLog), tableShift: uint8(64 - tableLog),
		sentinel: T(values[0]),
	}
	for i := range s.table {
		s.table[i] = s.sentinel
	}
	for _, value := range values {
		h := hash(T(value))
		at := h >> s.bloomShift
		s.bloom[at>>6] |= 1<<(at&63) | 1<<(h>>secondBitShift&63)
		*s.slot(T(value)) = T(value)
	}
	return s
}

// slot returns the slot that holds value, or else the free one where it would go.
func (s *hashSet[T]) slot(value T) *T {
	at := int(hash(value) >> (s.tableShift & 63))
	for s.table[at] != value && s.table[at] != s.sentinel {
		at = (at + 1) & (len(s.table) - 1)
	}
	return &s.table[at]
}

func (s *hashSet[T]) match(dst []uint64, values []T) {
	bloom, shift := s.bloom, s.bloomShift&63
	for w := range dst {
		group := values[w*64 : min(w*64+64, len(values))]
		var hits uint64
		for i := len(group) - 1; i >= 0; i-- {
			h := hash(group[i])
			at := h >> shift
			word := bloom[at>>6]
			hits = hits<<1 | (word>>(at&63))&(word>>(h>>secondBitShift&63))&1
		}
		for left := hits; left != 0; left &= left - 1 {
			i := bits.TrailingZeros64(left)
			hits ^= bit(*s.slot(group[i]) != group[i]) << i
		}
		dst[w] = hits
	}
}

// A textSet holds the byte arrays of an IN list. A large map misses the CPU cache on
// every look-up, so values are first checked against a set of hashes.
type textSet struct {
	seed    maphash.Seed
	hashes  *hashSet[uint64]
	members map[string]bool
}

func newTextSet(values [][]byte) *textSet {
	s := &textSet{seed: maphash.MakeSeed(), members: make(map[string]bool, len(values))}
	hashes := make([]uint64, len(values))
	for i, value := range values {
		hashes[i], s.members[mem.String(value)] = maphash.Bytes(s.seed, value), true
	}
	s.hashes = newHashSet[uint64](hashes)
	return s
}

func (s *textSet) match(dst []uint64, d *column.Data) error {
	var tile [64]uint64
	for w := range dst {
		hashes := tile[:min(len(tile), d.Len-w*64)]
		for i := range hashes {
			hashes[i] = maphash.Bytes(s.seed, d.Slot(w*64+i))
		}
		s.hashes.match(dst[w:w+1], hashes)
		for left := dst[w]; left != 0; left &= left - 1 {
			i := bits.TrailingZeros64(left)
			dst[w] ^= bit(!s.members[string(d.Slot(w*64+i))]) << i
		}
	}
	return nil
}
