package aggregate

import "github.com/axiomhq/hyperloglog"

// maxExactDistinct is the most values that are counted exactly. Their set is then half the size of a sketch.
const maxExactDistinct = 2000

// A distinctCounter counts different words: exactly while they are few, and then with a HyperLogLog sketch.
// The sketch has a standard error of 0.4%.
type distinctCounter struct {
	few    wordSet
	sketch *hyperloglog.Sketch
}

func (c *distinctCounter) add(words ...uint64) {
	for ; len(words) > 0 && c.sketch == nil; words = words[1:] {
		c.few.add(words[0])
		if c.few.len > maxExactDistinct {
			c.startSketch()
		}
	}
	for _, word := range words {
		c.sketch.InsertHash(mix(word))
	}
}

func (c *distinctCounter) startSketch() {
	few := c.few
	c.few, c.sketch = wordSet{}, hyperloglog.New16NoSparse()
	few.each(func(word uint64) { c.add(word) })
}

func (c *distinctCounter) merge(other *distinctCounter) error {
	if other.sketch == nil {
		other.few.each(func(word uint64) { c.add(word) })
		return nil
	}
	if c.sketch == nil {
		c.startSketch()
	}
	return c.sketch.Merge(other.sketch)
}

func (c *distinctCounter) count() (n int64, isExact bool) {
	if c.sketch == nil {
		return int64(c.few.len), true
	}
	return int64(c.sketch.Estimate()), false
}

// A wordSet takes a third of the memory of an [idTable] that has grown to its size, which counts with thousands of columns.
type wordSet struct {
	slots   []uint64 // a power of two, at most half of them in use; 0 is free
	hasZero bool
	len     int
}

func (s *wordSet) add(word uint64) {
	if word == 0 {
		if !s.hasZero {
			s.hasZero, s.len = true, s.len+1
		}
		return
	}
	if 2*s.len >= len(s.slots) {
		old := *s
		*s = wordSet{slots: make([]uint64, max(16, 4*len(old.slots)))}
		old.each(s.add)
	}
	mask := uint64(len(s.slots) - 1)
	for i := mix(word); s.slots[i&mask] != word; i++ {
		if s.slots[i&mask] == 0 {
			s.slots[i&mask], s.len = word, s.len+1
			return
		}
	}
}

func (s *wordSet) each(visit func(uint64)) {
	if s.hasZero {
		visit(0)
	}
	for _, word := range s.slots {
		if word != 0 {
			visit(word)
		}
	}
}
