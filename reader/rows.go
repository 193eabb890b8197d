package reader

import "sort"

// rowsOf appends the ranges that lie in a row group to dst, counted from its first row.
func (f *File) rowsOf(dst []RowRange, rowGroup int, ranges []RowRange) []RowRange {
	first, end := f.firstRows[rowGroup], f.firstRows[rowGroup+1]
	if ranges == nil {
		ranges = []RowRange{{first, end}}
	}
	from := sort.Search(len(ranges), func(i int) bool { return ranges[i].End > first })
	for _, r := range ranges[from:] {
		if r.Start >= end {
			break
		}
		if r = (RowRange{max(r.Start, first) - first, min(r.End, end) - first}); r.Start < r.End {
			dst = append(dst, r)
		}
	}
	return dst
}

// A quota is what remains of a scan's offset and limit.
type quota struct{ offset, limit int64 }

// take returns the part of the next rows that is to be returned.
func (q *quota) take(r RowRange) RowRange {
	skipped := min(q.offset, r.End-r.Start)
	taken := min(q.limit, r.End-r.Start-skipped)
	q.offset -= skipped
	q.limit -= taken
	return RowRange{r.Start + skipped, r.Start + skipped + taken}
}

// takeAll is take for several ranges, in place.
func (q *quota) takeAll(ranges []RowRange) []RowRange {
	kept := ranges[:0]
	for _, r := range ranges {
		if r = q.take(r); r.Start < r.End {
			kept = append(kept, r)
		}
	}
	return kept
}

// A rowCursor deals out the chosen rows of a row group, a batch at a time.
type rowCursor struct {
	ranges []RowRange
	next   int   // the first range with a row left; it is cut down as it is used
	row    int64 // after the last row dealt out
}

// A run is some rows to pass over, and then some to read.
type run struct {
	skip int64
	read int
}

func (c *rowCursor) done() bool { return c.next == len(c.ranges) }

// deal appends runs that read up to maxRows rows to dst, and counts those rows.
func (c *rowCursor) deal(dst []run, maxRows int) (runs []run, numRows int) {
	for !c.done() && numRows < maxRows {
		r := &c.ranges[c.next]
		n := min(r.End-r.Start, int64(maxRows-numRows))
		dst = append(dst, run{skip: r.Start - c.row, read: int(n)})
		numRows += int(n)
		r.Start += n
		if c.row = r.Start; r.Start == r.End {
			c.next++
		}
	}
	return dst, numRows
}
