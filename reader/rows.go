package reader

import (
	"cmp"
	"sort"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// rowsOf appends the ranges that lie in a row group to dst, counted from its first row.
func (f *File) rowsOf(dst []RowRange, rowGroup int, ranges []RowRange) []RowRange {
	first, end := f.firstRows[rowGroup], f.firstRows[rowGroup+1]
	if ranges == nil {
		ranges = []RowRange{{first, end}}
	}
	for _, r := range overlapping(ranges, RowRange{first, end}) {
		r = RowRange{max(r.Start, first) - first, min(r.End, end) - first}
		if r.Start < r.End {
			dst = append(dst, r)
		}
	}
	return dst
}

// overlapping returns those of the ascending ranges that reach into r.
func overlapping(ranges []RowRange, r RowRange) []RowRange {
	ranges = ranges[sort.Search(len(ranges), func(i int) bool { return ranges[i].End > r.Start }):]
	return ranges[:sort.Search(len(ranges), func(i int) bool { return ranges[i].Start >= r.End })]
}

// intersect appends to common the parts of ranges that lie within bounds, which holds pairs of start and end.
func intersect(common, ranges []RowRange, bounds ...int64) []RowRange {
	for i := 0; i < len(bounds); i += 2 {
		for _, r := range overlapping(ranges, RowRange{bounds[i], bounds[i+1]}) {
			common = append(common, RowRange{max(r.Start, bounds[i]), min(r.End, bounds[i+1])})
		}
	}
	return common
}

func countRows(ranges []RowRange) (n int64) {
	for _, r := range ranges {
		n += r.End - r.Start
	}
	return n
}

// A quota is what remains of a scan's offset and limit.
type quota struct{ offset, limit int64 }

// take says how many of the next n rows to leave out, and how many to return after those.
func (q *quota) take(n int64) (skipped, taken int64) {
	skipped = min(q.offset, n)
	taken = min(q.limit, n-skipped)
	q.offset -= skipped
	q.limit -= taken
	return skipped, taken
}

// takeRanges cuts ranges down to the rows to return, in place.
func (q *quota) takeRanges(ranges []RowRange) []RowRange {
	kept := ranges[:0]
	for _, r := range ranges {
		if skipped, taken := q.take(r.End - r.Start); taken > 0 {
			kept = append(kept, RowRange{r.Start + skipped, r.Start + skipped + taken})
		}
	}
	return kept
}

// takeBits applies the offset and limit to a bitmap of rows, in place, and returns how many remain.
func (q *quota) takeBits(rows []uint64) int {
	count := int64(kernel.Count(rows))
	skipped, taken := q.take(count)
	if skipped+taken < count {
		end := kernel.Select(rows, int(skipped+taken))
		rows[end>>6] &= 1<<(end&63) - 1
		clear(rows[end>>6+1:])
	}
	if skipped > 0 {
		last := kernel.Select(rows, int(skipped-1))
		rows[last>>6] &^= 2<<(last&63) - 1
		clear(rows[:last>>6])
	}
	return int(taken)
}

// A run is consecutive rows of a row group, of which a batch takes all or some.
type run struct {
	start   int64
	numRows int
	mask    []uint64 // the selected rows; nil for all
}

func (r run) end() int64 { return r.start + int64(r.numRows) }

// A rowCursor iterates over the chosen rows of a row group.
type rowCursor struct {
	ranges []RowRange
	next   int // the first range with a row left; its Start advances as rows are taken
}

func (c *rowCursor) done() bool { return c.next == len(c.ranges) }

// run takes up to maxRows rows of the next range.
func (c *rowCursor) run(maxRows int) run {
	r := &c.ranges[c.next]
	taken := run{start: r.Start, numRows: int(min(r.End-r.Start, int64(maxRows)))}
	r.Start = taken.end()
	if r.Start == r.End {
		c.next++
	}
	return taken
}

// denseRanges is the number of ranges in one window from which it is cheaper to decode the whole window
// and compact it by a mask than to read each range.
const denseRanges = 16

func (c *rowCursor) isDense() bool {
	last := c.next + denseRanges - 1
	return last < len(c.ranges) && c.ranges[last].Start-c.ranges[c.next].Start < maxWindow
}

// takeRows makes the runs of the next batch of a scan without a filter.
func (g *groupReader) takeRows() {
	maxRows := g.size.rows
	for i := 0; i < len(g.columns) && g.size.hasLongValues(); i++ {
		maxRows = min(maxRows, cmp.Or(g.columns[i].RowsInLongPage(), maxRows))
	}
	for used := 0; !g.rows.done() && g.data.Rows < maxRows; {
		rowsLeft := maxRows - g.data.Rows
		if !g.rows.isDense() {
			r := g.rows.run(rowsLeft)
			g.runs, g.data.Rows = append(g.runs, r), g.data.Rows+r.numRows
			continue
		}
		if used == 0 {
			mem.Reuse(&g.masks, maxWindows*kernel.Words(maxWindow))
		}
		span := min(rowsLeft, maxWindow)
		if used+kernel.Words(span) > len(g.masks) {
			break
		}
		w := g.rows.windowIn(g.masks[used:][:kernel.Words(span)], span)
		g.runs, g.data.Rows, used = append(g.runs, w), g.data.Rows+kernel.Count(w.mask), used+len(w.mask)
	}
	g.counts.RowsDecoded += int64(g.data.Rows)
}

// window takes the rows that lie within maxRows of the next one, and marks them in *mask.
func (c *rowCursor) window(mask *[]uint64, maxRows int) run {
	mem.Reuse(mask, kernel.Words(maxRows))
	return c.windowIn(*mask, maxRows)
}

func (c *rowCursor) windowIn(mask []uint64, maxRows int) run {
	clear(mask)
	w := run{start: c.ranges[c.next].Start}
	for !c.done() && c.ranges[c.next].Start-w.start < int64(maxRows) {
		at := int(c.ranges[c.next].Start - w.start)
		n := c.run(maxRows - at).numRows
		kernel.Fill(mask, at, n)
		w.numRows = at + n
	}
	w.mask = mask[:kernel.Words(w.numRows)]
	return w
}
