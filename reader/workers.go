package reader

import (
	"context"
	"math"
	"sync"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/vector"
)

// minLeafBytes are worth what a worker spends on each leaf before it decodes a value.
const minLeafBytes = 4 << 10

// workers holds the group readers of a scan, one for each worker.
type workers struct {
	readers []*groupReader // nil until a worker has a task

	mu        sync.Mutex
	published []Stats // by each reader, if there are several
}

func (w *workers) publish(worker int) {
	if len(w.readers) > 1 {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.published[worker] = w.readers[worker].stats()
	}
}

func (w *workers) stats() (total Stats) {
	if len(w.readers) == 1 {
		total = w.readers[0].stats()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, stats := range w.published {
		total.add(stats)
	}
	total.PagesSkipped = max(0, total.PagesSkipped-total.PagesSkippedByPageIndex)
	return total
}

// job divides the scan among as many workers as it is worth. If readAhead is
// not 0, the batches of all tasks in progress should fit in that many bytes.
func (s *Scanner) job(readAhead int64) parallel.Job[task] {
	job := parallel.Job[task]{Workers: 1, Next: s.schedule.next, Run: s.runTask}
	// Only one reader can tell which survivor of a filter is the nth.
	if parallel.Threads(s.opts.Threads) == 1 || s.opts.Filter != nil && (s.opts.Offset > 0 || s.opts.Limit != nil) {
		return job
	}
	g := s.workers.readers[0]
	numRows, numGroups, bytesPerRow := s.estimate(g)
	work := parallel.Work{
		Threads: s.opts.Threads, Tasks: math.MaxInt32,
		Bytes: float64(numRows) * bytesPerRow, TaskBytes: max(parallel.MinTaskBytes, minLeafBytes*float64(len(g.chunks))),
	}
	// A look-up needs few pages of a row group, and would find them once for each part.
	// From a slow source, the pages before each part would be fetched again.
	keepsGroupsWhole := g.filter != nil && g.filter.isLookup || s.prefetcher != nil
	if keepsGroupsWhole {
		work.Tasks = numGroups
	}
	job.Workers = work.Workers()
	if job.Workers == 1 {
		return job
	}
	if d := &s.schedule; !keepsGroupsWhole {
		d.numWorkers, d.rowsLeft = job.Workers, numRows
		d.minRows, d.maxRows = int64(1+work.TaskBytes/bytesPerRow), math.MaxInt64
		if readAhead > 0 {
			d.maxRows = int64(float64(readAhead) / float64(job.Workers) / bytesPerRow)
		}
	}
	s.workers.readers = append(s.workers.readers, make([]*groupReader, job.Workers-1)...)
	s.workers.published = make([]Stats, job.Workers)
	return job
}

// estimate sizes the scan from the footer alone.
func (s *Scanner) estimate(g *groupReader) (numRows int64, numGroups int, bytesPerRow float64) {
	var ranges []RowRange
	q := s.schedule.quota
	for sequence := 0; q.limit > 0; sequence++ {
		index, ok := s.schedule.group(sequence)
		if !ok {
			break
		}
		if ranges = s.opts.chosen(ranges[:0], s.file, index, &q); len(ranges) == 0 || g.filter != nil && g.filter.statisticsRuleOut(index) {
			continue
		}
		if numGroups++; numGroups == 1 {
			bytesPerRow = g.decodedBytesPerRow(index)
		}
		numRows += min(countRows(ranges), math.MaxInt64-numRows)
	}
	return numRows, numGroups, bytesPerRow
}

func (s *Scanner) runTask(ctx context.Context, worker int, t task, emit func(*vector.Batch) error) (err error) {
	g := s.workers.readers[worker]
	if g == nil {
		if g, err = newGroupReader(ctx, s.file, &s.opts, nil, s.budget.ForThread()); err != nil {
			return err
		}
		g.prefetcher = s.prefetcher
		// All batches of a scan have the very same schema.
		g.batch, s.workers.readers[worker] = batchdata.View(s.schema, &g.data), g
	}
	defer s.workers.publish(worker)
	if err := g.begin(ctx, t); err != nil {
		return err
	}
	for {
		if found, err := g.next(); !found {
			return err
		}
		s.workers.publish(worker)
		if err := emit(g.batch); err != nil {
			return err
		}
	}
}
