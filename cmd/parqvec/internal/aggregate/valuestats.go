package aggregate

import (
	"bytes"
	"cmp"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// valueStats are the statistics of the values of one column that is not nested.
type valueStats struct {
	t               *vector.Type
	least, greatest *column.Data // of one slot, or of none
	distinct        distinctCounter
	histogram       histogram
	sum             exactSum // of finite floats, or of integers with their sign bit flipped
	nans            int64
}

func newValueStats(t *vector.Type) (*valueStats, error) {
	empty, err := newColumn(t)
	if err != nil {
		return nil, err
	}
	v := &valueStats{t: t, least: empty, greatest: column.NewLike(empty)}
	if c := classOf(t); c == float {
		v.sum = make(exactSum, numFloatParts)
	} else if c == signed || c == unsigned || c == boolean {
		v.sum = make(exactSum, max(1, t.Width()/8))
	}
	return v, nil
}

// add takes in a plain column that is not empty and has no null. Each value counts as often as its weight says.
func (v *valueStats) add(d *column.Data, weights []int64, s *scratch) error {
	var least, greatest int
	switch c := classOf(v.t); {
	case c == float:
		least, greatest = v.addFloats(d, weights, s)
	case c == boolean:
		s.words = s.words[:0]
		for i := range d.Len {
			s.words = append(s.words, uint64(bitOf(column.Bit(d.Bits, i))))
		}
		least, greatest = v.addWords(weights, s)
	case isWord(v.t):
		s.words = wordsOf(s.words, d, v.bias())
		least, greatest = v.addWords(weights, s)
	case d.Layout == column.Spans:
		least, greatest = v.addStrings(d, s)
	case c == signed:
		v.addWideIntegers(d, weights, s)
		fallthrough
	default:
		least, greatest = v.addAny(d, s)
	}
	v.distinct.add(s.words...)
	if least < 0 {
		return nil
	}
	return cmp.Or(v.offer(v.least, d, least, -1), v.offer(v.greatest, d, greatest, +1))
}

// offer replaces a bound with slot i of d, if that lies beyond it in the direction given.
func (v *valueStats) offer(bound, d *column.Data, i, direction int) error {
	if bound.Len > 0 && compare(v.t, d, i, bound, 0) != direction {
		return nil
	}
	bound.Truncate(0)
	return bound.AppendSlot(d, i)
}

// bias returns what flipping the sign bit adds to the last word of an integer.
func (v *valueStats) bias() uint64 {
	if classOf(v.t) != signed {
		return 0
	}
	return 1 << (8*min(v.t.Width(), 8) - 1)
}

// The methods below return the slots of the least and the greatest value, or -1 for none.
// They leave a word for each value in s.words, by which distinct values are told apart.

func (v *valueStats) addWords(weights []int64, s *scratch) (least, greatest int) {
	words, sum := s.words, v.sum[0]
	low, high := words[0], words[0]
	for i, word := range words {
		sum = sum.plusProduct(word, weights[i])
		if word < low {
			low, least = word, i
		}
		if word > high {
			high, greatest = word, i
		}
	}
	v.sum[0], s.floats = sum, mem.Resized(s.floats, len(words))
	if floats, bias := s.floats, v.bias(); bias == 0 {
		for i, word := range words {
			floats[i] = float64(word)
		}
	} else {
		for i, word := range words {
			floats[i] = float64(int64(word - bias))
		}
	}
	v.histogram.cover(s.floats[least], s.floats[greatest])
	v.histogram.add(s.floats, weights)
	return least, greatest
}

func (v *valueStats) addFloats(d *column.Data, weights []int64, s *scratch) (least, greatest int) {
	s.floats, s.words = floatsOf(s.floats, d), mem.Resized(s.words, d.Len)
	least, greatest = -1, -1
	low, high := math.Inf(1), math.Inf(-1)
	finiteLow, finiteHigh := low, high
	for i, x := range s.floats {
		s.words[i] = floatKey(x)
		if x <= low {
			low, least = x, i
		}
		if x >= high {
			high, greatest = x, i
		}
		if math.Abs(x) <= math.MaxFloat64 {
			v.sum.addFloat(x, weights[i])
			if x < finiteLow || x > finiteHigh {
				finiteLow, finiteHigh = min(finiteLow, x), max(finiteHigh, x)
			}
		} else if math.IsNaN(x) {
			v.nans += weights[i]
		}
	}
	if finiteLow <= finiteHigh {
		v.histogram.cover(finiteLow, finiteHigh)
		v.histogram.add(s.floats, weights)
	}
	return least, greatest
}

func (v *valueStats) addStrings(d *column.Data, s *scratch) (least, greatest int) {
	s.words = mem.Resized(s.words, d.Len)
	low, high := d.Slot(0), d.Slot(0)
	for i, span := range d.Spans()[:d.Len] {
		value := d.Bytes[span.Offset:][:span.Length]
		s.words[i] = xxhash.Sum64(value)
		if len(value) > 0 && len(low) > 0 && value[0] > low[0] && value[0] < high[0] {
			continue // most values need no call
		}
		if bytes.Compare(value, low) < 0 {
			low, least = value, i
		} else if bytes.Compare(value, high) > 0 {
			high, greatest = value, i
		}
	}
	return least, greatest
}

func (v *valueStats) addAny(d *column.Data, s *scratch) (least, greatest int) {
	s.words = mem.Resized(s.words, d.Len)
	for i := range d.Len {
		s.key = appendKey(s.key[:0], v.t, d, i)
		s.words[i] = xxhash.Sum64(s.key)
	}
	if classOf(v.t) == variants { // they have no order of their own
		return -1, -1
	}
	for i := range d.Len {
		if compare(v.t, d, i, d, least) < 0 {
			least = i
		} else if compare(v.t, d, i, d, greatest) > 0 {
			greatest = i
		}
	}
	return least, greatest
}

// addWideIntegers adds decimals of several words, or the microseconds of INT96 timestamps, to the sum and the histogram.
func (v *valueStats) addWideIntegers(d *column.Data, weights []int64, s *scratch) {
	s.floats = mem.Resized(s.floats, d.Len)
	all, last := mem.Cast[uint64](d.Values), len(v.sum)-1
	low, high := math.Inf(1), math.Inf(-1)
	for i := range d.Len {
		words := all[i*len(v.sum):][:len(v.sum)]
		for w, word := range words[:last] {
			v.sum[w] = v.sum[w].plusProduct(word, weights[i])
		}
		v.sum[last] = v.sum[last].plusProduct(words[last]^v.bias(), weights[i])
		s.floats[i] = floatOfWords(words)
		low, high = min(low, s.floats[i]), max(high, s.floats[i])
	}
	v.histogram.cover(low, high)
	v.histogram.add(s.floats, weights)
}

// floatOfWords converts a two's complement integer, least significant word first.
func floatOfWords(words []uint64) (x float64) {
	sign := uint64(int64(words[len(words)-1]) >> 63)
	for w := len(words) - 1; w >= 0; w-- {
		x = x*(1<<64) + float64(words[w]^sign)
	}
	if sign != 0 {
		return -x - 1 // the complement of a negative number is its magnitude less one
	}
	return x
}

func (v *valueStats) merge(other *valueStats) error {
	v.nans += other.nans
	v.sum.merge(other.sum)
	v.histogram.merge(&other.histogram)
	if err := v.distinct.merge(&other.distinct); err != nil || other.least.Len == 0 {
		return err
	}
	return cmp.Or(v.offer(v.least, other.least, 0, -1), v.offer(v.greatest, other.greatest, 0, +1))
}
