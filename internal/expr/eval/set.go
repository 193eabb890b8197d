package eval

import (
	"cmp"
	"slices"
)

// A set is a union of half-open intervals of keys. Membership flips at each cut:
//
//	x < 3 OR x = 7     below: true   cuts: 3 7 8
//
// Sets are closed under AND, OR and NOT, so all the comparisons on one column
// become one set, which then serves rows, dictionaries, bounds and Bloom filters.
type set[K cmp.Ordered] struct {
	below bool // the keys below the first cut are members
	cuts  []K  // strictly ascending
}

func (s set[K]) not() set[K] { return set[K]{!s.below, s.cuts} }

func (s set[K]) isEmpty() bool { return !s.below && len(s.cuts) == 0 }

// rank counts the cuts that are at most key.
func (s set[K]) rank(key K) int {
	i, found := slices.BinarySearch(s.cuts, key)
	if found {
		i++
	}
	return i
}

func (s set[K]) contains(key K) bool { return s.below != (s.rank(key)%2 == 1) }

// overlaps reports whether some key from low to high is a member.
func (s set[K]) overlaps(low, high K) bool { return s.contains(low) || s.rank(low) < s.rank(high) }

// meets reports whether some key is in both s and span, which is one interval with a start.
func (s set[K]) meets(span set[K]) bool {
	next := s.rank(span.cuts[0])
	return s.contains(span.cuts[0]) || next < len(s.cuts) && span.contains(s.cuts[next])
}

// A tally collects sets for a union or an intersection, which join computes in one sweep over their cuts.
type tally[K cmp.Ordered] struct {
	numSets, numBelow int
	starts, ends      []K // of their intervals
}

func (t *tally[K]) add(s set[K]) {
	t.numSets++
	t.numBelow += int(bit(s.below))
	for i, cut := range s.cuts {
		if s.below == (i%2 == 1) {
			t.starts = append(t.starts, cut)
		} else {
			t.ends = append(t.ends, cut)
		}
	}
}

// join returns the union of the sets, or else their intersection.
func (t *tally[K]) join(union bool) set[K] {
	count, least := t.numBelow, t.numSets
	if union {
		least = 1
	}
	starts, ends := t.starts, t.ends
	slices.Sort(starts)
	slices.Sort(ends)
	result := set[K]{count >= least, make([]K, 0, len(starts)+len(ends))}
	for inside := result.below; len(starts)+len(ends) > 0; {
		var at K
		if len(ends) == 0 || len(starts) > 0 && starts[0] < ends[0] {
			at = starts[0]
		} else {
			at = ends[0]
		}
		for ; len(starts) > 0 && starts[0] == at; starts = starts[1:] {
			count++
		}
		for ; len(ends) > 0 && ends[0] == at; ends = ends[1:] {
			count--
		}
		if inside != (count >= least) {
			inside = !inside
			result.cuts = append(result.cuts, at)
		}
	}
	return result
}

// until returns the keys of s that are not in t. Each must be empty, full, or
// all keys from one cut upwards, and t must be a subset of s.
func (s set[K]) until(t set[K]) set[K] {
	if s.below == t.below && slices.Equal(s.cuts, t.cuts) {
		return set[K]{}
	}
	return set[K]{s.below, slices.Concat(s.cuts, t.cuts)}
}

// keys is a set of a column's keys. A column uses either ints or texts, and
// the other is meaningless; only INT96 timestamps use both.
type keys struct {
	ints  set[int64]
	texts set[string]
}

func constantKeys(all bool) keys { return keys{set[int64]{below: all}, set[string]{below: all}} }

func (k keys) not() keys { return keys{k.ints.not(), k.texts.not()} }

type keysTally struct {
	ints  tally[int64]
	texts tally[string]
}

func (t *keysTally) add(k keys) {
	t.ints.add(k.ints)
	t.texts.add(k.texts)
}

func (t *keysTally) join(union bool) keys { return keys{t.ints.join(union), t.texts.join(union)} }
