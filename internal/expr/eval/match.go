package eval

import (
	"cmp"
	"slices"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

const (
	// maxPasses is how many passes of the compare kernel cost as much as one hashed look-up.
	maxPasses = 12
	// maxHashed bounds how many values the ranges may expand to in a hash set. hashLimit adds a few for each range.
	maxHashed = 1 << 18
)

// numMembers counts the values in the ranges, up to limit+1.
func numMembers(ranges []bitRange, limit int) int {
	count := 0
	for _, r := range ranges {
		count += int(min(r.high-r.low, uint64(limit))) + 1
		if count > limit {
			return limit + 1
		}
	}
	return count
}

// members lists the values in the ranges, or returns nil if there are more than limit.
func members(ranges []bitRange, limit int) (values []uint64) {
	count := numMembers(ranges, limit)
	if count > limit {
		return nil
	}
	values = slices.Grow(values, count)
	for _, r := range ranges {
		for offset := range r.high - r.low + 1 {
			values = append(values, r.low+offset)
		}
	}
	return values
}

func hashLimit(ranges []bitRange) int { return maxHashed + 16*len(ranges) }

// preferred reports whether a is cheaper to match than its complement b.
func preferred(a, b []bitRange) bool {
	if min(len(a), len(b)) <= maxPasses {
		return len(a) < len(b)
	}
	return numMembers(a, hashLimit(a)) < numMembers(b, hashLimit(a))
}

func rangeMatcher(d domain, ranges []bitRange) matcher {
	switch d.width {
	case 1:
		return rangeMatcherOf[uint8](ranges)
	case 2:
		return rangeMatcherOf[uint16](ranges)
	case 4:
		return rangeMatcherOf[uint32](ranges)
	default:
		return rangeMatcherOf[uint64](ranges)
	}
}

func matchNone([]uint64, *column.Data) error { return nil }

func matchTrue(dst []uint64, d *column.Data) error {
	copy(dst, d.Bits)
	return nil
}

type word interface {
	uint8 | uint16 | uint32 | uint64
}

func rangeMatcherOf[T word](ranges []bitRange) matcher {
	match := func(dst []uint64, values []T) {
		for _, r := range ranges {
			kernel.InRange(dst, values, T(r.low), T(r.high))
		}
	}
	if len(ranges) > maxPasses {
		if values := members(ranges, hashLimit(ranges)); values != nil {
			match = newHashSet[T](values).match
		} else {
			match = searcher[T](ranges)
		}
	}
	return func(dst []uint64, d *column.Data) error {
		match(dst, mem.Cast[T](d.Values))
		return nil
	}
}

// searcher matches many wide ranges by binary search.
func searcher[T word](ranges []bitRange) func(dst []uint64, values []T) {
	ranges = slices.SortedFunc(slices.Values(ranges), func(a, b bitRange) int { return cmp.Compare(T(a.low), T(b.low)) })
	lows := make([]T, len(ranges))
	for i, r := range ranges {
		lows[i] = T(r.low)
	}
	return func(dst []uint64, values []T) {
		for i, value := range values {
			at, found := slices.BinarySearch(lows, value)
			// Below the first range only the last can hold a value, by wrapping around.
			before := ranges[(at+len(ranges)-1)%len(ranges)]
			dst[i>>6] |= bit(found || value-T(before.low) <= T(before.high-before.low)) << (i & 63)
		}
	}
}

// textMatcher finds the values whose keys lie between the first cut and the second,
// the third and the fourth, and so on. members lists those values, or is nil.
func textMatcher(d domain, cuts []string, members [][]byte) matcher {
	passes := set[string]{cuts: cuts}.contains
	switch {
	case len(cuts) == 0:
		return matchNone
	case d.class == bytewise && len(members) == 1:
		return equalsMatcher(cuts[0])
	case d.class == bytewise && len(cuts) <= 2:
		return newTextRange(cuts).match
	case len(members) == 1:
		passes = func(key string) bool { return key == cuts[0] }
	case len(members) > 1:
		return newTextSet(members).match
	}
	if d.class == wideDecimal {
		return func(dst []uint64, data *column.Data) error {
			key := mem.Get[byte](d.width)
			defer mem.Put(&key)
			for i := range data.Len {
				dst[i>>6] |= bit(passes(d.textKey(key, data.Slot(i)))) << (i & 63)
			}
			return nil
		}
	}
	return func(dst []uint64, data *column.Data) error {
		matchTexts(dst, data, passes)
		return nil
	}
}
