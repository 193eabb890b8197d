package decode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

func powerOfTen[T float32 | float64](n int) T {
	x, _ := strconv.ParseFloat(fmt.Sprint("1e", n), 8*mem.SizeOf[T]())
	return T(x)
}

// randomALP draws a page, and works out its values by the specification's formula.
func randomALP[T float32 | float64](rng *rand.Rand, n, logSize, bitWidth int) (page []byte, values []T) {
	width, numVectors := mem.SizeOf[T](), (n+1<<logSize-1)>>logSize
	page, values = binary.LittleEndian.AppendUint32([]byte{0, 0, byte(logSize)}, uint32(n)), make([]T, n)
	var vectors []byte
	for vector := range slices.Chunk(values, 1<<logSize) {
		page = binary.LittleEndian.AppendUint32(page, uint32(4*numVectors+len(vectors)))
		exponent := rng.IntN(2*width + 3)
		factor, frame := rng.IntN(exponent+1), int64(rng.Uint64())>>rng.IntN(64)
		up, down := powerOfTen[T](factor), powerOfTen[T](-exponent)
		packed := make([]byte, (len(vector)*bitWidth+7)/8)
		for i := range vector {
			number := rng.Uint64() >> (64 - bitWidth)
			for bit := range bitWidth {
				packed[(i*bitWidth+bit)/8] |= byte(number>>bit&1) << ((i*bitWidth + bit) % 8)
			}
			unused := 64 - 8*width
			vector[i] = T((int64(number)+frame)<<unused>>unused) * up * down
		}
		var positions, exceptions []byte
		for _, at := range rng.Perm(len(vector))[:rng.IntN(len(vector)/50+2)] {
			positions, exceptions = binary.LittleEndian.AppendUint16(positions, uint16(at)), append(exceptions, junkBytes(rng, width)...)
			copy(mem.Bytes(vector[at:]), exceptions[len(exceptions)-width:])
		}
		vectors = binary.LittleEndian.AppendUint16(append(vectors, byte(exponent), byte(factor)), uint16(len(positions)/2))
		vectors = append(vectors, slices.Concat(mem.Bytes([]int64{frame})[:width], []byte{byte(bitWidth)}, packed, positions, exceptions)...)
	}
	return append(page, vectors...), values
}

func TestALPRoundTrip(t *testing.T) {
	kerneltest.Each(t, func(t *testing.T) {
		t.Run("float", testALPRoundTrip[float32])
		t.Run("double", testALPRoundTrip[float64])
	})
}

func testALPRoundTrip[T float32 | float64](t *testing.T) {
	in, out := kerneltest.NewGuard(t, 1<<16), kerneltest.NewGuard(t, 1<<16)
	rng := rand.New(rand.NewPCG(31, 32))
	var d ALP[T]
	for bitWidth := range 8*mem.SizeOf[T]() + 1 {
		for _, n := range []int{0, 1, 8, 64, rng.IntN(100), rng.IntN(2500)} {
			page, want := randomALP[T](rng, n, 3+rng.IntN(13), bitWidth)
			read := func(from, to int) {
				got := kerneltest.AtEnd(out, make([]T, to-from))
				if err := d.Read(got); err != nil || !bytes.Equal(mem.Bytes(got), mem.Bytes(want[from:to])) {
					t.Fatalf("bit width %d, values %d to %d of %d: got %v, %v, want %v", bitWidth, from, to, n, got, err, want[from:to])
				}
			}
			eachGuardedPage(in, rng, page, func(src []byte) {
				if err := d.Reset(src); err != nil {
					t.Fatal(err)
				}
				fresh := d
				read(0, n)
				wantCorruptValues(t, d.Read(make([]T, 1)), "ends early")
				d = fresh
				readAndSkip(t, rng, n, read, d.Skip)
			})
		}
	}
}

// alpExample is the worked example of the specification, as a page.
func alpExample() []byte {
	return slices.Concat(
		[]byte{0, 0, 10, 4, 0, 0, 0, 4, 0, 0, 0},
		[]byte{4, 3, 1, 0}, mem.Bytes([]int64{3335}), []byte{15},
		mem.Bytes([]uint64{11665 | 11665<<15 | 21665<<30}),
		[]byte{1, 0}, mem.Bytes([]float64{math.NaN()}))
}

func readALPPage[T float32 | float64](dst []T, src []byte) error {
	var d ALP[T]
	if err := d.Reset(src); err != nil {
		return err
	}
	return d.Read(dst)
}

func TestALPKnownBytes(t *testing.T) {
	got, want := make([]float64, 4), []float64{1500, math.NaN(), 2500, 333.5}
	if err := readALPPage(got, alpExample()); err != nil || !bytes.Equal(mem.Bytes(got), mem.Bytes(want)) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func TestALPCorrupt(t *testing.T) {
	read := func(at int, value byte) error {
		page := alpExample()
		page[at] = value
		return readALPPage(make([]float64, 4), page)
	}
	for _, c := range []struct {
		at    int
		value byte
		cause string
	}{
		{2, 2, "vectors of 2^2"}, {2, 16, "vectors of 2^16"}, {6, 0x80, "more than a page"}, {5, 1, "inside the offsets"},
		{3, 3, "3 values left"}, {7, 5, "does not follow"}, {11, 19, "exponent 19"}, {12, 5, "factor 5"},
		{13, 5, "5 exceptions"}, {13, 2, "inside vector 0"}, {23, 65, "bit width 65"}, {32, 4, "position 4"},
	} {
		wantCorruptValues(t, read(c.at, c.value), c.cause)
	}
	for at := range 2 {
		if err := read(at, 1); !errors.Is(err, ErrUnsupported) {
			t.Errorf("byte %d of the header is 1: got %v", at, err)
		}
	}

	page, values := randomALP[float32](rand.New(rand.NewPCG(33, 34)), 20, 3, 9)
	for size := range page {
		wantCorruptValues(t, readALPPage(values, page[:size]), "ends early")
	}
	page[alpHeaderSize+4]++
	wantCorruptValues(t, readALPPage(values, page), "where the next one starts")
}

func TestALPAllocatesNothing(t *testing.T) {
	page, values := randomALP[float64](rand.New(rand.NewPCG(35, 36)), 3000, 10, 17)
	kerneltest.Each(t, func(t *testing.T) {
		if n := testing.AllocsPerRun(5, func() { _ = readALPPage(values, page) }); n > 0 {
			t.Errorf("%v allocations", n)
		}
	})
}

func BenchmarkALP(b *testing.B) {
	b.Run("type=float", func(b *testing.B) { benchmarkALP[float32](b, 10, 20, 30) })
	b.Run("type=double", func(b *testing.B) { benchmarkALP[float64](b, 10, 20, 40, 60) })
}

func benchmarkALP[T float32 | float64](b *testing.B, bitWidths ...int) {
	const batch, n = 4000, 20000
	size, dst := n*mem.SizeOf[T](), make([]T, batch)
	benchValuesCopy(b, n, size)
	for _, bitWidth := range bitWidths {
		page, _ := randomALP[T](rand.New(rand.NewPCG(37, 38)), n, 10, bitWidth)
		page = withPageSlack(page)
		b.Run(fmt.Sprint("bits=", bitWidth), func(b *testing.B) {
			kerneltest.Each(b, func(b *testing.B) {
				var d ALP[T]
				benchValues(b, n, size, func() error {
					err := d.Reset(page)
					for i := 0; i < n && err == nil; i += batch {
						err = d.Read(dst)
					}
					return err
				})
			})
		})
	}
}
