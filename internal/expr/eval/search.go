package eval

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

// maxGapBytes is how many bytes between two values can be searched in the time of a search for each value.
const maxGapBytes = 64

// markContaining sets the bits of the byte arrays that contain needle, which is not empty. It searches
// their buffer once, and maps the hits to slots. It does nothing, and reports false, unless they lie close together and in order.
func markContaining(dst []uint64, d *column.Data, needle string) bool {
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
		if length < len(needle) {
			continue
		}
		if hit < start {
			at := index(text[start:], needle)
			if at < 0 {
				break
			}
			hit = start + at
		}
		if hit+len(needle) <= start+length {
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

// index is strings.Index, but tries 16 places at once by the needle's first and last bytes. The standard
// library goes by the first alone, and tries one place at a time once that byte proves common, as letters are.
func index(text []byte, needle string) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	last := len(needle) - 1
	first8, last8 := uint64(needle[0])*ones, uint64(needle[last])*ones
	at, misses := 0, 0
	// Too many false candidates could take quadratic time, which the standard library avoids.
	for ; last > 0 && at+last+16 <= len(text) && misses <= 16+at/8; at += 16 {
		starts, ends := (*[16]byte)(text[at:]), (*[16]byte)(text[at+last:])
		// A byte of a or b is zero where both of the needle's match.
		a := (binary.LittleEndian.Uint64(starts[:8]) ^ first8) | (binary.LittleEndian.Uint64(ends[:8]) ^ last8)
		b := (binary.LittleEndian.Uint64(starts[8:]) ^ first8) | (binary.LittleEndian.Uint64(ends[8:]) ^ last8)
		a, b = (a-ones)&^a&highs, (b-ones)&^b&highs
		if a|b == 0 {
			continue
		}
		for half, candidates := range [...]uint64{a, b} {
			for ; candidates != 0; candidates &= candidates - 1 {
				place := at + 8*half + bits.TrailingZeros64(candidates)/8
				if mem.String(text[place:place+len(needle)]) == needle {
					return place
				}
				misses += 1 + len(needle)/64
			}
		}
	}
	if found := strings.Index(mem.String(text[at:]), needle); found >= 0 {
		return at + found
	}
	return -1
}
