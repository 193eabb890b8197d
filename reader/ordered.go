package reader

import (
	"cmp"
	"slices"

	"github.com/parqvec/parqvec/internal/file/page"
	"github.com/parqvec/parqvec/internal/file/schema"
	"github.com/parqvec/parqvec/internal/scan/parallel"
)

// In an ordered scan, the batches of every task but the first wait in memory, so short tasks stay in cache
// and long ones do not. But a task boundary inside a page makes two workers decode that page. Most writers
// end the pages of all columns at the same rows, so short tasks that end there cost nothing extra.

// startQueue starts the workers of an ordered scan. It returns nil if the scan should run
// on the caller's goroutine.
func (s *Scanner) startQueue() *parallel.Queue {
	readAhead := cmp.Or(s.opts.ReadAhead, s.budget.Allow(parallel.DefaultReadAhead))
	job := s.job(readAhead)
	if job.Workers <= 1 {
		return nil
	}
	d := &s.schedule
	if d.minRows == 0 { // row groups stay whole
		return job.InOrder(s.ctx, readAhead)
	}
	// readAhead has space for one task of maxRows per worker, but the first task's batches are consumed at once.
	needed := readAhead - readAhead/int64(job.Workers)
	if pageRows := s.commonPageRows(); pageRows > 0 && pageRows <= min(d.maxRows, d.rowsLeft/int64(job.Workers)) {
		taskRows := max(1, (d.minRows+pageRows/2)/pageRows) * pageRows
		needed = int64(float64(readAhead) * min(1, 2*float64(taskRows)/float64(d.maxRows))) // two tasks for each worker
		d.minRows, job.Next = 0, cutAtMultiples(job.Next, taskRows)
	}
	return job.InOrder(s.ctx, cmp.Or(s.opts.ReadAhead, needed))
}

// cutAtMultiples splits the tasks from next into parts that end at multiples of numRows.
func cutAtMultiples(next func() (task, bool), numRows int64) func() (task, bool) {
	var rest task
	return func() (_ task, ok bool) {
		if rest.part.Start == rest.part.End {
			if rest, ok = next(); !ok {
				return task{}, false
			}
		}
		t := rest
		t.part.End = t.part.Start + min(t.part.End-t.part.Start, numRows-t.part.Start%numRows)
		rest.part.Start, rest.first = t.part.End, false
		return t, true
	}
}

// commonPageRows returns the rows per page of the largest columns, sampled from the first row group. It
// returns 0 if they differ, or if sampling would not pay.
func (s *Scanner) commonPageRows() (pageRows int64) {
	const maxProbed = 4
	g := s.workers.readers[0]
	index, ok := s.schedule.group(0)
	// With a filter few rows wait in memory, and remote reads are too slow for sampling.
	if !ok || g.filter != nil || !g.indexFetcher.IsLocal() {
		return 0
	}
	var chunks []page.Chunk
	for i := range g.columns {
		g.columns[i].EachLeaf(func(leaf *schema.Node) {
			if chunk, err := s.file.locate(s.ctx, index, leaf); err == nil { // an error is for the scan to report
				chunks = append(chunks, chunk)
			}
		})
	}
	slices.SortFunc(chunks, func(a, b page.Chunk) int { return cmp.Compare(b.UncompressedSize, a.UncompressedSize) })
	g.indexFetcher.Context = s.ctx
	for i, chunk := range chunks[:min(len(chunks), maxProbed)] {
		rows := page.RegularRows(g.indexFetcher, chunk)
		if i > 0 && rows != pageRows {
			return 0
		}
		pageRows = rows
	}
	return pageRows
}
