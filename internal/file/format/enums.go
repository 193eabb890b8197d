package format

import (
	"fmt"
	"iter"
	"math"
	"math/bits"
)

// enumName returns names[value], or the like of "Codec(12)" if there is none.
func enumName(enum string, value int, names ...string) string {
	if value >= 0 && value < len(names) && names[value] != "" {
		return names[value]
	}
	return fmt.Sprintf("%s(%d)", enum, value)
}

// Type is a physical type.
type Type int8

// The physical types. A group has NoType.
const (
	NoType Type = iota - 1
	Boolean
	Int32
	Int64
	Int96
	Float
	Double
	ByteArray
	FixedLenByteArray
)

// typeOf narrows a stored type number. Numbers that do not fit all become one unknown type.
func typeOf(number int32) Type { return Type(min(uint32(number), math.MaxInt8)) }

func (t Type) String() string {
	if t == NoType {
		return "NONE"
	}
	return enumName("Type", int(t),
		"BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY")
}

// Repetition says how often a field occurs in its parent.
type Repetition int32

// The repetitions.
const (
	Required Repetition = iota
	Optional
	Repeated
)

func (r Repetition) String() string {
	return enumName("Repetition", int(r), "REQUIRED", "OPTIONAL", "REPEATED")
}

// Encoding is the layout of a page's values or levels.
type Encoding int32

// The encodings.
const (
	Plain Encoding = iota
	_              // GROUP_VAR_INT was never used
	PlainDictionary
	RLE
	BitPacked
	DeltaBinaryPacked
	DeltaLengthByteArray
	DeltaByteArray
	RLEDictionary
	ByteStreamSplit
	ALP
)

func (e Encoding) String() string {
	return enumName("Encoding", int(e), "PLAIN", "", "PLAIN_DICTIONARY", "RLE", "BIT_PACKED", "DELTA_BINARY_PACKED",
		"DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY", "RLE_DICTIONARY", "BYTE_STREAM_SPLIT", "ALP")
}

// EncodingSet has a bit for each encoding. Numbers outside 0 to 62 share bit
// 63, so a set with an unknown member never passes for one without.
type EncodingSet uint64

func (e Encoding) bit() EncodingSet { return 1 << min(uint32(e), 63) }

// All yields the members in ascending order.
func (s EncodingSet) All() iter.Seq[Encoding] {
	return func(yield func(Encoding) bool) {
		for rest := uint64(s); rest != 0; rest &= rest - 1 {
			if !yield(Encoding(bits.TrailingZeros64(rest))) {
				return
			}
		}
	}
}

// Codec is the compression of a column chunk's pages.
type Codec int32

// The codecs.
const (
	Uncompressed Codec = iota
	Snappy
	Gzip
	LZO
	Brotli
	LZ4
	Zstd
	LZ4Raw
)

func (c Codec) String() string {
	return enumName("Codec", int(c), "UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW")
}

// PageType says what a page holds.
type PageType int32

// The page types.
const (
	DataPage PageType = iota
	IndexPage
	DictionaryPage
	DataPageV2
)

func (t PageType) String() string {
	return enumName("PageType", int(t), "DATA_PAGE", "INDEX_PAGE", "DICTIONARY_PAGE", "DATA_PAGE_V2")
}

// ColumnOrder is the order by which a column's minima and maxima were chosen.
type ColumnOrder int8

// The column orders, numbered as in their Thrift union.
const (
	OrderUnknown ColumnOrder = iota // absent or unknown
	OrderTypeDefined
	OrderIEEE754Total
	OrderInt96Timestamp
)

func (o ColumnOrder) String() string {
	return enumName("ColumnOrder", int(o), "UNKNOWN", "TYPE_ORDER", "IEEE_754_TOTAL_ORDER", "INT96_TIMESTAMP_ORDER")
}

// TimeUnit is the unit of a time or timestamp.
type TimeUnit int8

// The time units, numbered as in their Thrift union.
const (
	Millis TimeUnit = iota + 1
	Micros
	Nanos
)

func (u TimeUnit) String() string {
	return enumName("TimeUnit", int(u), "", "MILLIS", "MICROS", "NANOS")
}
