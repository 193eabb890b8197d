package eval

import (
	"slices"
	"strings"

	"github.com/parqvec/parqvec/filter"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// A Test is a condition on one input. It never changes once it is compiled.
type Test struct {
	ID    int // its position in Program.Tests
	Input int
	// Leaf is 0, except in a test that only prunes. That is of Program.Leaves[Leaf-1], within the input.
	Leaf        int
	MatchesNull bool

	domain domain
	keys   keys // of the values that pass, unless the test is opaque

	// An opaque test, which no set of keys can describe, has one of these instead.
	pattern  matcher
	call     filter.MatchFunc
	compound *condition

	canPrune bool
	cost     float64

	matcher matcher
	negated bool     // the matcher finds the values that fail
	points  [][]byte // all the values that pass, if they can be listed
}

// A matcher sets the bits in dst, which starts as zeros, of the values that match in a column
// without a dictionary. A Test's matcher has no state, so goroutines may share it.
type matcher func(dst []uint64, d *column.Data) error

func (t *Test) isOpaque() bool { return t.pattern != nil || t.call != nil || t.compound != nil }

func (t *Test) isCompiled() bool { return t.matcher != nil }

func (t *Test) compile() {
	switch {
	case t.isCompiled():
	case t.isOpaque():
		t.matcher = t.pattern // nil for a user's function: each evaluator makes its own matcher
	case t.domain.hasTextKeys():
		t.canPrune, t.negated = true, t.keys.texts.below
		singles := t.domain.singleValues(t.keys.texts.cuts)
		t.matcher = textMatcher(t.domain, t.keys.texts.cuts, singles)
		if !t.negated {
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

// maxPoints bounds the values that are listed as points. Short ranges
// are expanded, since IN (1, 2, 3) merges into one.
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

// CanPrune reports whether statistics and dictionaries may be used to skip rows. It is false for a user's function.
func (t *Test) CanPrune() bool { return t.canPrune }

// Points returns all the values that pass, as a vector holds them, or nil if they are too many to list.
func (t *Test) Points() [][]byte { return t.points }

// MatchesNaN reports whether a NaN passes. Bounds leave NaN out.
func (t *Test) MatchesNaN() bool {
	return t.domain.class == float && t.keys.ints.contains(t.domain.nanKey())
}

// Bounds are the min and max statistics of some row groups or pages. A null means unknown.
type Bounds struct {
	Min, Max *column.Data
	// MaxIsPrefix says that a maximum may have been cut short and not rounded up.
	MaxIsPrefix bool
}

// Overlaps reports whether a value within bounds number i can pass. valid is false if the
// minimum is above the maximum, in which case none of the bounds should be trusted.
func (t *Test) Overlaps(b Bounds, i int) (overlaps, valid bool) {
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
		return t.isOpaque() || !t.keys.texts.isEmpty(), true
	}
	var lowKey, highKey [maxDecimalWidth]byte
	low, high := d.textKey(lowKey[:], b.Min.Slot(i)), d.textKey(highKey[:], b.Max.Slot(i))
	if low > high {
		return true, false
	}
	if b.MaxIsPrefix && t.keys.texts.meets(withPrefix(strings.Clone(high))) {
		return true, true
	}
	return t.isOpaque() || t.keys.texts.overlaps(low, high), true
}
