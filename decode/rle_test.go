package decode

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/parqvec/parqvec/internal/testutil/kerneltest"
)

// A runRig hands out buffers that touch guard pages.
type runRig struct {
	*testing.T
	rng            *rand.Rand
	src, dst, dict kerneltest.Guard
}

// eachRunRig runs body on the same random cases with the fallbacks and with the kernels.
func eachRunRig(t *testing.T, body func(runRig)) {
	kerneltest.Each(t, func(t *testing.T) {
		guard := func() kerneltest.Guard { return kerneltest.NewGuard(t, 4<<20) }
		body(runRig{t, rand.New(rand.NewPCG(1, 2)), guard(), guard(), guard()})
	})
}

// againstAGuard copies values to one end of g.
func againstAGuard[T any](r runRig, g kerneltest.Guard, values []T) []T {
	if r.rng.IntN(4) == 0 {
		return kerneltest.AtStart(g, values)
	}
	return kerneltest.AtEnd(g, values)
}

// source returns src with no spare capacity, too little or enough, full of ones.
func (r runRig) source(src []byte) []byte {
	spare := slices.Repeat([]byte{0xFF}, []int{0, r.rng.IntN(64), 64, 64}[r.rng.IntN(4)])
	return againstAGuard(r, r.src, slices.Concat(src, spare))[:len(src)]
}

func (r runRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// inPieces cuts values into pieces, and reads most of them and skips the others.
func (r runRig) inPieces(values []uint32, skip func(int) error, read func(want []uint32)) {
	for len(values) > 0 {
		n := min(len(values), r.rng.IntN([]int{4, 20, 100, 1000, 10000}[r.rng.IntN(5)]))
		if r.rng.IntN(5) == 0 {
			r.must(skip(n))
		} else {
			read(values[:n])
		}
		values = values[n:]
	}
}

// checkRuns reads a random stream of values below limit, which stand for entry(value).
func checkRuns[T comparable](r runRig, width int, limit uint64, entry func(uint32) T, read func(*RLE, []T) error) {
	s := randomRunStream(r.rng, width, limit)
	var d RLE
	r.must(d.Reset(r.source(s.src), width))
	r.inPieces(s.values, d.Skip, func(want []uint32) {
		got := againstAGuard(r, r.dst, make([]T, len(want)))
		r.must(read(&d, got))
		for i, value := range want {
			if got[i] != entry(value) {
				r.Fatalf("width %d: value %d of %d is %v, want %v", width, i, len(want), got[i], entry(value))
			}
		}
	})
}

// checkBits reads want into a bitmap that is all ones or all zeros, at a random place.
func (r runRig) checkBits(want []uint32, read func(dst []uint64, at, n int) (int, error)) {
	at, old := r.rng.IntN(3)*r.rng.IntN(65), -r.rng.Uint64N(2)
	words := (at + len(want) + 63) / 64
	got := againstAGuard(r, r.dst, slices.Repeat([]uint64{old}, words+r.rng.IntN(2)))
	ones, err := read(got, at, len(want))
	r.must(err)
	for i := range 64 * len(got) {
		bit := old & 1
		if i >= at && i < 64*words {
			bit = 0
			if i-at < len(want) {
				bit = uint64(want[i-at])
			}
			ones -= int(bit)
		}
		if got[i/64]>>(i%64)&1 != bit {
			r.Fatalf("%d bits at %d: bit %d is not %d", len(want), at, i, bit)
		}
	}
	if ones != 0 {
		r.Fatalf("%d bits at %d: the count of ones is off by %d", len(want), at, ones)
	}
}

func wantCorruptRuns(t *testing.T, err error, text string) {
	t.Helper()
	if !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want a corruption error with %q", err, text)
	}
}

func TestRLERead(t *testing.T) {
	eachRunRig(t, func(r runRig) {
		for i := range 33 * 30 {
			checkRuns(r, i%33, 1<<(i%33), func(v uint32) uint32 { return v }, (*RLE).Read)
		}
	})
}

func TestRLEReadLevels(t *testing.T) {
	eachRunRig(t, func(r runRig) {
		for i := range 17 * 40 {
			checkRuns(r, i%17, 1<<(i%17), func(v uint32) uint16 { return uint16(v) }, (*RLE).ReadLevels)
		}
	})
}

func TestRLEReadBits(t *testing.T) {
	eachRunRig(t, func(r runRig) {
		for range 1000 {
			s := randomRunStream(r.rng, 1, 2)
			var d RLE
			r.must(d.Reset(r.source(s.src), 1))
			r.inPieces(s.values, d.Skip, func(want []uint32) { r.checkBits(want, d.ReadBits) })
		}
	})
}

// runReaders are all the ways to take n values. Each returns what it wrote, or the value that follows.
var runReaders = map[string]func(r runRig, d *RLE, n int) (any, error){
	"Skip": func(_ runRig, d *RLE, n int) (any, error) {
		var next [1]uint32
		if err := d.Skip(n); err != nil {
			return nil, err
		}
		err := d.Read(next[:])
		return next, err
	},
	"Read": func(r runRig, d *RLE, n int) (any, error) {
		dst := kerneltest.AtEnd(r.dst, make([]uint32, n))
		return dst, d.Read(dst)
	},
	"ReadLevels": func(r runRig, d *RLE, n int) (any, error) {
		dst := kerneltest.AtEnd(r.dst, make([]uint16, n))
		return dst, d.ReadLevels(dst)
	},
	"ReadBits": func(r runRig, d *RLE, n int) (any, error) {
		dst := kerneltest.AtEnd(r.dst, make([]uint64, (n+63)/64))
		_, err := d.ReadBits(dst, 0, n)
		return dst, err
	},
	"ReadDictionary": func(r runRig, d *RLE, n int) (any, error) {
		dst := kerneltest.AtEnd(r.dst, make([]int64, n))
		return dst, ReadDictionary(dst, kerneltest.AtEnd(r.dict, []int64{10, 11, 12, 13}), d)
	},
}

func TestRLESkipRepeated(t *testing.T) {
	var d RLE
	if err := d.Reset([]byte{0x08, 0x05, 0x03, 0x88, 0xC6, 0xFA}, 3); err != nil { // 5 5 5 5, and 0 to 7 bit-packed
		t.Fatal(err)
	}
	got := []bool{d.SkipRepeated(4, 1), d.SkipRepeated(5, 5), d.SkipRepeated(5, 3), d.SkipRepeated(5, 1), d.SkipRepeated(0, 1)}
	rest := make([]uint32, 8)
	if err := d.Read(rest); err != nil || !slices.Equal(got, []bool{false, false, true, true, false}) ||
		!slices.Equal(rest, []uint32{0, 1, 2, 3, 4, 5, 6, 7}) || d.SkipRepeated(0, 1) {
		t.Errorf("skipped %v, and then read %v with the error %v", got, rest, err)
	}
}

func TestRLERefusesBadRuns(t *testing.T) {
	cases := []struct{ name, src, want string }{
		{"nothing", "", "ends early"},
		{"half a header", "\x80", "ends early"},
		{"no repeated value", "\xFE\x01", "ends early"},
		{"too few repeats", "\x7E\x01", "ends early"},
		{"too few groups", "\x7F\xAA\xAA", "ends early"},
		{"only empty runs", strings.Repeat("\x01\x00\x00", 100), "ends early"},
		{"header of 33 bits", "\x80\x80\x80\x80\x10\x01", "overflows"},
		{"header of 77 bits", strings.Repeat("\xFF", 11), "overflows"},
	}
	eachRunRig(t, func(r runRig) {
		for _, c := range cases {
			for name, read := range runReaders {
				r.Run(c.name+"/"+name, func(t *testing.T) {
					var d RLE
					r.must(d.Reset(r.source([]byte("\x20\x01\x03\x55"+c.src)), 1))
					_, err := read(r, &d, 100)
					wantCorruptRuns(t, err, c.want)
				})
			}
		}
	})
}

func TestRLEOfNilEndsEarly(t *testing.T) {
	kerneltest.Each(t, func(t *testing.T) {
		var d RLE
		if err := d.Reset(nil, 1); err != nil {
			t.Fatal(err)
		}
		_, err := d.ReadBits(make([]uint64, 1), 0, 64)
		wantCorruptRuns(t, err, "ends early")
	})
}

func TestRLERefusesBadWidths(t *testing.T) {
	var d RLE
	wantCorruptRuns(t, d.Skip(1), "ends early")
	wantCorruptRuns(t, d.Reset(nil, -1), "bit width -1")
	wantCorruptRuns(t, d.Reset(nil, 33), "bit width 33")
	if err := d.Reset([]byte{2, 0, 0, 0}, 17); err != nil {
		t.Fatal(err)
	}
	wantCorruptRuns(t, d.ReadLevels(make([]uint16, 1)), "bit width 17")
	_, err := d.ReadBits(make([]uint64, 1), 0, 1)
	wantCorruptRuns(t, err, "bit width 17")
	if err := d.Reset([]byte{0xFF, 0xFF, 0xFF, 0xFF, 0x0F}, 0); err != nil {
		t.Fatal(err)
	}
	wantCorruptRuns(t, d.Skip(1), "too long")
}

func TestRLEKernelsAgreeWithPortableOnDamagedRuns(t *testing.T) {
	eachRunRig(t, func(r runRig) {
		for range 300 {
			width := 1 + r.rng.IntN(2)*r.rng.IntN(32)
			s := randomRunStream(r.rng, width, min(4, uint64(1)<<width))
			for range 3 {
				s.src[r.rng.IntN(len(s.src))] = byte(r.rng.Uint32())
			}
			var start RLE
			r.must(start.Reset(r.source(s.src), width))
			for name, read := range runReaders {
				outcome := func() string {
					d := start
					values, err := read(r, &d, min(len(s.values), 1000))
					if err != nil {
						return err.Error()
					}
					return fmt.Sprint(values)
				}
				var want string
				kerneltest.Portable(func() { want = outcome() })
				if got := outcome(); got != want {
					r.Fatalf("%s at width %d gives %s, and its twin %s", name, width, got, want)
				}
			}
		}
	})
}

func TestRLEAllocatesNothing(t *testing.T) {
	s := encodeRunsAsWriters(drawIndices(4000, drawBelow(rand.New(rand.NewPCG(1, 2)), 2)), 1)
	kerneltest.Each(t, func(t *testing.T) {
		allocs := testing.AllocsPerRun(5, func() {
			var (
				d      RLE
				ids    [500]uint32
				levels [500]uint16
				words  [500]uint64
				wide   [500][2]uint64
			)
			reset := d.Reset(s.src, 1)
			_, bits := d.ReadBits(words[:], 0, 500)
			if err := errors.Join(reset, bits, Unpack(ids[:], s.src, 1), d.Read(ids[:]), d.ReadLevels(levels[:]),
				Lookup(words[:], []uint64{1, 2}, ids[:]), ReadDictionary(words[:], []uint64{1, 2}, &d),
				ReadDictionary(wide[:], make([][2]uint64, 2), &d)); err != nil {
				t.Fatal(err)
			}
		})
		if allocs != 0 {
			t.Errorf("%v allocations", allocs)
		}
	})
}
