package inflate

import "github.com/parqvec/parqvec/decode/asm"

const (
	endOfBlock      = 256
	firstLength     = 257
	tokenSymbols    = 286 // the fixed codes have two more of each, which are invalid
	distanceSymbols = 30
	maxSymbols      = 288
	lengthCodeBits  = 7
)

// An alphabet holds the templates for the entries of one kind of decoding table.
type alphabet struct {
	indexBits int
	symbols   []uint64 // the entry of each symbol, for a code length of 0
	perBit    uint64   // added to that entry for each bit of the code
	invalid   uint64   // for bits that are no code
	link      uint64   // for a subtable, whose index is added to the base
}

var (
	tokenAlphabet    = newTokenAlphabet()
	distanceAlphabet = newDistanceAlphabet()
	lengthAlphabet   = newLengthAlphabet()
)

// put returns an entry with only the field at a byte offset.
func put(offset, value int) uint64 { return uint64(value) << (8 * offset) }

// lengthRange returns the least length and the extra bits of a symbol (section 3.2.5).
func lengthRange(symbol int) (least, extraBits int) {
	i := symbol - firstLength
	switch {
	case i < 8:
		return 3 + i, 0
	case symbol == tokenSymbols-1:
		return 258, 0
	}
	extraBits = i/4 - 1
	return 3 + (4+i%4)<<extraBits, extraBits
}

func plainMatch(length int) uint64 {
	return put(asm.InflateTokenWidth, asm.InflateDistanceBits) | put(asm.InflateTokenTable, 8*asm.InflateFirstDistance) | put(asm.InflateTokenLength, length)
}

func newTokenAlphabet() alphabet {
	a := alphabet{
		indexBits: asm.InflateTokenBits,
		perBit:    put(asm.InflateTokenSize, 1),
		invalid:   put(asm.InflateTokenLength, asm.InflateKindInvalid),
		link: put(asm.InflateTokenLength, asm.InflateKindLink) |
			put(asm.InflateTokenSize, asm.InflateTokenBits) | put(asm.InflateTokenWidth, asm.InflateMaxCodeBits-asm.InflateTokenBits),
	}
	for literal := range endOfBlock {
		a.symbols = append(a.symbols, put(asm.InflateTokenCount, 1)|put(asm.InflateTokenLiterals, literal))
	}
	a.symbols = append(a.symbols, put(asm.InflateTokenLength, asm.InflateKindEnd))
	for symbol := firstLength; symbol < tokenSymbols; symbol++ {
		least, extraBits := lengthRange(symbol)
		a.symbols = append(a.symbols, put(asm.InflateTokenLength, asm.InflateKindMatch)|put(asm.InflateTokenWidth, extraBits)|put(asm.InflateBase, least))
	}
	a.symbols = append(a.symbols, a.invalid, a.invalid)
	return a
}

// noMatch is the distance entry of a token without a match. The kernel still loads a vector from that
// distance, so it is far enough back not to wait for a recent store, yet still in cache.
var noMatch = distanceEntry(512, 0)

func distanceEntry(least, extraBits int) uint64 {
	return put(asm.InflateDistanceSize, extraBits) | put(asm.InflateDistanceNext, asm.InflateTokenBits) |
		put(asm.InflateDistanceExtra, extraBits) | put(asm.InflateBase, least)
}

func newDistanceAlphabet() alphabet {
	a := alphabet{
		indexBits: asm.InflateDistanceBits,
		perBit:    put(asm.InflateDistanceSize, 1) | put(asm.InflateDistanceCode, 1),
		invalid:   distanceEntry(asm.InflateInvalidDistance, 0),
		link: put(asm.InflateBase, asm.InflateLinkDistance+asm.InflateFirstDistance) |
			put(asm.InflateDistanceCode, asm.InflateDistanceBits) | put(asm.InflateDistanceExtra, asm.InflateMaxCodeBits-asm.InflateDistanceBits),
	}
	least := 1
	for symbol := range distanceSymbols {
		extraBits := max(symbol/2-1, 0)
		a.symbols = append(a.symbols, distanceEntry(least, extraBits))
		least += 1 << extraBits
	}
	a.symbols = append(a.symbols, a.invalid, a.invalid)
	return a
}

// newLengthAlphabet has entries with the size in the first byte, and the symbol as the base.
func newLengthAlphabet() alphabet {
	a := alphabet{indexBits: lengthCodeBits, perBit: 1, invalid: put(asm.InflateBase, len(lengthOrder))}
	for symbol := range lengthOrder {
		a.symbols = append(a.symbols, put(asm.InflateBase, symbol))
	}
	return a
}
