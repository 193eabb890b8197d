package aggregate

import "math/bits"

// A splitter divides groups by the values of one more key. Each pair of a group and the id of a value is a new group.
type splitter struct {
	pairs  []uint64 // by new group, from 1 on
	byPair idTable

	// While there are few possible pairs, direct caches their groups at group<<idBits | id, which saves hashing.
	direct []uint32
	idBits int
}

// maxDirectPairs keeps a splitter's cache within 1 MiB.
const maxDirectPairs = 1 << 18

// split replaces each of the groups with its new one. The groups are below numGroups, and the ids below numIDs.
func (s *splitter) split(groups, ids []uint32, numGroups, numIDs int) {
	idBits := bits.Len(uint(numIDs - 1))
	if numGroups > maxDirectPairs>>idBits {
		for i, id := range ids {
			groups[i] = s.groupOf(groups[i], id)
		}
		return
	}
	if idBits != s.idBits {
		s.direct, s.idBits = s.direct[:0], idBits
	}
	s.direct = append(s.direct, make([]uint32, numGroups<<idBits-len(s.direct))...)
	direct, stride := s.direct, uint32(1)<<idBits
	for i, id := range ids {
		cached := &direct[groups[i]*stride+id]
		if *cached == 0 {
			*cached = s.groupOf(groups[i], id)
		}
		groups[i] = *cached
	}
}

func (s *splitter) groupOf(group, id uint32) uint32 {
	pair := uint64(group)<<32 | uint64(id)
	slot := s.byPair.find(pair)
	if slot.id == 0 {
		slot.id, s.pairs = uint32(len(s.pairs)), append(s.pairs, pair)
	}
	return slot.id
}
