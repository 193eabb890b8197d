package eval

import (
	"hash/maphash"
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// A hashSet holds the values of a long IN list. A first pass, with no branch,
// asks a sieve, in which each hash has two bits of one word; only its hits probe the table.
type hashSet[T word] struct {
	sieve                  []uint64
	sieveShift, tableShift uint8
	table                  []T
	vacant                 T // marks the free slots of table; it is a member itself
}

// The table is at most half full. The sieve has 16 bits for each of its slots,
// and so lets through under 1% of the other values.
const sieveBitsLog = 4

const secondBitShift = 26 // below the bits that pick the first

func hash[T word](value T) uint64 { return (uint64(value) ^ uint64(value)>>29) * 0x9e3779b97f4a7c15 }

func newHashSet[T word](values []uint64) *hashSet[T] {
	tableLog := max(bits.Len(uint(len(values)))+1, 6)
	sieveLog := tableLog + sieveBitsLog
	s := &hashSet[T]{
		sieve: make([]uint64, 1<<sieveLog/64), sieveShift: uint8(64 - sieveLog),
		table: make([]T, 1<<tableLog), tableShift: uint8(64 - tableLog),
		vacant: T(values[0]),
	}
	for i := range s.table {
		s.table[i] = s.vacant
	}
	for _, value := range values {
		h := hash(T(value))
		at := h >> s.sieveShift
		s.sieve[at>>6] |= 1<<(at&63) | 1<<(h>>secondBitShift&63)
		*s.slot(T(value)) = T(value)
	}
	return s
}

// slot returns the slot that holds value, or else the free one where it would go.
func (s *hashSet[T]) slot(value T) *T {
	at := int(hash(value) >> (s.tableShift & 63))
	for s.table[at] != value && s.table[at] != s.vacant {
		at = (at + 1) & (len(s.table) - 1)
	}
	return &s.table[at]
}

func (s *hashSet[T]) match(dst []uint64, values []T) {
	sieve, shift := s.sieve, s.sieveShift&63
	for w := range dst {
		group := values[w*64 : min(w*64+64, len(values))]
		var hits uint64
		for i := len(group) - 1; i >= 0; i-- {
			h := hash(group[i])
			at := h >> shift
			word := sieve[at>>6]
			hits = hits<<1 | (word>>(at&63))&(word>>(h>>secondBitShift&63))&1
		}
		for left := hits; left != 0; left &= left - 1 {
			i := bits.TrailingZeros64(left)
			hits ^= bit(*s.slot(group[i]) != group[i]) << i
		}
		dst[w] = hits
	}
}

// A textSet holds the byte arrays of an IN list. A large map misses the cache
// on every look-up, so it is asked only about those that pass a set of hashes.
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
