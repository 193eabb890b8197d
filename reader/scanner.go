package reader

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/progress"
	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/file/fetch"
	"github.com/parqvec/parqvec/internal/scan/parallel"
	"github.com/parqvec/parqvec/vector"
)

// Batches scans the file, and yields its rows in order. Each batch is valid until the loop continues or
// ends. An error ends the loop.
func (f *File) Batches(ctx context.Context, opts Options) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		s, err := f.Scan(ctx, opts)
		if err != nil {
			yield(nil, err)
			return
		}
		defer s.Close()
		s.Batches()(yield)
	}
}

// ForEach scans the file in no particular order: see [Scanner.ForEach].
func (f *File) ForEach(ctx context.Context, opts Options, use func(*vector.Batch, Origin) error) error {
	s, err := f.Scan(ctx, opts)
	if err != nil {
		return err
	}
	defer s.Close()
	return s.ForEach(use)
}

// An Origin says where a batch of ForEach comes from.
type Origin struct {
	// Worker is below the scan's Threads. Calls with one number never overlap,
	// so an aggregate for each worker needs no lock.
	Worker   int
	RowGroup int
}

// A Scanner is one scan of a file, for one goroutine at a time. It must be closed.
type Scanner struct {
	ctx        context.Context
	file       *File
	opts       Options
	schema     *vector.Schema
	budget     *limit.Budget
	schedule   schedule
	workers    workers
	prefetcher *fetch.Prefetcher // nil unless the source is a ParallelSource

	lender  batchdata.Lender
	started bool
	queue   *parallel.Queue // nil while Next does the decoding itself
	err     error           // once set, every call of Next returns it
}

// Scan starts a scan, which ctx can cancel. It checks the options, and reads
// no page yet unless the footer's row counts contradict each other.
func (f *File) Scan(ctx context.Context, opts Options) (*Scanner, error) {
	opts, err := opts.checked(f)
	if err != nil {
		return nil, f.errorIn(err)
	}
	s := &Scanner{ctx: ctx, file: f, opts: opts, budget: f.limits.NewBudget(parallel.Threads(opts.Threads))}
	s.schedule.init(f, &s.opts)
	first, err := newGroupReader(ctx, f, &s.opts, &s.schedule.quota, s.budget)
	if err != nil {
		return nil, f.errorIn(err)
	}
	if err := first.recountFile(ctx); err != nil {
		first.release()
		return nil, err
	}
	s.announceRows(progress.From(ctx))
	s.schema, s.workers.readers = first.batch.Schema(), []*groupReader{first}
	if err := s.startPrefetching(); err != nil {
		s.Close()
		return nil, f.errorIn(err)
	}
	return s, nil
}

// Schema returns the columns of the scan's batches.
func (s *Scanner) Schema() *vector.Schema { return s.schema }

// Next returns the next batch, which is valid until Next or Close is called. A batch is never empty, and
// never crosses a row group. After the last one the error is io.EOF.
func (s *Scanner) Next() (batch *vector.Batch, err error) {
	s.lender.End()
	if s.err = cmp.Or(s.err, s.ctx.Err()); s.err != nil {
		return nil, s.err
	}
	if !s.started {
		s.started, s.queue = true, s.startQueue()
	}
	if s.queue != nil {
		batch, s.err = s.queue.Next()
	} else {
		batch, s.err = s.decodeNext()
	}
	if s.err != nil {
		return nil, s.err
	}
	return s.lender.Lend(batch), nil
}

func (s *Scanner) decodeNext() (*vector.Batch, error) {
	for g := s.workers.readers[0]; ; {
		if found, err := g.next(); found {
			return g.batch, nil
		} else if err != nil {
			return nil, err
		}
		t, ok := s.schedule.next()
		if !ok {
			return nil, io.EOF
		}
		if err := g.begin(s.ctx, t); err != nil {
			return nil, err
		}
	}
}

// Batches yields what Next returns, up to the end or the first error.
func (s *Scanner) Batches() iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		for {
			batch, err := s.Next()
			if err == io.EOF || !yield(batch, err) || err != nil { //nolint:errorlint // a source's EOF is a failure
				return
			}
		}
	}
}

// ForEach runs the whole scan, in place of Next. It calls use for each batch in no particular order, on
// the goroutine that decoded the batch, while it is in cache. The batch is valid until use returns. The
// first error stops the scan. A panic in use is raised again in the caller.
func (s *Scanner) ForEach(use func(*vector.Batch, Origin) error) error {
	if s.started {
		return errors.New("ForEach cannot follow Next, ForEach or Close")
	}
	s.started, s.err = true, errors.New("the scan has been run by ForEach")
	return s.job(0).Each(s.ctx, func(worker int, t task, batch *vector.Batch) error {
		return use(batch, Origin{Worker: worker, RowGroup: t.index})
	})
}

// Stats returns the scan's counters so far, including what workers have read ahead. It also works after Close.
func (s *Scanner) Stats() Stats {
	stats := s.workers.stats()
	stats.RowsSkippedByOffset = s.schedule.skippedByOffset()
	if s.prefetcher != nil {
		calls, bytes := s.prefetcher.Counts()
		stats.add(Stats{ReadCalls: calls, BytesRead: bytes})
	}
	return stats
}

var errScanClosed = errors.New("the scan is closed")

// Close ends the scan, waits for its workers to stop, and returns its buffers to the pool. It may
// be called more than once.
func (s *Scanner) Close() error {
	s.started, s.err = true, errScanClosed
	s.lender.End()
	if s.queue != nil {
		s.queue.Close()
	}
	if s.prefetcher != nil {
		s.prefetcher.Close()
	}
	for _, g := range s.workers.readers {
		if g != nil {
			g.release()
		}
	}
	return nil
}
