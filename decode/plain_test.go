package decode

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"
)

func TestPlainLendsValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(17, 18))
	var d Plain
	for _, width := range []int{1, 4, 7, 12} {
		for _, n := range []int{0, 1, 500} {
			src := withPageSlack(junkBytes(rng, n*width+width-1)) // the spare bytes are no value
			d.Reset(src, width)
			readAndSkip(t, rng, n, func(from, to int) {
				if got, err := d.Next(to - from); err != nil || !bytes.Equal(got, src[from*width:to*width]) {
					t.Fatalf("width %d, values %d to %d: got %x, %v", width, from, to, got, err)
				}
			}, d.Skip)
		}
	}
}

func TestPlainSizeDoesNotWrap(t *testing.T) {
	var d Plain
	d.Reset(make([]byte, 64), 8)
	wantCorruptValues(t, d.Skip(math.MaxInt/4+1), "ends early")
}
