package decode

import (
	"slices"
	"testing"
)

func TestUnpack(t *testing.T) {
	eachRunRig(t, func(r runRig) {
		for width := range 33 {
			for n := 0; n < 1100; n += 1 + n/40 {
				want := drawIndices(n, drawBelow(r.rng, 1<<width))
				src := packLowBitFirst(want, width)
				got := againstAGuard(r, r.dst, slices.Repeat([]uint32{7}, n))
				r.must(Unpack(got, r.source(src), width))
				if !slices.Equal(got, want) {
					r.Fatalf("width %d: got %v, want %v", width, got, want)
				}
				if len(src) > 0 {
					wantCorruptRuns(r.T, Unpack(got, src[:len(src)-1], width), "ends early")
				}
			}
		}
	})
	wantCorruptRuns(t, Unpack(nil, nil, 33), "bit width 33")
}

func TestPlainBools(t *testing.T) {
	eachRunRig(t, func(r runRig) {
		for range 200 {
			values := drawIndices(8*r.rng.IntN(300), drawBelow(r.rng, 2))
			var d PlainBools
			d.Reset(r.source(packLowBitFirst(values, 1)))
			r.inPieces(values, d.Skip, func(want []uint32) { r.checkBits(want, d.ReadBits) })
			_, err := d.ReadBits(make([]uint64, 1), 0, 1)
			wantCorruptRuns(r.T, err, "ends early")
		}
	})
}

func TestBitPacked(t *testing.T) {
	var d BitPacked
	eachRunRig(t, func(r runRig) {
		for width := range 17 {
			values := drawIndices(800, drawBelow(r.rng, 1<<width))
			src := make([]byte, len(values)*width/8)
			for bit := range 8 * len(src) {
				src[bit/8] |= byte(values[bit/width]>>(width-1-bit%width)&1) << (7 - bit%8)
			}
			r.must(d.Reset(r.source(src), width))
			discard := func(n int) error { return d.ReadLevels(make([]uint16, n)) }
			r.inPieces(values, discard, func(want []uint32) {
				got := make([]uint16, len(want))
				r.must(d.ReadLevels(got))
				if !slices.EqualFunc(got, want, func(a uint16, b uint32) bool { return uint32(a) == b }) {
					r.Fatalf("width %d: got %v, want %v", width, got, want)
				}
			})
			if width > 0 {
				wantCorruptRuns(r.T, discard(1), "ends early")
			}
		}
	})
	wantCorruptRuns(t, d.Reset(nil, 17), "bit width 17")
}
