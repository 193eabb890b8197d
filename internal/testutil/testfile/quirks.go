package testfile

import (
	"encoding/binary"
	"math/bits"
)

// The methods here are for [Options.BendPage]. Each encodes a page's content anew,
// as only some writers do, and does nothing to a page of another encoding.

// A RunQuirk is an unusual way to write the RLE and bit-packed hybrid.
type RunQuirk int

// The first two concern the spare values of the last bit-packed group.
const (
	CutShort RunQuirk = iota
	PaddedWithOnes
	EmptyRuns // of both kinds, before each run
)

// BendRuns rewrites the page's levels, dictionary indices and RLE booleans.
func (p *Page) BendRuns(quirk RunQuirk) {
	if p.Type == DictionaryPage {
		return
	}
	if p.Rep != nil && p.leaf.levelEncoding() == RLE {
		p.Rep = quirk.apply(p.Rep, bits.Len16(p.leaf.maxRep), p.content.len())
	}
	if p.Def != nil && p.leaf.levelEncoding() == RLE {
		p.Def = quirk.apply(p.Def, bits.Len16(p.leaf.maxDef), p.content.len())
	}
	if numValues := p.content.values.len(); p.encoding.usesDictionary() {
		p.Values = append(p.Values[:1:1], quirk.apply(p.Values[1:], int(p.Values[0]), numValues)...)
	} else if p.encoding == RLE {
		p.Values = appendWithLength(nil, quirk.apply(p.Values[4:], 1, numValues))
	}
}

// apply rewrites runs that hold n values.
func (h RunQuirk) apply(runs []byte, bitWidth, n int) (dst []byte) {
	for len(runs) > 0 {
		if h == EmptyRuns {
			dst = append(append(dst, 1, 0), make([]byte, (bitWidth+7)/8)...)
		}
		header, headerSize := binary.Uvarint(runs)
		count, size := int(header>>1), (bitWidth+7)/8
		if header&1 == 1 {
			count, size = 8*count, count*bitWidth
		}
		dst, runs = append(dst, runs[:headerSize+size]...), runs[headerSize+size:]
		n -= count
	}
	spareBits := -n * bitWidth
	if h == CutShort {
		return dst[:len(dst)-spareBits/8]
	}
	for bit := 8*len(dst) - spareBits; bit < 8*len(dst) && h == PaddedWithOnes; bit++ {
		dst[bit/8] |= 1 << (bit % 8)
	}
	return dst
}

// BendDeltas rewrites DELTA_BINARY_PACKED in blocks of another shape, whose unused miniblocks claim a width of 255.
func (p *Page) BendDeltas(miniblocks, miniblockSize int) {
	if v := p.content.values; p.encoding == DeltaBinaryPacked {
		p.Values = deltaShape{miniblocks, miniblockSize, 255}.encode(integers(v), 8*v.width)
	}
}

// ChainPrefixes rewrites DELTA_BYTE_ARRAY to go on from previous, and returns what the next page goes on from.
func (p *Page) ChainPrefixes(previous []byte) []byte {
	v := p.content.values
	if p.encoding != DeltaByteArray || v.len() == 0 {
		return previous
	}
	p.Values = deltaPrefixes(v, previous)
	return v.at(v.len() - 1)
}

// BypassDictionary rewrites dictionary indices as PLAIN values.
func (p *Page) BypassDictionary() {
	if p.Type == DictionaryPage || !p.encoding.usesDictionary() {
		return
	}
	p.encoding, p.Values = Plain, plain(p.content.values, p.leaf.physical)
	p.TypeHeader()[map[PageType]int16{DataPage: 2, DataPageV2: 4}[p.Type]] = int32(Plain)
}

// CountBooleans puts the number of RLE booleans where their length belongs.
func (p *Page) CountBooleans() {
	if p.encoding == RLE {
		le.PutUint32(p.Values, uint32(p.content.values.len()))
	}
}

// HasValues reports whether a data page holds anything but nulls.
func (p *Page) HasValues() bool { return p.content.values.len() > 0 }
