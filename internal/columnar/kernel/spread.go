package kernel

import (
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/mem"
)

// Spread makes room for nulls, in place. values has len(values)/width slots,
// and the first dense of them, which must be Count(valid), hold the non-null
// values. Spread moves each to the slot of its bit in valid, and zeroes the
// other slots:
//
//	values  a b c ? ?
//	valid   0 1 0 1 1
//	result  0 a 0 b c
func Spread(values []byte, width int, valid []uint64, dense int) {
	switch width {
	case 0:
	case 1:
		spread(values, valid, dense)
	case 2:
		spread(mem.Cast[uint16](values), valid, dense)
	case 4:
		spread(mem.Cast[uint32](values), valid, dense)
	case 8:
		spread(mem.Cast[uint64](values), valid, dense)
	case 16:
		spread(mem.Cast[[2]uint64](values), valid, dense)
	case 32:
		spread(mem.Cast[[4]uint64](values), valid, dense)
	default:
		spreadAnyWidth(values, width, valid, dense)
	}
}

// spread works from the last word to the first, so that no value is
// overwritten before it has moved, and stops when the rest is in place.
func spread[T any](values []T, valid []uint64, dense int) {
	for end := len(values); dense < end; {
		if end%wordBits == 0 && spreadFast(values[:end], valid, dense) {
			return
		}
		start := (end - 1) &^ (wordBits - 1)
		dense = spreadWord(values[:end], start, valid[start/wordBits], dense)
		end = start
	}
}

// spreadWord fills values[start:], at most 64 slots, from the end of
// values[:dense], and returns how many values remain.
func spreadWord[T any](values []T, start int, valid uint64, dense int) int {
	slots := values[start:]
	rest := dense - bits.OnesCount64(valid)
	switch {
	case len(slots)-(dense-rest) <= fewNulls:
		moveRuns(values, start, valid, dense)
	case dense <= start:
		scatter(slots, values[rest:dense], valid)
	default:
		var saved [wordBits]T
		scatter(slots, saved[:copy(saved[:], values[rest:dense])], valid)
	}
	return rest
}

// fewNulls is the most nulls in a word for which moving the runs between them beats moving each value.
const fewNulls = 5

// moveRuns fills values[start:] from the end of values[:dense], a run of valid slots at a time.
func moveRuns[T any](values []T, start int, valid uint64, dense int) {
	var zero T
	end := len(values)
	for nulls := ^valid & lastWordMask(end-start); nulls != 0; nulls &= lowBits(end - start) {
		null := start + bits.Len64(nulls) - 1
		dense -= copy(values[null+1:end], values[dense-(end-null-1):dense])
		values[null], end = zero, null
	}
	copy(values[start:end], values[dense-(end-start):dense])
}

// scatter stores values, which lie outside slots, at the set bits of valid.
func scatter[T any](slots, values []T, valid uint64) {
	clear(slots)
	for i := range values {
		slots[bits.TrailingZeros64(valid)] = values[i]
		valid &= valid - 1
	}
}

func spreadAnyWidth(values []byte, width int, valid []uint64, dense int) {
	for i := len(values)/width - 1; i >= dense; i-- {
		slot := values[i*width:][:width]
		if valid[i/wordBits]>>(i%wordBits)&1 == 0 {
			clear(slot)
			continue
		}
		dense--
		copy(slot, values[dense*width:])
	}
}
