package decode

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

const (
	maxFuzzedBytes = 1 << 13
	maxFuzzedSteps = 8
	maxStepValues  = 127 * 127 / 16
)

// A cursor gives every decoder one shape. Its read returns values as bytes, such
// that two reads make what one longer read would.
type cursor struct {
	read func(n int) ([]byte, error)
	skip func(n int) error
}

// An opener starts a new decoder on src. The cursor reads into the end of out.
type opener func(src []byte, width int, out kerneltest.Guard) (cursor, error)

// stepOf reads a byte as an order to skip or to read some values.
func stepOf(b byte) (n int, isSkip bool) {
	size := int(b >> 1)
	return max(size, size*size/16), b&1 == 1
}

// follow returns what each step read, up to the first error.
func (c cursor) follow(steps []byte) (pieces [][]byte, err error) {
	for _, step := range steps {
		var piece []byte
		if n, isSkip := stepOf(step); isSkip {
			err = c.skip(n)
		} else {
			piece, err = c.read(n)
		}
		if err != nil {
			break
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
	return pieces, err
}

// fuzzDecoders checks, for any bytes and any series of reads and skips, that the
// kernels agree with their fallbacks and stay within their buffers, and that neither
// skipping nor the size of reads changes a value.
func fuzzDecoders(f *testing.F, openers []opener) {
	in, out := kerneltest.NewGuard(f, maxFuzzedBytes+256), kerneltest.NewGuard(f, 64*maxFuzzedSteps*maxStepValues)
	f.Fuzz(func(t *testing.T, which, width, spare uint8, src, steps []byte) {
		src, steps = src[:min(len(src), maxFuzzedBytes)], steps[:min(len(steps), maxFuzzedSteps)]
		open := func(src []byte) (cursor, error) { return openers[int(which)%len(openers)](src, int(width%34), out) }
		follow := func(src, steps []byte) ([][]byte, error) {
			c, err := open(src)
			if err != nil {
				return nil, err
			}
			return c.follow(steps)
		}

		var want [][]byte
		var wantErr error
		kerneltest.Portable(func() { want, wantErr = follow(slices.Clip(src), steps) })
		if wantErr != nil && !errors.Is(wantErr, ErrCorrupt) && !errors.Is(wantErr, ErrUnsupported) {
			t.Fatalf("the error %q is of no known kind", wantErr)
		}
		padded := slices.Concat(src, bytes.Repeat([]byte{spare}, int(spare)))
		for _, place := range []func(kerneltest.Guard, []byte) []byte{kerneltest.AtStart[byte], kerneltest.AtEnd[byte]} {
			got, err := follow(place(in, padded)[:len(src)], steps)
			if (err == nil) != (wantErr == nil) || !slices.EqualFunc(got, want, bytes.Equal) {
				t.Fatalf("the kernels give %x, %v\ntheir twins %x, %v", got, err, want, wantErr)
			}
		}

		reads, total := slices.Clone(steps[:len(want)]), 0
		for i := range reads {
			reads[i] &^= 1
			n, _ := stepOf(reads[i])
			total += n
		}
		all, err := follow(src, reads) // which can fail on a value that was skipped
		for i := range all {
			if steps[i] == reads[i] && !bytes.Equal(all[i], want[i]) {
				t.Fatalf("step %d gives %x after skips, and %x after reads", i, want[i], all[i])
			}
		}
		if err == nil {
			c, _ := open(withPageSlack(src))
			if whole, err := c.read(total); err != nil || !bytes.Equal(whole, slices.Concat(all...)) {
				t.Fatalf("one read gives %x, %v\nseveral %x", whole, err, all)
			}
		}
	})
}

func addFuzzSeed(f *testing.F, rng *rand.Rand, which, width int, src []byte) {
	steps := junkBytes(rng, maxFuzzedSteps)
	for i := range steps {
		steps[i] >>= 2 - i/3 // short steps come first, so that a short stream lasts for several
	}
	f.Add(uint8(which), uint8(width), uint8(rng.IntN(2*pageSlack)), src, steps)
}

func readsInto[T any](out kerneltest.Guard, read func(dst []T) error) func(n int) ([]byte, error) {
	return func(n int) ([]byte, error) {
		dst := kerneltest.AtEnd(out, make([]T, n))
		return mem.Bytes(dst), read(dst)
	}
}

// readsBits returns a byte for each bit.
func readsBits(out kerneltest.Guard, at int, read func(dst []uint64, at, n int) (int, error)) func(n int) ([]byte, error) {
	return func(n int) ([]byte, error) {
		words := kerneltest.AtEnd(out, slices.Repeat([]uint64{1<<64 - 1}, (at+n+63)/64))
		ones, err := read(words, at, n)
		values := make([]byte, n)
		for i := range values {
			values[i] = byte(words[(at+i)/64] >> ((at + i) % 64) & 1)
		}
		set := 0
		for _, word := range words {
			set += bits.OnesCount64(word)
		}
		if err == nil && (set != at+ones || bytes.Count(values, []byte{1}) != ones) {
			err = fmt.Errorf("a count of %d for the %d bits from %d on in %x", ones, n, at, words)
		}
		return values, err
	}
}

// openDictionary leaves out the highest index, so that one can be out of range.
func openDictionary[T uint16 | uint32 | uint64]() opener {
	entries := make([]T, 1<<10)
	for i := range entries {
		entries[i] = ^T(i) * 0x101
	}
	return func(src []byte, width int, out kerneltest.Guard) (cursor, error) {
		d, dict := new(RLE), entries[:max(1, 1<<min(width, 10)-1)]
		return cursor{readsInto(out, func(dst []T) error { return ReadDictionary(dst, dict, d) }), d.Skip}, d.Reset(src, width)
	}
}

func FuzzPackedBits(f *testing.F) {
	openers := []opener{
		func(src []byte, at int, out kerneltest.Guard) (cursor, error) {
			d := new(RLE)
			return cursor{readsBits(out, at, d.ReadBits), d.Skip}, d.Reset(src, 1)
		},
		func(src []byte, width int, out kerneltest.Guard) (cursor, error) {
			d := new(RLE)
			return cursor{readsInto(out, d.Read), d.Skip}, d.Reset(src, width)
		},
		func(src []byte, width int, out kerneltest.Guard) (cursor, error) {
			d := new(RLE)
			return cursor{readsInto(out, d.ReadLevels), d.Skip}, d.Reset(src, width%17)
		},
		openDictionary[uint16](), openDictionary[uint32](), openDictionary[uint64](),
		func(src []byte, at int, out kerneltest.Guard) (cursor, error) {
			d := new(PlainBools)
			d.Reset(src)
			return cursor{readsBits(out, at, d.ReadBits), d.Skip}, nil
		},
		func(src []byte, width int, out kerneltest.Guard) (cursor, error) {
			d := new(BitPacked)
			skip := func(n int) error { return d.ReadLevels(make([]uint16, n)) }
			return cursor{readsInto(out, d.ReadLevels), skip}, d.Reset(src, width)
		},
		func(src []byte, width int, out kerneltest.Guard) (cursor, error) {
			done := 0
			unpack := readsInto(out, func(dst []uint32) error { return Unpack(dst, src, width) })
			read := func(n int) ([]byte, error) {
				values, err := unpack(done + n)
				done += n
				return values[len(values)-4*n:], err
			}
			return cursor{read, func(n int) error { done += n; return nil }}, Unpack(nil, src, width)
		},
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for which := range openers {
		for _, width := range []int{1, 2, 5, 9, 16, 21, 32} {
			stored := width
			if which == 0 {
				stored = 1
			}
			src := randomRunStream(rng, stored, max(1, 1<<min(stored, 10)-uint64(which/3))).src
			addFuzzSeed(f, rng, which, width, src[:min(len(src), 600)])
		}
	}
	fuzzDecoders(f, openers)
}

func openDelta[T int32 | int64](src []byte, _ int, out kerneltest.Guard) (cursor, error) {
	d := new(Delta[T])
	return cursor{readsInto(out, d.Read), d.Skip}, d.Reset(src)
}

func openSplit(src []byte, width int, out kerneltest.Guard) (cursor, error) {
	d := new(ByteStreamSplit)
	read := readsInto(out, d.Read)
	return cursor{func(n int) ([]byte, error) { return read(n * width) }, d.Skip}, d.Reset(src, width)
}

func openPlain(src []byte, width int, _ kerneltest.Guard) (cursor, error) {
	d := new(Plain)
	d.Reset(src, width)
	return cursor{d.Next, d.Skip}, nil
}

func FuzzFixedWidth(f *testing.F) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, w := range deltaWriters {
		for _, bitWidth := range []int{1, 7, 20, 31} {
			addFuzzSeed(f, rng, 0, 0, encodeDelta(w, deltaWalk[int32](rng, 200, bitWidth, -3)))
			addFuzzSeed(f, rng, 1, 0, encodeDelta(w, deltaWalk[int64](rng, 150, 2*bitWidth, -3)))
		}
	}
	for _, width := range []int{2, 4, 5, 8, 16} {
		addFuzzSeed(f, rng, 2, width, junkBytes(rng, 100*width))
	}
	addFuzzSeed(f, rng, 3, 4, junkBytes(rng, 400))
	fuzzDecoders(f, []opener{openDelta[int32], openDelta[int64], openSplit, openPlain})
}

func openALP[T float32 | float64](src []byte, _ int, out kerneltest.Guard) (cursor, error) {
	d := new(ALP[T])
	return cursor{readsInto(out, d.Read), d.Skip}, d.Reset(src)
}

func FuzzALP(f *testing.F) {
	rng := rand.New(rand.NewPCG(4, 4))
	for i, bitWidth := range []int{0, 1, 7, 20, 25, 26, 32} {
		narrow, _ := randomALP[float32](rng, 150, 3+i, bitWidth)
		wide, _ := randomALP[float64](rng, 100, 3+i, 2*bitWidth)
		addFuzzSeed(f, rng, 0, 0, narrow)
		addFuzzSeed(f, rng, 1, 0, wide)
	}
	fuzzDecoders(f, []opener{openALP[float32], openALP[float64]})
}

func FuzzByteArrays(f *testing.F) {
	rng := rand.New(rand.NewPCG(3, 3))
	var openers []opener
	for which, c := range byteArrayCodecs() {
		for i, w := range deltaWriters {
			addFuzzSeed(f, rng, which, 6*i, c.encode(w, prefixedValues(rng, 150/(i+1), 2<<i)))
		}
		openers = append(openers, func(src []byte, room int, out kerneltest.Guard) (cursor, error) {
			c := byteArrayCodecs()[which]
			read := func(n int) ([]byte, error) {
				spans := make([]Span, n)
				buf, err := c.read(spans, kerneltest.AtEnd(out, make([]byte, room*room))[:0])
				if err != nil {
					return nil, err
				}
				values := make([][]byte, n)
				for i, span := range spans {
					values[i] = buf[span.Offset : span.Offset+span.Length : len(buf)]
				}
				return encodePlainBytes(values), nil
			}
			return cursor{read, c.skip}, c.reset(src)
		})
	}
	fuzzDecoders(f, openers)
}
