package predicate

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

// quorum returns the keys that are in at least that many of the sets.
func quorum[K cmp.Ordered](sets []set[K], least int) set[K] {
	type step struct {
		at K
		by int
	}
	var steps []step
	count := 0
	for _, s := range sets {
		by := 1
		if s.below {
			count, by = count+1, -1
		}
		for _, cut := range s.cuts {
			steps = append(steps, step{cut, by})
			by = -by
		}
	}
	slices.SortFunc(steps, func(a, b step) int { return cmp.Compare(a.at, b.at) })
	result := set[K]{below: count >= least}
	inside := result.below
	for i, s := range steps {
		count += s.by
		if (i+1 == len(steps) || steps[i+1].at != s.at) && inside != (count >= least) {
			inside = !inside
			result.cuts = append(result.cuts, s.at)
		}
	}
	return result
}

// join returns the union of the sets, or else their intersection.
func join[K cmp.Ordered](sets []set[K], union bool) set[K] {
	if union {
		return quorum(sets, 1)
	}
	return quorum(sets, len(sets))
}

// until returns the keys of s that are not in t. Both are all keys from some
// one on, or all, or none, and t starts no earlier.
func (s set[K]) until(t set[K]) set[K] {
	if s.below == t.below && slices.Equal(s.cuts, t.cuts) {
		return set[K]{}
	}
	return set[K]{s.below, slices.Concat(s.cuts, t.cuts)}
}

// keys is a set in whichever of the two kinds of key a column has. The other set has no meaning.
type keys struct {
	ints  set[int64]
	texts set[string]
}

func constantKeys(all bool) keys { return keys{set[int64]{below: all}, set[string]{below: all}} }

func (k keys) not() keys { return keys{k.ints.not(), k.texts.not()} }

func joinKeys(all []keys, union bool) keys {
	ints, texts := make([]set[int64], len(all)), make([]set[string], len(all))
	for i, k := range all {
		ints[i], texts[i] = k.ints, k.texts
	}
	return keys{join(ints, union), join(texts, union)}
}
