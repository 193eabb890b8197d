package decode

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

func encodeByteStreamSplit(plain []byte, width int) []byte {
	out := make([]byte, len(plain))
	for i, b := range plain {
		out[i%width*(len(plain)/width)+i/width] = b
	}
	return out
}

func TestByteStreamSplitRoundTrip(t *testing.T) {
	in, out := kerneltest.NewGuard(t, 1<<16), kerneltest.NewGuard(t, 1<<16)
	kerneltest.Each(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(19, 20))
		var d ByteStreamSplit
		for _, width := range []int{1, 2, 3, 4, 5, 8, 11, 16} {
			for n := 0; n < 2000; n += 1 + n/70*n {
				want := junkBytes(rng, n*width)
				read := func(from, to int) {
					got := kerneltest.AtEnd(out, make([]byte, (to-from)*width))
					if err := d.Read(got); err != nil || !bytes.Equal(got, want[from*width:to*width]) {
						t.Fatalf("width %d, values %d to %d of %d: got %x, %v", width, from, to, n, got, err)
					}
				}
				eachGuardedPage(in, rng, encodeByteStreamSplit(want, width), func(src []byte) {
					if err := d.Reset(src, width); err != nil {
						t.Fatal(err)
					}
					fresh := d
					read(0, n)
					wantCorruptValues(t, d.Read(make([]byte, width)), "ends early")
					d = fresh
					readAndSkip(t, rng, n, read, d.Skip)
				})
			}
		}
	})
}

func TestByteStreamSplitUnevenStreams(t *testing.T) {
	var d ByteStreamSplit
	for _, width := range []int{-1, 0, 4, 11} {
		wantCorruptValues(t, d.Reset(make([]byte, 10), width), "does not divide")
	}
}

func BenchmarkByteStreamSplit(b *testing.B) {
	const batch, n = 4000, 20000
	for _, width := range []int{2, 4, 8, 16} {
		b.Run(fmt.Sprintf("width=%d", width), func(b *testing.B) {
			src, dst := junkBytes(rand.New(rand.NewPCG(21, 22)), n*width), make([]byte, batch*width)
			b.Run("impl=copy", func(b *testing.B) {
				benchValues(b, n, len(src), func() error {
					for rest := src; len(rest) > 0; {
						rest = rest[copy(dst, rest):]
					}
					return nil
				})
			})
			kerneltest.Each(b, func(b *testing.B) {
				var d ByteStreamSplit
				benchValues(b, n, len(src), func() error {
					err := d.Reset(src, width)
					for i := 0; i < n && err == nil; i += batch {
						err = d.Read(dst)
					}
					return err
				})
			})
		})
	}
}
