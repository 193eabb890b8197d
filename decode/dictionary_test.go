package decode

import (
	"fmt"
	"math/bits"
	"slices"
	"testing"

	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/base/mem"
)

// dictionarySpan has the shape of a string in a vector.
type dictionarySpan struct{ Offset, Length uint32 }

func TestDictionaries(t *testing.T) {
	t.Run("uint8", testDictionaryOf[uint8])
	t.Run("int16", testDictionaryOf[int16])
	t.Run("int32", testDictionaryOf[int32])
	t.Run("int64", testDictionaryOf[int64])
	t.Run("span", testDictionaryOf[dictionarySpan])
	t.Run("12 bytes", testDictionaryOf[[12]byte])
	t.Run("32 bytes", testDictionaryOf[[4]uint64])
}

func testDictionaryOf[T comparable](t *testing.T) {
	eachRunRig(t, func(r runRig) {
		for _, size := range []int{1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 640, 70000} {
			entries := mem.Cast[T](mem.Bytes(drawIndices(size*8, r.rng.Uint32)))[:size]
			dict := againstAGuard(r, r.dict, entries)
			for width := bits.Len(uint(size - 1)); width <= 32; width += 1 + r.rng.IntN(4) {
				entry := func(id uint32) T { return dict[id] }
				checkRuns(r, width, uint64(size), entry, func(d *RLE, dst []T) error {
					return ReadDictionary(dst, dict, d)
				})
				if uint64(size) < 1<<width {
					checkBadIndex(r, dict, width)
				}
			}
			for n := range 70 {
				ids := againstAGuard(r, r.src, drawIndices(n, drawBelow(r.rng, uint64(size))))
				got := againstAGuard(r, r.dst, make([]T, n))
				r.must(Lookup(got, dict, ids))
				if !slices.EqualFunc(got, ids, func(entry T, id uint32) bool { return entry == dict[id] }) {
					r.Fatalf("dictionary of %d: got %v for %v", size, got, ids)
				}
			}
		}
		const empty = "dictionary index 0 out of range (size 0)"
		wantCorruptRuns(r.T, Lookup(make([]T, 64), nil, make([]uint32, 64)), empty)
		var d RLE
		r.must(d.Reset(r.source([]byte{0x7E}), 0))
		wantCorruptRuns(r.T, ReadDictionary(make([]T, 63), nil, &d), empty)
	})
}

// checkBadIndex hides an index out of range among good ones, alone or repeated.
func checkBadIndex[T any](r runRig, dict []T, width int) {
	size := uint64(len(dict))
	for _, bad := range []uint64{size, size + r.rng.Uint64N(1<<width-size), 1<<width - 1} {
		ids := drawIndices(200, drawBelow(r.rng, size))
		at := r.rng.IntN(len(ids))
		copy(ids[at:], slices.Repeat([]uint32{uint32(bad)}, 1+40*r.rng.IntN(2)))
		want := fmt.Sprintf("dictionary index %d out of range (size %d)", bad, size)
		dst := make([]T, len(ids))
		wantCorruptRuns(r.T, Lookup(dst, dict, ids), want)

		var d RLE
		r.must(d.Reset(r.source(encodeRunsAsWriters(ids, width).src), width))
		rest := d
		wantCorruptRuns(r.T, ReadDictionary(dst, dict, &d), want)
		r.must(ReadDictionary(dst[:at], dict, &rest))
		wantCorruptRuns(r.T, ReadDictionary(dst[at:], dict, &rest), want)
	}
}

func TestLookupKernelsCopyNoPointers(t *testing.T) {
	if hasLookupKernel(make([]*int, 1)) || hasLookupKernel(make([]struct{ p *int }, 1)) ||
		hasLookupKernel(make([]map[int]int, 1)) || hasLookupKernel(make([][1]func(), 1)) {
		t.Error("a type with a pointer has a kernel")
	}
	for i, has := range []bool{
		hasLookupKernel(make([]float32, 1)), hasLookupKernel(make([]float64, 1)), hasLookupKernel(make([]int64, 1)),
		hasLookupKernel(make([]dictionarySpan, 1)), hasLookupKernel(make([][8]byte, 1)),
	} {
		if has != cpu.AVX2 {
			t.Errorf("type %d has a kernel: %t, want %t", i, has, cpu.AVX2)
		}
	}
}
