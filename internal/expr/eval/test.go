package eval

import (
	"slices"
	"strings"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// A Test is a condition on one input.
type Test struct {
	ID          int // its position in Predicate.Tests
	Input       int
	MatchesNull bool

	domain domain
	keys   keys // of the values that pass, unless the test is opaque

	// An opaque test is code: a pattern or the caller's function.
	opaque   matcher
	canPrune bool
	cost     float64

	matcher matcher
	negated bool     // the matcher finds the values that fail
	points  [][]byte // all the values that pass, if they can be listed

	knowsDictionary bool
	dictionary      []uint64 // the result for each entry

	lowKey, highKey []byte // scratch space
}

// A matcher sets bits in dst, which starts as zeros, for the values of a column without a dictionary.
// That of a set of keys has no state, so goroutines may share it.
type matcher func(dst []uint64, d *column.Data) error

func (t *Test) isCompiled() bool { return t.matcher != nil }

func (t *Test) compile() {
	switch {
	case t.isCompiled():
	case t.opaque != nil:
		t.matcher = t.opaque
	case t.domain.hasTextKeys():
		t.canPrune, t.negated = true, t.keys.texts.below
		singles := t.domain.singleValues(t.keys.texts.cuts)
		if t.matcher = textMatcher(t.domain, t.keys.texts.cuts, singles); !t.negated {
			t.points = singles
		}
	case t.hasNanosKeys():
		t.canPrune, t.matcher = true, t.nanosMatcher()
	case len(t.keys.ints.cuts) == 0:
		t.canPrune, t.matcher, t.negated = true, matchNone, t.keys.ints.below
	case t.domain.class == boolean:
		t.canPrune, t.matcher, t.negated = true, matchTrue, t.keys.ints.below
	default:
		t.canPrune = true
		ranges := t.domain.bitRanges(t.keys.ints)
		if values := mem.Bytes(members(ranges, maxPoints(ranges))); len(values) > 0 {
			t.points = make([][]byte, len(values)/8)
			for i := range t.points {
				t.points[i] = values[8*i:][:t.domain.width]
			}
		} else if others := t.domain.bitRanges(t.keys.ints.not()); preferred(others, ranges) {
			ranges, t.negated = others, true
		}
		t.matcher = rangeMatcher(t.domain, ranges)
	}
}

// maxPoints lets a short range count as its values, as IN (1, 2, 3) has become one.
func maxPoints(ranges []bitRange) int { return 64 + 4*len(ranges) }

// singleValues returns the values whose keys lie between the cuts if each interval holds just one, and else nil.
func (d domain) singleValues(cuts []string) (singles [][]byte) {
	singles = slices.Grow(singles, len(cuts)/2)
	for i := 0; i < len(cuts); i += 2 {
		if i+1 == len(cuts) || len(cuts[i+1]) != len(cuts[i])+1 || strings.TrimSuffix(cuts[i+1], "\x00") != cuts[i] {
			return nil
		}
		singles = append(singles, d.valueOfTextKey(cuts[i]))
	}
	return singles
}

// match fills dst with the slots of d that pass.
func (t *Test) match(dst []uint64, d *column.Data) error {
	if d.Indexed {
		if err := t.learn(d.Dictionary); err != nil {
			return err
		}
		kernel.LookupBits(dst, t.dictionary, d.Indices())
	} else if err := t.matchValues(dst, d); err != nil {
		return err
	}
	for i := 0; i < len(dst) && d.Nulls > 0; i++ {
		if t.MatchesNull {
			dst[i] |= ^d.Valid[i]
		} else {
			dst[i] &= d.Valid[i]
		}
	}
	clearTail(dst, d.Len)
	return nil
}

func (t *Test) matchValues(dst []uint64, d *column.Data) error {
	clear(dst)
	err := t.matcher(dst, d)
	for i := 0; i < len(dst) && t.negated; i++ {
		dst[i] = ^dst[i]
	}
	clearTail(dst, d.Len)
	return err
}

func clearTail(bitmap []uint64, n int) {
	if n&63 != 0 {
		bitmap[n>>6] &= 1<<(n&63) - 1
	}
}

// learn evaluates the test on a dictionary, once for all its rows.
func (t *Test) learn(dictionary *column.Data) error {
	if t.knowsDictionary {
		return nil
	}
	t.knowsDictionary = true
	t.dictionary = mem.Resized(t.dictionary, kernel.Words(dictionary.Len))
	return t.matchValues(t.dictionary, dictionary)
}

// CanPrune is false for the caller's functions, which metadata must never answer for.
func (t *Test) CanPrune() bool { return t.canPrune }

// MatchesAny reports whether an entry of the dictionary passes. It needs CanPrune.
func (t *Test) MatchesAny(dictionary *column.Data) bool {
	return t.learn(dictionary) != nil || kernel.Count(t.dictionary) > 0
}

// Points returns all the values that pass, as a vector holds them, or nil if they are too many to list.
func (t *Test) Points() [][]byte { return t.points }

// MatchesNaN reports whether a NaN passes. Bounds leave NaN out.
func (t *Test) MatchesNaN() bool {
	return t.domain.class == float && t.keys.ints.contains(t.domain.nanKey())
}

// Bounds are the least and greatest values of some parts of a column. A null is unknown.
type Bounds struct {
	Min, Max *column.Data
	// MaxIsPrefix says that a maximum may have been cut short and not rounded up.
	MaxIsPrefix bool
}

// Overlaps reports whether a value within bounds number i can pass. sound is
// false if the minimum is above the maximum, which casts doubt on all of them.
func (t *Test) Overlaps(b Bounds, i int) (overlaps, sound bool) {
	if t.hasNanosKeys() { // bounds say nothing of nanoseconds
		return true, true
	}
	d := t.domain
	known := b.Min != nil && !b.Min.IsNull(i) && !b.Max.IsNull(i) && d.class != unordered
	if !d.hasTextKeys() {
		low, high := d.extent()
		if known {
			if least, most := d.keyAt(b.Min, i), d.keyAt(b.Max, i); d.class != float || max(least, most) != d.nanKey() {
				low, high = least, most
			}
		}
		return low > high || t.keys.ints.overlaps(low, high), low <= high
	}
	if !known {
		return t.opaque != nil || !t.keys.texts.isEmpty(), true
	}
	low, high := d.textKey(&t.lowKey, b.Min.Slot(i)), d.textKey(&t.highKey, b.Max.Slot(i))
	if low > high {
		return true, false
	}
	if b.MaxIsPrefix && t.keys.texts.meets(withPrefix(high)) {
		return true, true
	}
	return t.opaque != nil || t.keys.texts.overlaps(low, high), true
}
