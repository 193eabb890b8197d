package kernel

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
)

// A Needle is a non-empty substring to search for by its rarest bytes. The standard library searches by
// the first byte, and slows to a byte at a time if that is common, as most letters are.
type Needle struct {
	text   []byte
	probes [3]int // the positions of its rarest bytes, the rarest first
}

// commonBytes is a guess for prose, code and URLs, from the most frequent down. Other bytes count as rarer.
const commonBytes = " etaoinsrlcdu\nhpm\t.0f,g1/y2b-w_v)(\"k3:=54x6879zjq"

// NewNeedle prepares a search for text.
func NewNeedle(text string) *Needle {
	positions := make([]int, len(text))
	for i := range positions {
		positions[i] = i
	}
	rarity := func(i int) uint { return uint(strings.IndexByte(commonBytes, text[i])) } // -1 becomes the greatest
	slices.SortStableFunc(positions, func(a, b int) int { return cmp.Compare(rarity(b), rarity(a)) })
	n := &Needle{text: []byte(text)}
	copy(n.probes[:], positions)
	return n
}

// Len returns the needle's length in bytes.
func (n *Needle) Len() int { return len(n.text) }

func (n *Needle) isAt(text []byte, place int) bool {
	return bytes.Equal(text[place:place+len(n.text)], n.text)
}

// missCost weighs a false candidate, which takes longer to rule out the longer the needle is. Too many of
// them could take quadratic time, so each search counts them, and gives way to the next when they abound.
func (n *Needle) missCost() int { return 1 + len(n.text)/64 }

// Index returns the first position of n in text, or -1.
func (n *Needle) Index(text []byte) int {
	if cpu.AVX2 && len(text)-len(n.text) >= asm.SearchBlock {
		return n.indexByKernel(text)
	}
	return n.indexByByte(text, 0)
}

func (n *Needle) indexByKernel(text []byte) int {
	const maxCall = 1 << 20 // assembly is not preempted
	at := 0
	for misses := 0; misses <= 16+at/8; {
		numPlaces := min(len(text)-len(n.text)+1-at, maxCall) &^ (asm.SearchBlock - 1)
		if numPlaces <= 0 {
			break
		}
		skipped := asm.FindProbes(text[at:], n.text, &n.probes, numPlaces)
		at += skipped
		if skipped < numPlaces {
			if n.isAt(text, at) {
				return at
			}
			at, misses = at+1, misses+n.missCost()
		}
	}
	return n.indexByByte(text, at)
}

// indexByByte goes on from at, with IndexByte on the rarest byte.
func (n *Needle) indexByByte(text []byte, at int) int {
	const bytesPerMiss = 48 // if false candidates lie closer, indexByPair is faster
	numPlaces, rarest, second := len(text)-len(n.text)+1, n.probes[0], n.probes[1]
	for misses := 0; at < numPlaces && misses <= 8+at/bytesPerMiss; at++ {
		skipped := bytes.IndexByte(text[at+rarest:numPlaces+rarest], n.text[rarest])
		if skipped < 0 {
			return -1
		}
		at += skipped
		if text[at+second] == n.text[second] && n.isAt(text, at) {
			return at
		}
		misses += n.missCost()
	}
	return n.indexByPair(text, at)
}

// indexByPair goes on from at, and tries 16 places at once by the two rarest bytes.
func (n *Needle) indexByPair(text []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	numPlaces, rarest, second := len(text)-len(n.text)+1, n.probes[0], n.probes[1]
	x, y := uint64(n.text[rarest])*ones, uint64(n.text[second])*ones
	for misses := 0; at+16 <= numPlaces && misses <= 16+at/8; at += 16 {
		xs, ys := (*[16]byte)(text[at+rarest:]), (*[16]byte)(text[at+second:])
		// A byte of a or b is zero where both bytes match.
		a := (binary.LittleEndian.Uint64(xs[:8]) ^ x) | (binary.LittleEndian.Uint64(ys[:8]) ^ y)
		b := (binary.LittleEndian.Uint64(xs[8:]) ^ x) | (binary.LittleEndian.Uint64(ys[8:]) ^ y)
		a, b = (a-ones)&^a&highs, (b-ones)&^b&highs
		if a|b == 0 {
			continue
		}
		for half, candidates := range [...]uint64{a, b} {
			for ; candidates != 0; candidates &= candidates - 1 {
				place := at + 8*half + bits.TrailingZeros64(candidates)/8
				if n.isAt(text, place) {
					return place
				}
				misses += n.missCost()
			}
		}
	}
	if found := bytes.Index(text[at:], n.text); found >= 0 {
		return at + found
	}
	return -1
}
