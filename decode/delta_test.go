package decode

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

func TestDeltaRoundTrip(t *testing.T) {
	t.Run("int32", testDeltaRoundTrip[int32])
	t.Run("int64", testDeltaRoundTrip[int64])
}

func testDeltaRoundTrip[T int32 | int64](t *testing.T) {
	in, out := kerneltest.NewGuard(t, 1<<16), kerneltest.NewGuard(t, 1<<16)
	kerneltest.Each(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 2))
		var d Delta[T]
		for bitWidth := range 8*mem.SizeOf[T]() + 1 {
			for _, w := range deltaWriters {
				for _, n := range []int{rng.IntN(3), rng.IntN(70), w.blockSize + 1, w.blockSize + rng.IntN(500)} {
					want := deltaWalk[T](rng, n, bitWidth, int64(rng.Uint64())>>rng.IntN(64))
					if rng.IntN(3) == 0 { // neighbouring miniblocks of unlike widths
						want = append(want, deltaWalk[T](rng, 100, rng.IntN(65), 0)...)
					}
					eachGuardedPage(in, rng, encodeDelta(w, want), func(src []byte) {
						if err := d.Reset(src); err != nil {
							t.Fatal(err)
						}
						readAndSkip(t, rng, len(want), func(from, to int) {
							got := kerneltest.AtEnd(out, make([]T, to-from))
							if err := d.Read(got); err != nil || !slices.Equal(got, want[from:to]) || d.Len() != len(want)-to {
								t.Fatalf("width %d, %+v, values %d to %d: error %v, Len %d\n got %v\nwant %v", bitWidth, w, from, to, err, d.Len(), got, want[from:to])
							}
						}, d.Skip)
					})
				}
			}
		}
	})
}

func readDeltaPage[T int32 | int64](dst []T, src []byte) error {
	var d Delta[T]
	if err := d.Reset(src); err != nil {
		return err
	}
	return d.Read(dst)
}

func TestDeltaKnownBytes(t *testing.T) {
	for name, c := range map[string]struct {
		src  []byte
		want []int32
	}{
		"empty":                  {nil, nil},
		"documented":             {[]byte{0x80, 1, 4, 4, 0x0e, 3, 2, 0, 0, 0, 0x2c}, []int32{7, 5, 6, 6}},
		"specification":          {[]byte{8, 1, 8, 14, 3, 2, 0xc0, 0x3f}, []int32{7, 5, 3, 1, 2, 3, 4, 5}},
		"one value, no geometry": {deltaHeader(0, 0, 1, -3), []int32{-3}},
		"unsigned first value":   {deltaHeader(128, 4, 1, math.MaxUint32), []int32{-1}},
		"huge block":             {append(deltaHeader(1<<30, 1, math.MaxInt32, 1), 4, 0), []int32{1, 3, 5, 7, 9, 11, 13, 15, 17, 19}},
	} {
		t.Run(name, func(t *testing.T) {
			kerneltest.Each(t, func(t *testing.T) {
				got := make([]int32, len(c.want))
				if err := readDeltaPage(got, withPageSlack(c.src)); err != nil || !slices.Equal(got, c.want) {
					t.Fatalf("got %v, %v; want %v", got, err, c.want)
				}
			})
		})
	}
}

func TestDeltaCorrupt(t *testing.T) {
	header, filler := deltaHeader(128, 4, 100, 0), make([]byte, 2000)
	for name, c := range map[string]struct {
		src   []byte
		cause string
	}{
		"empty":              {nil, "ends early"},
		"too few values":     {slices.Concat(deltaHeader(128, 4, 99, 0), filler), "99 values left, 100 wanted"},
		"huge count":         {deltaHeader(128, 4, 1<<31, 0), "more than a page"},
		"no block size":      {deltaHeader(0, 4, 100, 0), "blocks of 0 values"},
		"huge block size":    {deltaHeader(1<<40, 4, 100, 0), "blocks of"},
		"no miniblocks":      {deltaHeader(128, 0, 100, 0), "in 0 miniblocks"},
		"huge miniblocks":    {deltaHeader(128, 1<<61, 100, 0), "miniblocks"},
		"uneven miniblocks":  {deltaHeader(128, 32, 100, 0), "in 32 miniblocks"},
		"widths not present": {slices.Concat(deltaHeader(1<<30, 1<<27, 100, 0), filler), "ends early"},
		"width of 65":        {slices.Concat(header, []byte{0, 1, 65, 1, 1}, filler), "bit width 65"},
		"endless varint":     {slices.Concat(header, slices.Repeat([]byte{0x80}, 11), filler), "over 64 bits"},
		"varint of 65 bits":  {slices.Concat(header, slices.Repeat([]byte{0x80}, 9), []byte{2}, filler), "over 64 bits"},
	} {
		t.Run(name, func(t *testing.T) {
			kerneltest.Each(t, func(t *testing.T) {
				wantCorruptValues(t, readDeltaPage(make([]int32, 100), withPageSlack(c.src)), c.cause)
				wantCorruptValues(t, readDeltaPage(make([]int64, 100), withPageSlack(c.src)), c.cause)
			})
		})
	}
}

// The missing bytes stay in the spare capacity, where they must not count.
func TestDeltaCutShort(t *testing.T) {
	kerneltest.Each(t, func(t *testing.T) {
		for _, bitWidth := range []int{0, 5, 40} {
			values := deltaWalk[int64](rand.New(rand.NewPCG(3, 4)), 257, bitWidth, -1000)
			src := withPageSlack(encodeDelta(arrowDelta32, values))
			for size := range src {
				wantCorruptValues(t, readDeltaPage(values, src[:size]), "ends early")
			}
		}
	})
}

func TestDeltaDamagedMatchesPortable(t *testing.T) {
	t.Run("int32", testDeltaDamaged[int32])
	t.Run("int64", testDeltaDamaged[int64])
}

func testDeltaDamaged[T int32 | int64](t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	in, out := kerneltest.NewGuard(t, 1<<16), kerneltest.NewGuard(t, 1<<16)
	for range 2000 {
		want := deltaWalk[T](rng, 1+rng.IntN(300), rng.IntN(1+rng.IntN(65)), -5)
		damaged := encodeDelta(deltaWriters[rng.IntN(len(deltaWriters))], want)
		damaged[rng.IntN(1+rng.IntN(len(damaged)))] = byte(rng.Uint32() >> (24 + rng.IntN(4)))
		var wantErr error
		kerneltest.Portable(func() { wantErr = readDeltaPage(want, damaged) })
		eachGuardedPage(in, rng, damaged, func(src []byte) {
			got := kerneltest.AtEnd(out, make([]T, len(want)))
			if err := readDeltaPage(got, src); fmt.Sprint(err) != fmt.Sprint(wantErr) || err == nil && !slices.Equal(got, want) {
				t.Fatalf("% x:\n got %v, %v\nwant %v, %v", src, got, err, want, wantErr)
			}
		})
	}
}

func BenchmarkDelta(b *testing.B) {
	b.Run("type=int32", func(b *testing.B) { benchmarkDelta[int32](b, arrowDelta32, 6, 18, 30) })
	b.Run("type=int64", func(b *testing.B) { benchmarkDelta[int64](b, arrowDelta64, 6, 13, 20, 40) })
}

// benchmarkDelta reads a page as pyarrow writes it, in batches that end inside groups.
func benchmarkDelta[T int32 | int64](b *testing.B, w deltaWriter, bitWidths ...int) {
	const batch, n = 4000, 20000
	dst := make([]T, batch)
	benchValuesCopy(b, batch, len(mem.Bytes(dst)))
	for _, bitWidth := range bitWidths {
		src := withPageSlack(encodeDelta(w, deltaWalk[T](rand.New(rand.NewPCG(7, 8)), n, bitWidth, -1000)))
		b.Run(fmt.Sprintf("width=%d", bitWidth), func(b *testing.B) {
			kerneltest.Each(b, func(b *testing.B) {
				var d Delta[T]
				benchValues(b, n, n*mem.SizeOf[T](), func() error {
					err := d.Reset(src)
					for err == nil && d.Len() > 0 {
						err = d.Read(dst)
					}
					return err
				})
			})
		})
	}
}
