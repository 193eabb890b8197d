package eval

import (
	"math/rand/v2"
	"testing"
)

const numKeys = 12

func randomSet(rng *rand.Rand) set[int64] {
	s := set[int64]{below: rng.IntN(2) == 0}
	for key := int64(1); key < numKeys; key++ {
		if rng.IntN(4) == 0 {
			s.cuts = append(s.cuts, key)
		}
	}
	return s
}

func TestSetsAgreeWithTheirMembers(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		a, b, start := randomSet(rng), randomSet(rng), rng.Int64N(numKeys)
		span := set[int64]{cuts: []int64{start, start + 1 + rng.Int64N(3)}[:1+rng.IntN(2)]}
		var both tally[int64]
		both.add(a)
		both.add(b)
		union, intersection, meets := both.join(true), both.join(false), false
		for key := range int64(numKeys) {
			inA, inB := a.contains(key), b.contains(key)
			if union.contains(key) != (inA || inB) || intersection.contains(key) != (inA && inB) {
				t.Fatalf("%v and %v gave the union %v and the intersection %v", a, b, union, intersection)
			}
			meets = meets || inA && span.contains(key)
		}
		if a.meets(span) != meets {
			t.Fatalf("%v meets %v: want %t", a, span, meets)
		}
	}
}
