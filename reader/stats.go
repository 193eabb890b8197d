package reader

// Stats count the work of a scan. A page that two workers share counts twice.
type Stats struct {
	// RowGroupsRead counts the row groups that held a chosen row and that no step of pruning ruled out.
	RowGroupsRead int64

	// These count the row groups that each step of pruning ruled out.
	RowGroupsSkippedByStatistics   int64
	RowGroupsSkippedByBloomFilters int64
	RowGroupsSkippedByDictionaries int64
	RowGroupsSkippedByPageIndex    int64

	// PagesRead counts the data pages that were decoded.
	PagesRead int64
	// PagesSkippedByPageIndex counts those that the page index ruled out, in the row groups that were read.
	PagesSkippedByPageIndex int64
	// PagesSkipped counts the other skipped pages, which held no chosen row or no row that passed the filter.
	PagesSkipped int64

	// RowsDecoded counts the rows that were passed to the filter or, without a filter, decoded into batches.
	RowsDecoded int64
	// RowsSkippedByOffset counts the rows that passed, but were left out for Offset.
	RowsSkippedByOffset int64
	// RowsReturned counts the rows of the batches so far.
	RowsReturned int64

	// ReadCalls and BytesRead count the reads from the source, but not those that opened the file.
	ReadCalls, BytesRead int64
}

func (s *Stats) add(other Stats) {
	s.PagesRead += other.PagesRead
	s.PagesSkipped += other.PagesSkipped
	s.RowsDecoded += other.RowsDecoded
	s.RowsReturned += other.RowsReturned
	s.ReadCalls += other.ReadCalls
	s.BytesRead += other.BytesRead
	s.RowGroupsRead += other.RowGroupsRead
	s.RowGroupsSkippedByStatistics += other.RowGroupsSkippedByStatistics
	s.RowGroupsSkippedByBloomFilters += other.RowGroupsSkippedByBloomFilters
	s.RowGroupsSkippedByDictionaries += other.RowGroupsSkippedByDictionaries
	s.RowGroupsSkippedByPageIndex += other.RowGroupsSkippedByPageIndex
	s.PagesSkippedByPageIndex += other.PagesSkippedByPageIndex
}
