package testfile

// Options say how a file is written. The zero value gives one row group of
// uncompressed PLAIN pages of version 1, and no optional metadata.
type Options struct {
	// Default applies to the columns that Columns does not name.
	Default ColumnOptions
	// Columns replaces Default for a leaf, or for all leaves of a group, by its
	// dotted path in the Parquet schema: "tags" or "tags.list.element".
	Columns map[string]ColumnOptions

	// RowGroupRows is the most rows in a row group; 0 sets no limit.
	RowGroupRows int
	// EmptyRowGroups adds row groups of no rows before, between and after the others.
	EmptyRowGroups bool

	// CreatedBy names the writer in the footer, in place of this package.
	CreatedBy string
	// Metadata is the footer's key-value metadata.
	Metadata map[string]string

	// Encryption is nil for a file that is not encrypted.
	Encryption *Encryption

	// BendPage may change each page before it is compressed and written.
	BendPage func(*Page)
	// BendIndex may change a chunk's page index. columnIndex is nil if there is none.
	BendIndex func(column string, rowGroup int, columnIndex, offsetIndex Struct)
	// BendFooter may change the FileMetaData before it is encoded.
	BendFooter func(footer Struct)
}

// ColumnOptions say how a leaf column is written. An option that does not
// apply to the column's type is ignored, and none changes the logical type.
type ColumnOptions struct {
	Codec Codec
	// Encoding is that of the values. A type that does not take it is PLAIN.
	Encoding Encoding
	// DictionaryLimit makes pages fall back to PLAIN, from the first one that
	// starts with so many entries in the dictionary; 0 sets no limit.
	DictionaryLimit int

	PageV2 bool
	// PageValues ends a page after so many values, nulls included, and the rest
	// of their last row. 0 means 20,000.
	PageValues int
	// SplitRows ends a page even inside a row. The specification allows that
	// only for pages of version 1 that have no page index.
	SplitRows bool
	// BitPackedLevels gives pages of version 1 the deprecated BIT_PACKED levels.
	BitPackedLevels bool
	CRC             bool

	Decimal DecimalStorage
	// DecimalSize widens decimals of fixed length to so many bytes.
	DecimalSize int
	// Int96 stores timestamps of microseconds in UTC as INT96.
	Int96 bool
	// ConvertedOnly leaves out the logical type where a converted type says the same.
	ConvertedOnly bool

	// Statistics are written for the chunk and in each page header.
	Statistics    bool
	EncodingStats bool
	PageIndex     bool
	BloomFilter   bool
}

// DecimalStorage picks the physical type of a decimal.
type DecimalStorage int

// A precision too great for the integer asked for gets the next storage that holds it.
const (
	DecimalInt32 DecimalStorage = iota
	DecimalInt64
	DecimalFixed
	DecimalByteArray // each value in as few bytes as hold it
)
