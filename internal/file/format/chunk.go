package format

import "github.com/parqvec/parqvec/internal/base/errs"

// Chunk is the metadata of a column chunk. No count, size or offset is negative,
// but none has been compared with the size of the file.
type Chunk struct {
	// A chunk with either flag may lack its metadata. Its Type is then NoType.
	ExternalFile bool // the pages are in another file
	Encrypted    bool

	Type              Type
	Codec             Codec
	Encodings         EncodingSet // of all pages and levels
	DataPageEncodings EncodingSet // of the data pages' values; empty when not known

	NumValues            int64
	UncompressedSize     int64
	CompressedSize       int64
	DataPageOffset       int64
	DictionaryPageOffset int64 // 0 when absent

	Statistics                            Statistics
	BloomFilter, ColumnIndex, OffsetIndex Extent

	Geo []byte // for [ParseGeoStatistics]; nil when absent
}

// Extent is a range of the file. It is zero when absent or impossible. Older
// writers give a Bloom filter an offset but no length.
type Extent struct {
	Offset int64
	Length int32
}

// Statistics describes a column chunk's values.
type Statistics struct {
	// The bounds are views of the footer. They are nil only when absent. The
	// legacy pair was chosen by signed comparison, whatever the type.
	Min, Max, LegacyMin, LegacyMax []byte
	// The counts are -1 when absent or negative.
	NullCount, NaNCount int64
	// These say that the writer marked a bound as not being one of the values.
	MinInexact, MaxInexact bool
}

var blankChunk = Chunk{Type: NoType, Statistics: Statistics{NullCount: -1, NaNCount: -1}}

var columnMetaDataNeeds = []requirement{
	{1, "type"}, {4, "codec"}, {5, "num_values"}, {7, "total_compressed_size"}, {9, "data_page_offset"},
}

// NumChunks returns the number of column chunks, which in a sound file is the
// number of leaves in the schema.
func (g *RowGroup) NumChunks() int { return len(g.chunkStarts) }

// Chunk decodes the metadata of a column's chunk over *dst, without allocating.
func (g *RowGroup) Chunk(dst *Chunk, column int) error {
	*dst = blankChunk
	if uint(column) >= uint(len(g.chunkStarts)) {
		return errs.Corrupt("no chunk for column %d in a row group of %d", column, len(g.chunkStarts))
	}
	d := decoder{b: g.footer, pos: int(g.chunkStarts[column])}
	d.columnChunk(dst)
	return d.err
}

func (d *decoder) columnChunk(c *Chunk) {
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireBinary:
			c.ExternalFile = len(d.binary()) > 0
		case 3<<4 | wireStruct:
			d.columnMetaData(c)
		case 4<<4 | wireI64:
			c.OffsetIndex.Offset = d.i64()
		case 5<<4 | wireI32:
			c.OffsetIndex.Length = d.i32()
		case 6<<4 | wireI64:
			c.ColumnIndex.Offset = d.i64()
		case 7<<4 | wireI32:
			c.ColumnIndex.Length = d.i32()
		case 8<<4 | wireStruct, 9<<4 | wireBinary:
			c.Encrypted = true
			d.skip(f)
		default:
			d.skip(f)
		}
	}
	if c.Type == NoType && !c.Encrypted && !c.ExternalFile {
		d.fail(errs.Corrupt("ColumnChunk lacks the required field meta_data"))
	}
	c.BloomFilter.clearIfImpossible()
	c.ColumnIndex.clearIfImpossible()
	c.OffsetIndex.clearIfImpossible()
}

func (e *Extent) clearIfImpossible() {
	if e.Offset <= 0 || e.Length < 0 {
		*e = Extent{}
	}
}

func (d *decoder) columnMetaData(c *Chunk) {
	var seen fieldSet
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireI32:
			c.Type = typeOf(d.i32())
		case 2<<4 | wireList:
			for count, _ := d.list(wireI32); count > 0; count-- {
				c.Encodings |= Encoding(d.i32()).bit()
			}
		case 4<<4 | wireI32:
			c.Codec = Codec(d.i32())
		case 5<<4 | wireI64:
			c.NumValues = d.i64()
		case 6<<4 | wireI64:
			c.UncompressedSize = max(d.i64(), 0)
		case 7<<4 | wireI64:
			c.CompressedSize = d.i64()
		case 9<<4 | wireI64:
			c.DataPageOffset = d.i64()
		case 11<<4 | wireI64:
			c.DictionaryPageOffset = max(d.i64(), 0)
		case 12<<4 | wireStruct:
			d.statistics(&c.Statistics)
		case 13<<4 | wireList:
			c.DataPageEncodings = d.dataPageEncodings()
		case 14<<4 | wireI64:
			c.BloomFilter.Offset = d.i64()
		case 15<<4 | wireI32:
			c.BloomFilter.Length = d.i32()
		case 17<<4 | wireStruct:
			start := d.pos
			d.skip(f)
			c.Geo = d.b[start:d.pos]
		default:
			d.skip(f)
			continue
		}
		seen.add(f)
	}
	if c.NumValues == 0 {
		c.DataPageOffset = max(c.DataPageOffset, 0) // there may be no page to point at
	}
	d.require(seen, "ColumnMetaData", columnMetaDataNeeds)
	d.nonNegative("num_values", c.NumValues)
	d.nonNegative("total_compressed_size", c.CompressedSize)
	d.nonNegative("data_page_offset", c.DataPageOffset)
}

// dataPageEncodings reads a list of PageEncodingStats. The result is used to prove that no page has some
// encoding, so one invalid entry makes it empty.
func (d *decoder) dataPageEncodings() (set EncodingSet) {
	const pageType, encoding, numPages = 1, 2, 3
	const whole fieldSet = 1<<pageType | 1<<encoding | 1<<numPages
	invalid := false
	for count, _ := d.list(wireStruct); count > 0; count-- {
		s := d.scalars()
		switch page := PageType(s.i32[pageType]); {
		case s.seen&whole != whole, s.i32[numPages] < 0, page < DataPage, page > DataPageV2:
			invalid = true
		case s.i32[numPages] > 0 && (page == DataPage || page == DataPageV2):
			set |= Encoding(s.i32[encoding]).bit()
		}
	}
	if invalid {
		return 0
	}
	return set
}

func (d *decoder) statistics(s *Statistics) {
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireBinary:
			s.LegacyMax = d.binary()
		case 2<<4 | wireBinary:
			s.LegacyMin = d.binary()
		case 3<<4 | wireI64:
			s.NullCount = max(d.i64(), -1)
		case 5<<4 | wireBinary:
			s.Max = d.binary()
		case 6<<4 | wireBinary:
			s.Min = d.binary()
		case 7<<4 | wireFalse:
			s.MaxInexact = true
		case 8<<4 | wireFalse:
			s.MinInexact = true
		case 9<<4 | wireI64:
			s.NaNCount = max(d.i64(), -1)
		default:
			d.skip(f)
		}
	}
}
