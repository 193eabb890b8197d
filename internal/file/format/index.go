package format

import "github.com/parqvec/parqvec/internal/base/errs"

// A PageLocation places one data page of a column chunk.
type PageLocation struct {
	Offset   int64
	Size     int32 // with the header
	FirstRow int64 // counted within the row group
}

var pageLocationNeeds = []requirement{{1, "offset"}, {2, "compressed_page_size"}, {3, "first_row_index"}}

// ParseOffsetIndex appends the page locations of the OffsetIndex in b to dst. It does not check their values.
func ParseOffsetIndex(dst []PageLocation, b []byte) ([]PageLocation, error) {
	d := decoder{b: b}
	for f := d.next(noField); f != noField; f = d.next(f) {
		if f != 1<<4|wireList {
			d.skip(f)
			continue
		}
		count, _ := d.list(wireStruct)
		for ; count > 0 && d.err == nil; count-- {
			dst = append(dst, d.pageLocation())
		}
	}
	return dst, d.err
}

func (d *decoder) pageLocation() (page PageLocation) {
	var seen fieldSet
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireI64:
			page.Offset = d.i64()
		case 2<<4 | wireI32:
			page.Size = d.i32()
		case 3<<4 | wireI64:
			page.FirstRow = d.i64()
		default:
			d.skip(f)
			continue
		}
		seen.add(f)
	}
	d.require(seen, "PageLocation", pageLocationNeeds)
	return page
}

// A ColumnIndex has the statistics of each data page of a column chunk.
type ColumnIndex struct {
	NullPages             []bool
	Min, Max              [][]byte // views of the parsed bytes
	NullCounts, NaNCounts []int64  // empty when absent
	Order                 BoundaryOrder
}

// A BoundaryOrder says how the minima, and the maxima, of a ColumnIndex follow one another.
type BoundaryOrder int32

// Any other value promises no order.
const (
	Ascending  BoundaryOrder = 1
	Descending BoundaryOrder = 2
)

// ParseColumnIndex decodes b over *dst, reusing its slices. They all have one length.
func ParseColumnIndex(dst *ColumnIndex, b []byte) error {
	*dst = ColumnIndex{dst.NullPages[:0], dst.Min[:0], dst.Max[:0], dst.NullCounts[:0], dst.NaNCounts[:0], 0}
	d := decoder{b: b}
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireList:
			dst.NullPages = d.bools(dst.NullPages)
		case 2<<4 | wireList:
			dst.Min = listOf(&d, dst.Min, wireBinary, d.binary)
		case 3<<4 | wireList:
			dst.Max = listOf(&d, dst.Max, wireBinary, d.binary)
		case 4<<4 | wireI32:
			dst.Order = BoundaryOrder(d.i32())
		case 5<<4 | wireList:
			dst.NullCounts = listOf(&d, dst.NullCounts, wireI32, d.i64)
		case 8<<4 | wireList:
			dst.NaNCounts = listOf(&d, dst.NaNCounts, wireI32, d.i64)
		default:
			d.skip(f)
		}
	}
	n := len(dst.NullPages)
	fits := func(counts []int64) bool { return len(counts) == 0 || len(counts) == n }
	if len(dst.Min) != n || len(dst.Max) != n || !fits(dst.NullCounts) || !fits(dst.NaNCounts) {
		d.fail(errs.Corrupt("the lists of a ColumnIndex differ in length"))
	}
	return d.err
}

func listOf[T any](d *decoder, dst []T, wire byte, element func() T) []T {
	count, _ := d.list(wire)
	for ; count > 0 && d.err == nil; count-- {
		dst = append(dst, element())
	}
	return dst
}

// bools reads a list that states either boolean wire type, and writes false as 0 or as 2.
func (d *decoder) bools(dst []bool) []bool {
	wire := byte(wireTrue)
	if d.left() > 0 && d.b[d.pos]&15 == wireFalse {
		wire = wireFalse
	}
	return listOf(d, dst, wire, func() bool { return d.byte() == wireTrue })
}

// ParseBloomHeader returns the size of the BloomFilterHeader at the start of b,
// and that of the bitset behind it. It is an error unless the filter is of the
// one kind that the format defines: split blocks, xxHash, uncompressed.
func ParseBloomHeader(b []byte) (headerSize, bitsetSize int, err error) {
	d, numKnown := decoder{b: b}, 0
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch f {
		case 1<<4 | wireI32:
			bitsetSize = int(d.i32())
		case 2<<4 | wireStruct, 3<<4 | wireStruct, 4<<4 | wireStruct:
			numKnown += int(d.unionMember(1))
		default:
			d.skip(f)
		}
	}
	if numKnown != 3 {
		d.fail(errs.Unsupported("unsupported kind of Bloom filter"))
	}
	return d.pos, bitsetSize, d.err
}
