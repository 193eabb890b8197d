package inflate

import (
	"math/bits"

	"github.com/parqvec/parqvec/decode/asm"
)

// A codeword is a symbol with its code, in the order of the input: first bit lowest.
type codeword struct{ symbol, code uint16 }

// A phrase is the table entry of a plain token (see asm.InflateTables), with the concatenated codes of its parts.
type phrase struct {
	entry uint64
	code  int
}

// A builder turns code lengths into tables.
type builder struct {
	// The codewords of n bits are codewords[starts[n]:starts[n+1]], in the order of their symbols.
	codewords [maxSymbols]codeword
	starts    [asm.InflateMaxCodeBits + 2]int
	codes     [maxSymbols]uint16 // by symbol
	// The phrases of n bits start at index 1<<n, as there are at most 1<<n of them.
	phrases    [2 << asm.InflateTokenBits]phrase
	numPhrases [asm.InflateTokenBits + 1]int
}

// build reports whether both sets of lengths make a code, and fills the tables if so.
func (b *builder) build(tables *asm.InflateTables, tokenLengths, distanceLengths []uint8) bool {
	if !b.assign(tokenLengths) {
		return false
	}
	b.fill(tables.Tokens[:], &tokenAlphabet, func(size int) { b.addPhrases(tables.Tokens[:], tokenLengths, size) })
	if !b.assign(distanceLengths) {
		return false
	}
	tables.FewMatches = fewMatches(tokenLengths[firstLength:])
	tables.Distances[0] = noMatch
	b.fill(tables.Distances[asm.InflateFirstDistance:], &distanceAlphabet, func(int) {})
	return true
}

// fewMatches reports whether under an eighth of a block's symbols are lengths,
// taking a code of n bits to stand for one symbol in 1<<n.
func fewMatches(lengths []uint8) bool {
	const all = 1 << asm.InflateMaxCodeBits
	share := 0
	for _, size := range lengths {
		if size != 0 {
			share += all >> size
		}
	}
	return share < all/8
}

// assign gives each symbol its canonical code (section 3.2.2). The codes must
// cover all strings of bits, but as in zlib there may be none, or one of one bit.
func (b *builder) assign(lengths []uint8) bool {
	var counts, next [asm.InflateMaxCodeBits + 1]int
	for _, size := range lengths {
		counts[size&asm.InflateMaxCodeBits]++
	}
	covered := 0
	for size := 1; size <= asm.InflateMaxCodeBits; size++ {
		next[size] = b.starts[size]
		b.starts[size+1] = b.starts[size] + counts[size]
		covered += counts[size] << (asm.InflateMaxCodeBits - size)
	}
	if used := len(lengths) - counts[0]; covered != 1<<asm.InflateMaxCodeBits && (used > 1 || used != counts[1]) {
		return false
	}
	for symbol, size := range lengths {
		size &= asm.InflateMaxCodeBits
		if size != 0 {
			b.codewords[next[size]].symbol = uint16(symbol)
			next[size]++
		}
	}
	var code uint16 // first bit highest
	for size := 1; size <= asm.InflateMaxCodeBits; size++ {
		words := b.ofSize(size)
		for i := range words {
			words[i].code = bits.Reverse16(code)
			b.codes[words[i].symbol] = words[i].code
			code += 1 << (16 - size)
		}
	}
	return true
}

func (b *builder) ofSize(size int) []codeword { return b.codewords[b.starts[size]:b.starts[size+1]] }

// fill writes the table of the assigned codes. It grows by one bit of index at a
// time: a copy repeats all shorter codes, so each entry is stored just once.
// After the codes of each size, it calls more.
func (b *builder) fill(table []uint64, a *alphabet, more func(size int)) {
	table[0] = a.invalid
	for size := 1; size <= a.indexBits; size++ {
		copy(table[1<<(size-1):], table[:1<<(size-1)])
		for _, w := range b.ofSize(size) {
			table[w.code] = a.symbols[w.symbol] + uint64(size)*a.perBit
		}
		more(size)
	}

	// Codes with the same prefix are neighbours, and fill its subtable completely.
	rootSize, subSize := 1<<a.indexBits, 1<<(asm.InflateMaxCodeBits-a.indexBits)
	prefix, end := -1, rootSize
	for size := a.indexBits + 1; size <= asm.InflateMaxCodeBits; size++ {
		for _, w := range b.ofSize(size) {
			if p := int(w.code) & (rootSize - 1); p != prefix {
				table[p] = a.link + put(asm.InflateBase, end)
				prefix, end = p, end+subSize
			}
			entry, step := a.symbols[w.symbol]+uint64(size)*a.perBit, 1<<(size-a.indexBits)
			for at := end - subSize + int(w.code>>a.indexBits); at < end; at += step {
				table[at] = entry
			}
		}
	}
}

// addPhrases enters the plain tokens of exactly size bits: a literal, a length with its extra bits, or a
// literal before a shorter token. Each overwrites the entry of its first symbol, so one look-up decodes as
// many symbols as its bits hold.
func (b *builder) addPhrases(table []uint64, lengths []uint8, size int) {
	found := b.phrases[1<<size : 1<<size]
	for _, w := range b.ofSize(size) {
		if w.symbol < endOfBlock {
			found = append(found, phrase{table[w.code], int(w.code)})
		}
	}
	for symbol := firstLength; symbol < len(lengths); symbol++ {
		entry, codeSize := tokenAlphabet.symbols[symbol], int(lengths[symbol])
		least, extraBits := base(entry), field(entry, asm.InflateTokenWidth)
		if least > asm.InflateMaxPlainLength {
			break
		}
		if codeSize == 0 || codeSize+extraBits != size {
			continue
		}
		for extra := range min(1<<extraBits, asm.InflateMaxPlainLength+1-least) {
			found = append(found, phrase{plainMatch(least+extra) + uint64(size), int(b.codes[symbol]) | extra<<codeSize})
		}
	}
	for first := 1; first < size; first++ {
		found = b.appendJoined(found, first, size-first)
	}
	for _, p := range found {
		table[p.code] = p.entry
	}
	b.numPhrases[size] = len(found)
}

// appendJoined prefixes each literal of first bits to each phrase of rest bits that can take another literal.
func (b *builder) appendJoined(found []phrase, first, rest int) []phrase {
	literals := b.ofSize(first)
	for len(literals) > 0 && literals[len(literals)-1].symbol >= endOfBlock {
		literals = literals[:len(literals)-1]
	}
	if len(literals) == 0 {
		return found
	}
	for _, p := range b.phrases[1<<rest:][:b.numPhrases[rest]] {
		if field(p.entry, asm.InflateTokenCount) == asm.InflateMaxLiterals {
			continue
		}
		head := p.entry & (put(asm.InflateTokenLiterals, 1) - 1)
		entry := head + (p.entry-head)<<8 + put(asm.InflateTokenCount, 1) + put(asm.InflateTokenSize, first)
		for _, w := range literals {
			found = append(found, phrase{entry | put(asm.InflateTokenLiterals, int(w.symbol)), int(w.code) | p.code<<first})
		}
	}
	return found
}
