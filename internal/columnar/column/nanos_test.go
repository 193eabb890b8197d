package column

import (
	"math"
	"testing"
)

func TestSplitAndJoinNanos(t *testing.T) {
	ticks := []int64{math.MinInt64, -1001, -1, 0, 1999, math.MaxInt64}
	micros, nanos := make([]int64, len(ticks)), make([]int16, len(ticks))
	SplitNanos(micros, nanos, ticks)
	for i, want := range ticks {
		if got, fits := JoinNanos(micros[i], nanos[i]); got != want || !fits || nanos[i] < 0 {
			t.Errorf("%d: got %d and %d, and from those %d, %t", want, micros[i], nanos[i], got, fits)
		}
	}
	for _, far := range []int64{math.MinInt64, math.MinInt64/1000 - 1, math.MaxInt64/1000 + 1, 1 << 61, math.MaxInt64} {
		if got, fits := JoinNanos(far, 0); fits {
			t.Errorf("%d microseconds fit as %d", far, got)
		}
	}
}
