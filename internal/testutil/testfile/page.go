package testfile

import (
	"hash/crc32"
	"math/bits"
	"slices"
)

// A PageType is the kind of a page. Its number is that of the specification.
type PageType int32

// The page types.
const (
	DataPage       PageType = 0
	DictionaryPage PageType = 2
	DataPageV2     PageType = 3
)

// A Page is a page about to be written, for [Options.BendPage] to change.
type Page struct {
	// Column is the leaf's dotted path.
	Column   string
	RowGroup int
	// Index counts the data pages of the chunk from 0. A dictionary page has -1.
	Index int
	Type  PageType

	// Header is the PageHeader. It still lacks the page's sizes, its CRC and the
	// level lengths of version 2: those that the hook does not set, or drop
	// with nil, are worked out afterwards from the bytes.
	Header Struct

	// Rep and Def are the encoded levels, with no length before them, or nil.
	Rep, Def []byte
	Values   []byte

	// After is written behind the page. It counts into the chunk's size, and no index lists it.
	After []byte

	// Compress is the column's codec. It is not called for a page of version 2
	// whose is_compressed is false.
	Compress func([]byte) []byte

	leaf     *leaf
	encoding Encoding
	content  segment
	summary  summary
}

// TypeHeader returns the part of Header that belongs to the page's type: its
// DataPageHeader, DataPageHeaderV2 or DictionaryPageHeader.
func (p *Page) TypeHeader() Struct { return p.Header.At(int(p.Type.headerID())) }

func (t PageType) headerID() int16 { return 5 + int16(t) }

func (l *leaf) newPage(pageType PageType, encoding Encoding, typeHeader Struct, encoded []byte) *Page {
	return &Page{
		Column:   l.name(),
		Type:     pageType,
		Header:   Struct{1: int32(pageType), pageType.headerID(): typeHeader},
		Values:   encoded,
		Compress: codecs[l.Codec].compress,
		leaf:     l,
		encoding: encoding,
	}
}

func (l *leaf) dictionaryPage(d *dictionary) *Page {
	encoding := Plain
	if l.Encoding == PlainDictionary {
		encoding = PlainDictionary
	}
	header := Struct{1: int32(d.entries.len()), 2: int32(encoding)} // num_values, encoding
	page := l.newPage(DictionaryPage, encoding, header, plain(d.entries, l.physical))
	page.Index = -1
	return page
}

func (l *leaf) dataPage(content segment, encoding Encoding, encoded []byte) *Page {
	var sum summary
	if l.Statistics || l.PageIndex {
		sum = l.summarize(content)
	}
	var page *Page
	if l.PageV2 {
		page = l.newPage(DataPageV2, encoding, Struct{
			1: int32(content.len()),      // num_values
			2: int32(content.numNulls()), // num_nulls
			3: int32(content.numRows()),  // num_rows
			4: int32(encoding),           // encoding
			8: l.statistics(sum),         // statistics
		}, encoded)
	} else {
		page = l.newPage(DataPage, encoding, Struct{
			1: int32(content.len()),     // num_values
			2: int32(encoding),          // encoding
			3: int32(l.levelEncoding()), // definition_level_encoding
			4: int32(l.levelEncoding()), // repetition_level_encoding
			5: l.statistics(sum),        // statistics
		}, encoded)
	}
	page.Rep, page.Def = l.levels(content.rep, l.maxRep), l.levels(content.def, l.maxDef)
	page.content, page.summary = content, sum
	return page
}

func (l *leaf) levelEncoding() Encoding {
	if l.BitPackedLevels && !l.PageV2 {
		return bitPacked
	}
	return RLE
}

func (l *leaf) levels(levels []uint16, maxLevel uint16) []byte {
	switch {
	case maxLevel == 0:
		return nil
	case l.levelEncoding() == bitPacked:
		return packHighBitFirst(levels, bits.Len16(maxLevel))
	default:
		return appendHybrid([]byte{}, levels, bits.Len16(maxLevel))
	}
}

// body returns the bytes that follow a page's header, and their size before compression.
func (l *leaf) body(p *Page) (body []byte, uncompressedSize int) {
	var levels []byte
	for _, part := range [][]byte{p.Rep, p.Def} {
		if p.Type == DataPage && part != nil && l.levelEncoding() == RLE {
			levels = appendWithLength(levels, part)
		} else {
			levels = append(levels, part...)
		}
	}
	if p.Type == DataPageV2 {
		values := p.Values
		v2, ok := p.Header[DataPageV2.headerID()].(Struct)
		if ok {
			v2.setDefault(5, int32(len(p.Def))) // definition_levels_byte_length
			v2.setDefault(6, int32(len(p.Rep))) // repetition_levels_byte_length
		}
		if isCompressed, stated := v2[7].(bool); isCompressed || !stated {
			values = p.Compress(values)
		}
		body = slices.Concat(levels, values)
	} else {
		body = p.Compress(slices.Concat(levels, p.Values))
	}
	return body, len(levels) + len(p.Values)
}

func (l *leaf) completeHeader(p *Page, body []byte, uncompressedSize int) {
	p.Header.setDefault(2, int32(uncompressedSize)) // uncompressed_page_size
	p.Header.setDefault(3, int32(len(body)))        // compressed_page_size
	if l.CRC {
		p.Header.setDefault(4, int32(crc32.ChecksumIEEE(body)))
	}
}
