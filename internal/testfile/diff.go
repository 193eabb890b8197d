package testfile

import (
	"fmt"
	"math"

	"github.com/google/go-cmp/cmp"
)

var sameBits = cmp.Options{
	cmp.Comparer(func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }),
	cmp.Comparer(func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }),
}

// Diff describes the first difference between two lists of rows, or returns "".
// Floats are compared by their bits, so NaN equals itself and -0.0 is not 0.0.
func Diff(want, got [][]any) string {
	for i := range min(len(want), len(got)) {
		if diff := cmp.Diff(want[i], got[i], sameBits); diff != "" {
			return fmt.Sprintf("row %d (-want +got):\n%s", i, diff)
		}
	}
	if len(want) != len(got) {
		return fmt.Sprintf("got %d rows, want %d", len(got), len(want))
	}
	return ""
}
