package decode

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

// A byteArrayCodec gives the three encodings of byte arrays one shape.
type byteArrayCodec struct {
	name   string
	encode func(deltaWriter, [][]byte) []byte
	reset  func(src []byte) error
	read   func(dst []Span, buf []byte) (indexed []byte, err error)
	skip   func(n int) error
}

func byteArrayCodecs() []byteArrayCodec {
	var (
		page    []byte
		plain   PlainBytes
		lengths DeltaLengthBytes
		delta   DeltaBytes
	)
	return []byteArrayCodec{
		{
			"plain", func(_ deltaWriter, values [][]byte) []byte { return encodePlainBytes(values) },
			func(src []byte) error { page = src; plain.Reset(src); return nil },
			func(dst []Span, _ []byte) ([]byte, error) { return page, plain.Read(dst) }, plain.Skip,
		},
		{
			"delta_length", encodeDeltaLengths,
			func(src []byte) error { page = src; return lengths.Reset(src) },
			func(dst []Span, _ []byte) ([]byte, error) { return page, lengths.Read(dst) }, lengths.Skip,
		},
		{"delta", encodeDeltaBytes, delta.Reset, delta.Read, delta.Skip},
	}
}

func (c byteArrayCodec) readPage(dst []Span, buf, src []byte) ([]byte, error) {
	if err := c.reset(src); err != nil {
		return nil, err
	}
	return c.read(dst, buf)
}

// prefixedValues returns n values of at most maxLength bytes that share prefixes of any length.
func prefixedValues(rng *rand.Rand, n, maxLength int) [][]byte {
	values := make([][]byte, n)
	var value []byte
	for i := range values {
		prefix := min(len(value), rng.IntN(maxLength+1))
		value = slices.Concat(value[:prefix], junkBytes(rng, rng.IntN(maxLength-prefix+1)))
		values[i] = value
	}
	return values
}

func TestByteArraysRoundTrip(t *testing.T) {
	in, out := kerneltest.NewGuard(t, 1<<19), kerneltest.NewGuard(t, 1<<19)
	for _, c := range byteArrayCodecs() {
		t.Run(c.name, func(t *testing.T) {
			kerneltest.Each(t, func(t *testing.T) {
				rng := rand.New(rand.NewPCG(9, 10))
				for _, maxLength := range []int{0, 1, 9, 33, 64, 65, 97, 130, 300} {
					for _, n := range []int{0, 1, 2, 33, 129, 700} {
						want := prefixedValues(rng, n, maxLength)
						w := deltaWriters[rng.IntN(len(deltaWriters))]
						w.unpadded = false // only the padding tells where lengths end
						eachGuardedPage(in, rng, c.encode(w, want), func(src []byte) {
							if err := c.reset(src); err != nil {
								t.Fatal(err)
							}
							readAndSkip(t, rng, n, func(from, to int) { checkByteArrays(t, rng, out, c, want[from:to]) }, c.skip)
						})
					}
				}
			})
		})
	}
}

// checkByteArrays reads want by way of a buffer that is already in use, and
// whose capacity ends at a guard page somewhere near the values' end.
func checkByteArrays(t *testing.T, rng *rand.Rand, g kerneltest.Guard, c byteArrayCodec, want [][]byte) {
	t.Helper()
	head, joined := junkBytes(rng, rng.IntN(5)), slices.Concat(want...)
	spare := max(0, len(joined)+rng.IntN(140)-10)
	buf := kerneltest.AtEnd(g, slices.Concat(head, make([]byte, spare)))[:len(head)]
	spans := make([]Span, len(want))
	indexed, err := c.read(spans, buf)
	if err != nil {
		t.Fatal(err)
	}
	for i, span := range spans {
		if got := indexed[span.Offset:][:span.Length]; !bytes.Equal(got, want[i]) {
			t.Fatalf("value %d of %d is %x, want %x", i, len(want), got, want[i])
		}
	}
	if c.name == "delta" {
		if !bytes.Equal(indexed, slices.Concat(head, joined)) {
			t.Fatalf("buffer is %x, want %x and then %x", indexed, head, joined)
		}
		clear(indexed) // the decoder may not rely on it
	}
}

func TestByteArraysEmptyCutShortOrPadded(t *testing.T) {
	values := append(prefixedValues(rand.New(rand.NewPCG(11, 12)), 140, 12), []byte("last"))
	spans := make([]Span, len(values))
	for _, c := range byteArrayCodecs() {
		t.Run(c.name, func(t *testing.T) {
			if _, err := c.readPage(nil, nil, nil); err != nil {
				t.Fatalf("no values of no bytes: %v", err)
			}
			src := withPageSlack(c.encode(arrowDelta32, values))
			for size := range src {
				_, err := c.readPage(spans, nil, src[:size])
				wantCorruptValues(t, err, "ends early")
				if c.reset(src[:size]) == nil {
					wantCorruptValues(t, c.skip(len(values)), "ends early")
				}
			}
			indexed, err := c.readPage(spans, nil, src[:len(src)+8])
			if last := spans[len(spans)-1]; err != nil || string(indexed[last.Offset:][:last.Length]) != "last" {
				t.Fatalf("with spare bytes: last value at %v, error %v", last, err)
			}
		})
	}
}

func TestByteArraysBadLengths(t *testing.T) {
	lengths := func(values ...int32) []byte { return encodeDelta(arrowDelta32, values) }
	codecs := byteArrayCodecs()
	plain, deltaLength, delta := codecs[0], codecs[1], codecs[2]
	for name, c := range map[string]struct {
		codec byteArrayCodec
		src   []byte
		cause string
	}{
		"negative plain length": {plain, []byte{0xfc, 0xff, 0xff, 0xff}, "ends early"},
		"lengths that cancel":   {deltaLength, lengths(5, -5, 1), "ends early"},
		"lengths that wrap":     {deltaLength, lengths(math.MaxInt32, math.MaxInt32, 3), "ends early"},
		"count without blocks":  {deltaLength, deltaHeader(8, 1, math.MaxInt32, 0), "ends early"},
		"first has a prefix":    {delta, slices.Concat(lengths(1, 0, 0), lengths(1, 1, 1)), "prefix of 1 bytes follows a value of 0"},
		"prefix too long":       {delta, slices.Concat(lengths(0, 2, 4), lengths(2, 1, 1)), "prefix of 4 bytes follows a value of 3"},
		"negative prefix":       {delta, slices.Concat(lengths(0, -1, 0), lengths(2, 2, 1)), "prefix of -1"},
		"negative suffix":       {delta, slices.Concat(lengths(0, 2, 0), lengths(2, -1, 1)), "ends early"},
		"too few suffixes":      {delta, slices.Concat(lengths(0, 0, 0), lengths(1, 1)), "ends early"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := c.codec.readPage(make([]Span, 3), nil, append(c.src, make([]byte, 10)...))
			wantCorruptValues(t, err, c.cause)
		})
	}
}

func TestByteArraysDamagedMatchPortable(t *testing.T) {
	rng := rand.New(rand.NewPCG(23, 24))
	in := kerneltest.NewGuard(t, 1<<16)
	for _, c := range byteArrayCodecs() {
		for range 500 {
			values := prefixedValues(rng, 1+rng.IntN(150), rng.IntN(100))
			damaged := c.encode(arrowDelta32, values)
			damaged[rng.IntN(1+rng.IntN(len(damaged)))] ^= 1 << rng.IntN(8)
			outcome := func(src []byte) string {
				spans := make([]Span, len(values))
				indexed, err := c.readPage(spans, nil, src)
				if err != nil {
					return err.Error()
				}
				var got [][]byte
				for _, span := range spans {
					got = append(got, indexed[span.Offset:span.Offset+span.Length:len(indexed)])
				}
				return string(encodePlainBytes(got))
			}
			var want string
			kerneltest.Portable(func() { want = outcome(damaged) })
			eachGuardedPage(in, rng, damaged, func(src []byte) {
				if got := outcome(src); got != want {
					t.Fatalf("%s, % x:\n got %q\nwant %q", c.name, src, got, want)
				}
			})
		}
	}
}

func TestDeltaBytesLimit(t *testing.T) {
	const n, length = 4096, 1 << 20 // a megabyte that stands for 4 GiB
	prefixes, suffixes := slices.Repeat([]int32{length}, n), make([]int32, n)
	prefixes[0], suffixes[0] = 0, length
	src := slices.Concat(encodeDelta(arrowDelta32, prefixes), encodeDelta(arrowDelta32, suffixes), make([]byte, length))
	var d DeltaBytes
	if err := d.Reset(src); err != nil {
		t.Fatal(err)
	}
	if buf, err := d.Read(make([]Span, n), nil); !errors.Is(err, ErrLimit) || cap(buf) != 0 {
		t.Fatalf("got a buffer of %d bytes and error %v, want none and a limit", cap(buf), err)
	}
	if err := errors.Join(d.Reset(src), d.Skip(n-1)); err != nil {
		t.Fatal(err)
	}
	if buf, err := d.Read(make([]Span, 1), nil); err != nil || len(buf) != length {
		t.Fatalf("after a skip: got %d bytes and error %v, want %d bytes", len(buf), err, length)
	}
}

func TestByteArraysAllocateNothingOnceWarm(t *testing.T) {
	values := prefixedValues(rand.New(rand.NewPCG(13, 14)), 1000, 100)
	spans, buf := make([]Span, 500), make([]byte, 0, 1<<16)
	for _, c := range byteArrayCodecs() {
		src := withPageSlack(c.encode(arrowDelta32, values))
		allocs := testing.AllocsPerRun(5, func() {
			_, err := c.readPage(spans, buf, src)
			if err = errors.Join(err, c.skip(500)); err != nil {
				t.Fatal(err)
			}
		})
		if allocs != 0 {
			t.Errorf("%s: %v allocations for a page", c.name, allocs)
		}
	}
}

// BenchmarkByteArrays reads sorted keys, which differ in their last ten bytes or so.
func BenchmarkByteArrays(b *testing.B) {
	const n = 4096
	for _, length := range []int{16, 40, 120} {
		b.Run(fmt.Sprintf("length=%d", length), func(b *testing.B) {
			rng, key := rand.New(rand.NewPCG(15, 16)), 0
			values := make([][]byte, n)
			for i := range values {
				key += 1 + rng.IntN(5000)
				values[i] = fmt.Appendf(nil, "%0*d.bin", length-4, key)
			}
			benchValuesCopy(b, n, n*length)
			spans, buf := make([]Span, n), make([]byte, 0, n*length+pageSlack)
			for _, c := range byteArrayCodecs() {
				src := withPageSlack(c.encode(arrowDelta32, values))
				b.Run("encoding="+c.name, func(b *testing.B) {
					kerneltest.Each(b, func(b *testing.B) {
						benchValues(b, n, n*length, func() error {
							_, err := c.readPage(spans, buf, src)
							return err
						})
					})
				})
			}
		})
	}
}
