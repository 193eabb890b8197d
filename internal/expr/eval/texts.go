package eval

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// matchTexts sets the bits of the byte arrays that pass.
func matchTexts(dst []uint64, d *column.Data, passes func(string) bool) {
	if d.Layout != column.Spans {
		for i := range d.Len {
			dst[i>>6] |= bit(passes(mem.String(d.Slot(i)))) << (i & 63)
		}
		return
	}
	bytes := mem.String(d.Bytes)
	for i, span := range d.Spans() {
		dst[i>>6] |= bit(passes(bytes[span.Offset:][:span.Length])) << (i & 63)
	}
}

// keepPassing clears the bits of the byte arrays that do not pass.
func keepPassing(dst []uint64, d *column.Data, passes func(string) bool) {
	for w, word := range dst {
		for ; word != 0; word &= word - 1 {
			i := bits.TrailingZeros64(word)
			dst[w] ^= bit(!passes(mem.String(d.Slot(w*64+i)))) << i
		}
	}
}

// equalsMatcher finds one byte array. Most others differ from it in length.
func equalsMatcher(wanted string) matcher {
	equals := func(value string) bool { return value == wanted }
	return func(dst []uint64, d *column.Data) error {
		if d.Layout != column.Spans {
			matchTexts(dst, d, equals)
			return nil
		}
		bytes := mem.String(d.Bytes)
		for i, span := range d.Spans() {
			if int(span.Length) == len(wanted) && bytes[span.Offset:][:span.Length] == wanted {
				dst[i>>6] |= 1 << (i & 63)
			}
		}
		return nil
	}
}

// A textRange finds the byte arrays in one interval, such as those with a prefix. It compares their
// first eight bytes as an integer, and compares the rest only on a tie with a bound.
type textRange struct {
	low, high uint64 // the heads of the bounds
	contains  func(string) bool
}

// newTextRange takes the start of the interval, and its end if it has one.
func newTextRange(cuts []string) *textRange {
	r := &textRange{low: headOf([]byte(cuts[0])), high: math.MaxUint64, contains: set[string]{cuts: cuts}.contains}
	if len(cuts) > 1 {
		r.high = headOf([]byte(cuts[1]))
	}
	return r
}

// headOf returns the first eight bytes, padded with zeros. Values whose heads differ have the order of their heads.
func headOf(value []byte) uint64 {
	var head [8]byte
	copy(head[:], value)
	return binary.BigEndian.Uint64(head[:])
}

func (r *textRange) match(dst []uint64, d *column.Data) error {
	if d.Layout != column.Spans {
		matchTexts(dst, d, r.contains)
		return nil
	}
	bytes, low, high := d.Bytes, r.low, r.high
	for i, span := range d.Spans() {
		var head uint64
		if rest := bytes[span.Offset:]; len(rest) >= 8 {
			head = binary.BigEndian.Uint64(rest) &^ (math.MaxUint64 >> (8 * uint64(span.Length)))
		} else {
			head = headOf(rest[:span.Length])
		}
		passes := bit(head-low <= high-low)
		if head == low || head == high {
			passes = bit(r.contains(mem.String(bytes[span.Offset:][:span.Length])))
		}
		dst[i>>6] |= passes << (i & 63)
	}
	return nil
}
