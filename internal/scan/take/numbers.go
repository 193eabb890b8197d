// Package take selects rows by their numbers, for one file and for datasets alike.
package take

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// Check fails for the first number that is not that of one of numRows rows.
func Check(numbers []int64, numRows int64) error {
	for _, n := range numbers {
		if n < 0 {
			return fmt.Errorf("the row number %d is negative", n)
		}
		if n >= numRows {
			return fmt.Errorf("row %d is past the end: there are %d rows, counted from 0", n, numRows)
		}
	}
	return nil
}

// Sample returns n distinct numbers below numRows in ascending order, or all of them if there are no more.
// Each such set is equally likely. Users rely on a seed to give the same set in every release.
func Sample(n, numRows int64, seed uint64) []int64 {
	// Floyd's algorithm takes one draw for each number, however many rows there are.
	rng, drawn := rand.New(rand.NewPCG(seed, 0)), map[int64]bool{}
	for last := numRows - min(n, numRows); last < numRows; last++ {
		number := rng.Int64N(last + 1)
		if drawn[number] {
			number = last
		}
		drawn[number] = true
	}
	return slices.Sorted(maps.Keys(drawn))
}

// Ranges merges ascending, distinct numbers into ranges. The result is never nil.
func Ranges[R ~struct{ Start, End int64 }](numbers []int64) []R {
	ranges := []R{}
	for len(numbers) > 0 {
		n := 1
		for n < len(numbers) && numbers[n] == numbers[n-1]+1 {
			n++
		}
		ranges, numbers = append(ranges, R{numbers[0], numbers[n-1] + 1}), numbers[n:]
	}
	return ranges
}
