package aggregate

import "github.com/axiomhq/hyperloglog"

// maxExactDistinct is the most values that are counted exactly. Their table is then no larger than a sketch.
const maxExactDistinct = 2000

// A distinctCounter counts different words: exactly while they are few, and then with a HyperLogLog sketch.
// The sketch has a standard error of 0.4%.
type distinctCounter struct {
	few    idTable
	sketch *hyperloglog.Sketch
}

func (c *distinctCounter) add(words ...uint64) {
	for ; len(words) > 0 && c.sketch == nil; words = words[1:] {
		c.few.find(words[0]).id = 1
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
	c.few, c.sketch = idTable{}, hyperloglog.New16NoSparse()
	c.addAll(&few)
}

func (c *distinctCounter) addAll(few *idTable) {
	for _, slot := range few.slots {
		if slot.id != 0 {
			c.add(slot.key)
		}
	}
}

func (c *distinctCounter) merge(other *distinctCounter) error {
	if other.sketch == nil {
		c.addAll(&other.few)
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
