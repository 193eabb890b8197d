package vector

import (
	"math/bits"

	"github.com/parqvec/parqvec/internal/columnar/column"
)

// A Bitmap holds a bit for each slot: slot i is bit i%64 of word i/64. Bits
// past the last slot are zero.
type Bitmap []uint64

// Get returns the bit of slot i.
func (b Bitmap) Get(i int) bool { return column.Bit(b, i) }

// Set sets the bit of slot i. It is for a bitmap that the caller is to fill, never for a vector's.
func (b Bitmap) Set(i int) { b[i>>6] |= 1 << (i & 63) }

// Count returns the number of set bits.
func (b Bitmap) Count() int {
	n := 0
	for _, word := range b {
		n += bits.OnesCount64(word)
	}
	return n
}
