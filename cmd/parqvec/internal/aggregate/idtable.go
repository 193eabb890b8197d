package aggregate

// An idTable maps words to ids that are not 0. It uses open addressing, and is several times as fast as a Go map.
type idTable struct {
	slots []idSlot // a power of two, at most half of them in use
	len   int
}

type idSlot struct {
	key uint64
	id  uint32 // 0 if the slot is free
}

// find returns the slot of key. If its id is 0, the key is new, and the caller must give it one.
func (t *idTable) find(key uint64) *idSlot {
	if 2*t.len >= len(t.slots) {
		t.grow()
	}
	mask := uint64(len(t.slots) - 1)
	for i := mix(key); ; i++ {
		slot := &t.slots[i&mask]
		if slot.id == 0 {
			slot.key = key
			t.len++
			return slot
		}
		if slot.key == key {
			return slot
		}
	}
}

func (t *idTable) grow() {
	old := t.slots
	t.slots, t.len = make([]idSlot, max(16, 2*len(old))), 0
	for _, slot := range old {
		if slot.id != 0 {
			t.find(slot.key).id = slot.id
		}
	}
}

// mix is the output function of SplitMix64. It gives each word a different, evenly spread hash.
func mix(x uint64) uint64 {
	x += 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
