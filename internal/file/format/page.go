package format

import "github.com/parqvec/parqvec/internal/base/errs"

// PageHeader is a page's header, with the fields of the sub-header for its type
// folded in. No size or count is negative.
type PageHeader struct {
	Type                             PageType
	UncompressedSize, CompressedSize int32
	CRC                              uint32
	HasCRC                           bool

	// Of data and dictionary pages.
	NumValues int32
	Encoding  Encoding

	// Of data pages. Version 2 always has RLE.
	DefinitionEncoding, RepetitionEncoding Encoding

	// Of version 2 data pages. The levels fit in both of the page's sizes.
	NumNulls, NumRows                int32 // often wrong; 0 for the -1 of a writer that did not count
	DefinitionBytes, RepetitionBytes int32

	// Compressed is false for a version 2 page that bypassed its chunk's codec.
	Compressed bool
}

var (
	pageHeaderNeeds = []requirement{{1, "type"}, {2, "uncompressed_page_size"}, {3, "compressed_page_size"}}
	valuesNeeds     = []requirement{{1, "num_values"}, {2, "encoding"}}
	dataPageV2Needs = []requirement{
		{1, "num_values"}, {2, "num_nulls"}, {3, "num_rows"}, {4, "encoding"},
		{5, "definition_levels_byte_length"}, {6, "repetition_levels_byte_length"},
	}
)

// ParsePageHeader decodes the header at the start of b over *dst, without
// allocating, and returns its size. If b ends inside the header, the error is
// ErrTruncated itself. A page of unknown type is no error, as it can be skipped.
func ParsePageHeader(dst *PageHeader, b []byte) (size int, err error) {
	*dst = PageHeader{Compressed: true}
	d := decoder{b: b}
	var seen fieldSet
	var data, dictionary, dataV2 scalars // the type may come after them
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireI32:
			dst.Type = PageType(d.i32())
		case 2<<4 | wireI32:
			dst.UncompressedSize = d.i32()
		case 3<<4 | wireI32:
			dst.CompressedSize = d.i32()
		case 4<<4 | wireI32:
			dst.CRC, dst.HasCRC = uint32(d.i32()), true
		case 5<<4 | wireStruct:
			data = d.scalars()
		case 7<<4 | wireStruct:
			dictionary = d.scalars()
		case 8<<4 | wireStruct:
			dataV2 = d.scalars()
		default:
			d.skip(f)
			continue
		}
		seen.add(f)
	}
	if d.err != nil {
		return 0, d.err
	}

	d.require(seen, "PageHeader", pageHeaderNeeds)
	d.nonNegative("uncompressed_page_size", int64(dst.UncompressedSize))
	d.nonNegative("compressed_page_size", int64(dst.CompressedSize))
	switch dst.Type {
	case DataPage:
		d.require(seen, "PageHeader", []requirement{{5, "data_page_header"}})
		d.foldValues(dst, &data, "DataPageHeader")
		dst.DefinitionEncoding, dst.RepetitionEncoding = levelEncoding(&data, 3), levelEncoding(&data, 4)
	case DictionaryPage:
		d.require(seen, "PageHeader", []requirement{{7, "dictionary_page_header"}})
		d.foldValues(dst, &dictionary, "DictionaryPageHeader")
	case DataPageV2:
		d.require(seen, "PageHeader", []requirement{{8, "data_page_header_v2"}})
		d.foldDataPageV2(dst, &dataV2)
	}
	d.nonNegative("num_values", int64(dst.NumValues))
	if d.err != nil {
		return 0, d.err
	}
	return d.pos, nil
}

// foldValues copies the two fields that data and dictionary page headers have in common.
func (d *decoder) foldValues(h *PageHeader, s *scalars, owner string) {
	d.require(s.seen, owner, valuesNeeds)
	h.NumValues, h.Encoding = s.i32[1], Encoding(s.i32[2])
}

// levelEncoding lets the field be absent, since many columns have no levels.
func levelEncoding(s *scalars, id int) Encoding {
	if !s.seen.has(id) {
		return RLE
	}
	return Encoding(s.i32[id])
}

func (d *decoder) foldDataPageV2(h *PageHeader, s *scalars) {
	d.require(s.seen, "DataPageHeaderV2", dataPageV2Needs)
	h.NumValues, h.NumNulls, h.NumRows, h.Encoding = s.i32[1], max(s.i32[2], 0), max(s.i32[3], 0), Encoding(s.i32[4])
	h.DefinitionBytes, h.RepetitionBytes = s.i32[5], s.i32[6]
	h.DefinitionEncoding, h.RepetitionEncoding = RLE, RLE
	h.Compressed = !s.falses.has(7)

	d.nonNegative("definition_levels_byte_length", int64(h.DefinitionBytes))
	d.nonNegative("repetition_levels_byte_length", int64(h.RepetitionBytes))
	levelBytes := int64(h.DefinitionBytes) + int64(h.RepetitionBytes)
	if pageBytes := min(h.CompressedSize, h.UncompressedSize); levelBytes > int64(pageBytes) {
		d.fail(errs.Corrupt("%d bytes of levels do not fit in a page of %d", levelBytes, pageBytes))
	}
}
