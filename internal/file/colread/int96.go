package colread

import (
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// An INT96 value is stored as microseconds in its slot, and the remaining nanoseconds in out.Nanos. Most
// files have none, so out.Nanos stays empty until a value needs it, and its trailing zeros are added only
// when the batch is finished.

const nanosWidth = 2

// fromInt96 is the converter of a leaf's values and of its dictionary.
func (v *values) fromInt96(dst, src []byte, n int) error {
	nanos, end := &v.out.Nanos, v.count
	if v.inDictionary {
		nanos, end = &v.dictionary.Nanos, n
	}
	if kernel.Int96Micros(mem.Cast[int64](dst), src) {
		kernel.Int96Nanos(resizeNanos(nanos, end)[end-n:], src)
	}
	return nil
}

// resizeNanos sets the length of *nanos to n, padding with zeros.
func resizeNanos(nanos *[]int16, n int) []int16 {
	clear(mem.Extend(nanos, max(0, n-len(*nanos))))
	*nanos = (*nanos)[:n]
	return *nanos
}

// readDictionaryNanos looks up the nanoseconds of the last n slots of the batch. It does not
// advance the decoder of indices.
func (v *values) readDictionaryNanos(n int) error {
	if len(v.dictionary.Nanos) == 0 {
		return nil
	}
	start := v.rle
	err := readAs[uint16](mem.Bytes(resizeNanos(&v.out.Nanos, v.count)[v.count-n:]), mem.Bytes(v.dictionary.Nanos), &v.rle)
	v.rle = start
	return err
}

// lookUp fills the last slots of the batch, which are dst, from the dictionary.
func (v *values) lookUp(dst []byte, indices []uint32) error {
	if entries := v.dictionary.Nanos; len(entries) > 0 {
		nanos := resizeNanos(&v.out.Nanos, v.count)[v.count-len(indices):]
		for i, index := range indices {
			nanos[i] = entries[index]
		}
	}
	return v.dictionary.Lookup(dst, indices)
}

// compactNanos keeps, of n values from at on, those whose bit is set in mask.
func compactNanos(out *column.Data, at, n int, mask []uint64) {
	if len(out.Nanos) > at {
		added := mem.Bytes(resizeNanos(&out.Nanos, at+n)[at:])
		out.Nanos = out.Nanos[:at+kernel.Compact(added, added, nanosWidth, mask)]
	}
}

// spreadNanos gives each slot of the finished batch its nanoseconds.
func spreadNanos(out *column.Data, numValues int) {
	if len(out.Nanos) == 0 {
		return
	}
	resizeNanos(&out.Nanos, out.Len)
	if out.Nulls > 0 {
		kernel.Spread(mem.Bytes(out.Nanos), nanosWidth, out.Valid, numValues)
	}
}
