package aggregate

import (
	"math"
	"testing"
)

func TestDistinctWithinTwoPercent(t *testing.T) {
	for _, step := range []uint64{1, 1000, 1 << 32} {
		var halves [2]distinctCounter
		var n uint64
		for limit := uint64(500); limit < 2e6; limit *= 2 {
			for ; n < limit; n++ {
				halves[n%2].add(n*step, n/2*step)
			}
			var whole distinctCounter
			for i := range halves {
				if err := whole.merge(&halves[i]); err != nil {
					t.Fatal(err)
				}
			}
			got, isExact := whole.count()
			if isExact != (n <= maxExactDistinct) || isExact && got != int64(n) || math.Abs(float64(got)/float64(n)-1) > 0.02 {
				t.Errorf("%d multiples of %d: got %d, exact: %t", n, step, got, isExact)
			}
		}
	}
}
