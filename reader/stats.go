package reader

// Stats count the work of a scan.
type Stats struct {
	// RowGroupsRead counts the row groups that held a chosen row.
	RowGroupsRead int64

	// PagesRead counts the data pages that were decoded, and PagesSkipped those
	// that were passed over by their headers.
	PagesRead, PagesSkipped int64

	// RowsReturned counts the rows of the batches so far.
	RowsReturned int64

	// ReadCalls and BytesRead count the reads from the source, but not those that opened the file.
	ReadCalls, BytesRead int64
}
