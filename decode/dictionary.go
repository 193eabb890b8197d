package decode

import (
	"reflect"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
)

// Lookup sets each dst[i] to dict[ids[i]]. It panics if ids is shorter than dst.
// T may be any type; those of 4 or 8 bytes and no pointers are the fastest.
func Lookup[T any](dst, dict []T, ids []uint32) error {
	ids = ids[:len(dst):len(ids)]
	n := 0
	if len(dst) >= runGroup && hasLookupKernel(dict) {
		if mem.SizeOf[T]() == 4 {
			n = asm.LookupDictionary32(entriesAs[uint32](dst), entriesAs[uint32](dict), ids)
		} else {
			n = asm.LookupDictionary64(entriesAs[uint64](dst), entriesAs[uint64](dict), ids)
		}
	}
	return lookupEach(dst[n:], dict, ids[n:])
}

// ReadDictionary fills dst with the entries of dict that the next len(dst)
// values of ids name. It does the work of [RLE.Read] and [Lookup] in one pass.
func ReadDictionary[T any](dst, dict []T, ids *RLE) error {
	many := len(dst) >= 2*runGroup
	useKernel := many && hasLookupKernel(dict)
	if many && !useKernel {
		dst = readDictionaryInTiles(dst, dict, ids)
	}
	for len(dst) > 0 {
		if err := ids.openRun(); err != nil {
			return err
		}
		n := 0
		if count := ids.kernelCount(len(dst)); useKernel && count > 0 {
			if mem.SizeOf[T]() == 4 {
				n = asm.ReadDictionary32(&ids.runs, entriesAs[uint32](dst[:count]), entriesAs[uint32](dict))
			} else {
				n = asm.ReadDictionary64(&ids.runs, entriesAs[uint64](dst[:count]), entriesAs[uint64](dict))
			}
		}
		if n == 0 {
			n = ids.portableCount(len(dst))
			if err := lookupFromRun(dst[:n], dict, ids); err != nil {
				return err
			}
		}
		dst = dst[n:]
	}
	return nil
}

// readDictionaryInTiles handles entry types that have no look-up kernel, by decoding the indices into a
// small buffer first. Like a kernel, it stops before an error. It returns the rest of dst.
func readDictionaryInTiles[T any](dst, dict []T, ids *RLE) []T {
	const longRun = 32 // repeats that are worth filling by themselves
	var tile [256]uint32
	for len(dst) > 0 && ids.openRun() == nil {
		var err error
		before, n := *ids, min(len(dst), len(tile))
		if r := &ids.runs; !r.Packed && r.Left >= longRun {
			n = min(len(dst), r.Left)
			err = lookupFromRun(dst[:n], dict, ids)
		} else if err = ids.Read(tile[:n]); err == nil {
			err = lookupEach(dst[:n], dict, tile[:n])
		}
		if err != nil {
			*ids = before
			break
		}
		dst = dst[n:]
	}
	return dst
}

// lookupFromRun fills dst with the entries that the current run names.
func lookupFromRun[T any](dst, dict []T, ids *RLE) error {
	r := &ids.runs
	if r.Packed {
		src, width := r.Src[r.At:], uint64(r.Width)&63
		bit := uint64(r.Lane) * width
		for i := range dst {
			id := packedValue(src, bit, width)
			if uint(id) >= uint(len(dict)) {
				return dictionaryIndexError(id, len(dict))
			}
			dst[i] = dict[id]
			bit += width
		}
	} else {
		id := ids.repeated()
		if uint(id) >= uint(len(dict)) {
			return dictionaryIndexError(id, len(dict))
		}
		fillRun(dst, dict[id])
	}
	ids.advance(len(dst))
	return nil
}

func lookupEach[T any](dst, dict []T, ids []uint32) error {
	i, size := 0, uint(len(dict))
	for ; i+4 <= len(dst); i += 4 { // unrolled, which the compiler does not do
		out, in := dst[i:i+4:i+4], ids[i:i+4:i+4]
		a, b, c, d := uint(in[0]), uint(in[1]), uint(in[2]), uint(in[3])
		if a >= size || b >= size || c >= size || d >= size {
			break
		}
		out[0], out[1], out[2], out[3] = dict[a], dict[b], dict[c], dict[d]
	}
	dst, ids = dst[i:], ids[i:]
	for i, id := range ids[:len(dst)] {
		if uint(id) >= uint(len(dict)) {
			return dictionaryIndexError(id, len(dict))
		}
		dst[i] = dict[id]
	}
	return nil
}

func dictionaryIndexError(id uint32, size int) error {
	return errs.Corrupt("dictionary index %d out of range (size %d)", id, size)
}

// hasLookupKernel reports whether a kernel can copy the entries of dict. It must
// not copy pointers, which the garbage collector has to see being written.
func hasLookupKernel[T any](dict []T) bool {
	size := mem.SizeOf[T]()
	if size != 4 && size != 8 || !cpu.AVX2 || len(dict) == 0 {
		return false
	}
	// Where there are kernels, whatever holds a pointer is aligned to 8 bytes.
	t := reflect.TypeFor[T]()
	kind := t.Kind()
	return reflect.Int <= kind && kind <= reflect.Float64 || t.Align() < 8
}

// entriesAs views entries as the integers of their size.
func entriesAs[U uint32 | uint64, T any](entries []T) []U {
	return mem.Cast[U](mem.Bytes(entries))
}
