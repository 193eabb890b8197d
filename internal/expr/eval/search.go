package eval

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// maxGapBytes is the average gap between values up to which one search of their buffer beats a search of each value.
const maxGapBytes = 64

// markContaining sets the bits of the byte arrays that contain n. It searches their
// whole buffer once, and maps the hits to slots. Unless the values lie close
// together and in order, it does nothing and reports false.
func (n *needle) markContaining(dst []uint64, d *column.Data) bool {
	if d.Layout != column.Spans {
		return false
	}
	spans := d.Spans()
	end, ok := denseEnd(spans)
	if !ok {
		return false
	}
	text, hit := d.Bytes[:end], -1 // the first occurrence since the start of the last value that was searched
	for i, span := range spans {
		start, length := int(span.Offset), int(span.Length)
		if length < len(n.text) {
			continue
		}
		if hit < start {
			at := n.index(text[start:])
			if at < 0 {
				break
			}
			hit = start + at
		}
		if hit+len(n.text) <= start+length {
			dst[i>>6] |= 1 << (i & 63)
		}
	}
	return true
}

// denseEnd returns the end of the last span, if those that are not empty ascend with small gaps.
func denseEnd(spans []decode.Span) (end int, ok bool) {
	var gaps int
	for _, span := range spans {
		if span.Length == 0 {
			continue
		}
		start := int(span.Offset)
		if start < end {
			return 0, false
		}
		if end > 0 {
			gaps += start - end
		}
		end = start + int(span.Length)
	}
	return end, gaps <= maxGapBytes*len(spans)
}

// A needle is a non-empty substring to search for by its rarest bytes. The standard library searches by
// the first byte, and slows to a byte at a time if that is common, as most letters are.
type needle struct {
	text           string
	rarest, second int // the positions of its two rarest bytes
}

// commonBytes is a guess for prose, code and URLs, from the most frequent down. Other bytes count as rarer.
const commonBytes = " etaoinsrlcdu\nhpm\t.0f,g1/y2b-w_v)(\"k3:=54x6879zjq"

func newNeedle(text string) *needle {
	positions := make([]int, len(text))
	for i := range positions {
		positions[i] = i
	}
	rarity := func(i int) uint { return uint(strings.IndexByte(commonBytes, text[i])) } // -1 becomes the greatest
	slices.SortStableFunc(positions, func(a, b int) int { return cmp.Compare(rarity(b), rarity(a)) })
	return &needle{text, positions[0], positions[min(1, len(text)-1)]}
}

func (n *needle) isAt(text []byte, place int) bool {
	return mem.String(text[place:place+len(n.text)]) == n.text
}

// bytesPerMiss is the average distance between false hits below which indexByPair is faster than IndexByte.
const bytesPerMiss = 48

// index returns the first position of n in text, or -1. It uses IndexByte on the rarest
// byte, and falls back to indexByPair if that gives too many false hits.
func (n *needle) index(text []byte) int {
	numPlaces, at := len(text)-len(n.text)+1, 0
	for misses := 0; at < numPlaces && misses <= 8+at/bytesPerMiss; at++ {
		skipped := bytes.IndexByte(text[at+n.rarest:numPlaces+n.rarest], n.text[n.rarest])
		if skipped < 0 {
			return -1
		}
		at += skipped
		if text[at+n.second] == n.text[n.second] && n.isAt(text, at) {
			return at
		}
		misses += 1 + len(n.text)/64
	}
	return n.indexByPair(text, at)
}

// indexByPair goes on from at, and tries 16 places at once by the two rarest bytes.
func (n *needle) indexByPair(text []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	numPlaces := len(text) - len(n.text) + 1
	x, y := uint64(n.text[n.rarest])*ones, uint64(n.text[n.second])*ones
	// Too many false candidates could take quadratic time, which the standard library avoids.
	for misses := 0; at+16 <= numPlaces && misses <= 16+at/8; at += 16 {
		xs, ys := (*[16]byte)(text[at+n.rarest:]), (*[16]byte)(text[at+n.second:])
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
				misses += 1 + len(n.text)/64
			}
		}
	}
	if found := strings.Index(mem.String(text[at:]), n.text); found >= 0 {
		return at + found
	}
	return -1
}
