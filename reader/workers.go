package reader

import (
	"context"
	"math"
	"sync"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/vector"
)

// minLeafBytes is the least that a task should decode per leaf column, to repay a worker's
// setup cost for that column.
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

// job divides the scan among as many workers as its size justifies. If readAhead is not 0, the batches of
// all tasks in progress should fit in that many bytes.
func (s *Scanner) job(readAhead int64) parallel.Job[task] {
	job := parallel.Job[task]{Workers: 1, Next: s.schedule.next, Run: s.runTask}
	// With a filter, an offset or a limit counts matching rows in order, which takes a single reader.
	if parallel.Threads(s.opts.Threads) == 1 || s.opts.Filter != nil && (s.opts.Offset > 0 || s.opts.Limit != nil) {
		return job
	}
	g := s.workers.readers[0]
	numRows, groups, bytesPerRow := s.estimate(g)
	work := parallel.Work{
		Threads: s.opts.Threads, Tasks: math.MaxInt32,
		Bytes: float64(numRows) * bytesPerRow, TaskBytes: max(parallel.MinTaskBytes, minLeafBytes*float64(len(g.chunks))),
	}
	// Splitting a row group would make a look-up search for its few pages once per part.
	keepsGroupsWhole := g.filter != nil && g.filter.isLookup
	if s.prefetcher != nil && !keepsGroupsWhole {
		keepsGroupsWhole = len(groups) >= work.Workers() || !s.holdInMemory(g, groups)
	}
	if keepsGroupsWhole {
		work.Tasks = len(groups)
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

// holdInMemory makes the prefetcher keep the bytes of all row groups, if they fit. Without that, workers that share
// a row group would each fetch the pages before their part again.
func (s *Scanner) holdInMemory(g *groupReader, groups []int) bool {
	var bytes float64
	for _, index := range groups {
		bytes += g.storedBytes(index)
	}
	return s.prefetcher.HoldAll(bytes)
}

// estimate sizes the scan from the footer alone, and returns the row groups that it will open.
func (s *Scanner) estimate(g *groupReader) (numRows int64, groups []int, bytesPerRow float64) {
	var ranges []RowRange
	q := s.schedule.quota
	for sequence := 0; q.limit > 0; sequence++ {
		index, ok := s.schedule.group(sequence)
		if !ok {
			break
		}
		ranges = s.opts.chosen(ranges[:0], s.file, index, &q)
		if len(ranges) == 0 || g.filter != nil && g.filter.statisticsRuleOut(index) {
			continue
		}
		groups = append(groups, index)
		if len(groups) == 1 {
			bytesPerRow = g.decodedBytesPerRow(index)
		}
		numRows += min(countRows(ranges), math.MaxInt64-numRows)
	}
	return numRows, groups, bytesPerRow
}

func (s *Scanner) runTask(ctx context.Context, worker int, t task, emit func(*vector.Batch) error) (err error) {
	g := s.workers.readers[worker]
	if g == nil {
		if g, err = newGroupReader(ctx, s.file, &s.opts, nil, s.budget.ForThread()); err != nil {
			return err
		}
		g.prefetcher = s.prefetcher
		// All batches of a scan share one *Schema.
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
