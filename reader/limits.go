package reader

// Limits bound the resources that a file can make the reader use. Exceeding one gives an
// error that matches [ErrLimit] and names the field. A field of 0 has its default, which is
// above what real files need.
type Limits struct {
	// FooterBytes bounds the footer. The default is 512 MiB.
	FooterBytes int64

	// SchemaDepth bounds the nesting of groups, of which a list or a map takes
	// two. The default is 1,000, and it cannot be raised above 10,000.
	SchemaDepth int64

	// Columns bounds the stored columns of the schema, and the groups that hold
	// them. The default is 1,000,000.
	Columns int64

	// PageBytes bounds a page that a scan decodes, compressed and not. The default is 1.5 GiB.
	PageBytes int64

	// ListLength bounds the elements that one row has in a list or a map, including those of nested lists.
	// The default is 100,000,000.
	ListLength int64

	// ScanBytes bounds the reads, pages, dictionaries and batches that one scan
	// holds, on all its threads together. The default is 4 GiB for each thread.
	// Under a low limit, a scan makes smaller reads and shorter batches.
	ScanBytes int64

	// LogBytes is for package scanexec. It bounds the part of a table's log that makes one version, once
	// that is decompressed, and the deleted rows of each data file. The default is 16 GiB.
	LogBytes int64
}
