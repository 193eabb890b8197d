package parallel

import (
	"context"
	"io"
	"runtime"
	"sync"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// DefaultReadAhead is the default byte budget for the batches that wait in a queue.
const DefaultReadAhead = 64 << 20

// tasksAhead is how many unread tasks there may be for each worker. It bounds the
// read-ahead when tasks produce too few batches to use up the byte budget.
const tasksAhead = 4

// A Queue delivers a job's batches in the order of its tasks. It retains each batch, by sharing its
// reference-counted buffers and copying the rest. Workers block while the queued batches exceed the byte
// budget. The oldest task never blocks on the batches of later ones, so the queue cannot deadlock.
type Queue struct {
	cancel    context.CancelFunc
	workers   sync.WaitGroup
	maxPinned int64 // by one batch: see column.Retained

	mu                sync.Mutex
	canRead, canWrite sync.Cond // wake the reader and the workers, respectively
	tasks             []*output // started, and not yet fully read
	noMoreTasks       bool
	closed            bool
	isReaderWaiting   bool
	budget            int64 // bytes left

	current *entry // the batch that Next last returned; only the reader uses it
}

// An output is the batches of one task that are still to be read, as a linked list.
type output struct {
	first, last *entry
	done        bool
	outcome     outcome
}

type entry struct {
	data column.Retained
	view *vector.Batch
	next *entry
}

var entries = sync.Pool{New: func() any { return new(entry) }}

func (e *entry) release() {
	e.data.Release()
	e.next = nil
	entries.Put(e)
}

// InOrder starts the job. The queue must be closed.
func (j Job[T]) InOrder(ctx context.Context, budget int64) *Queue {
	q := &Queue{budget: budget, maxPinned: budget / 2}
	q.canRead.L, q.canWrite.L = &q.mu, &q.mu
	ctx, q.cancel = context.WithCancel(ctx)
	for worker := range j.Workers {
		start(ctx, &q.workers, worker, func(ctx context.Context) {
			var task T
			var out *output
			next := func() (ok bool) { task, ok = j.Next(); return ok }
			emit := func(batch *vector.Batch) error { return q.put(out, batch) }
			for failed := false; !failed; {
				if out = q.claim(next, j.Workers*tasksAhead); out == nil {
					return
				}
				guard(func() error { return j.Run(ctx, worker, task, emit) }, func(o outcome) {
					failed = o.err != nil
					q.finish(out, o)
				})
			}
		})
	}
	return q
}

// claim starts the next task and adds its output to the queue, or returns nil if there is none.
func (q *Queue) claim(next func() bool, maxTasks int) *output {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.tasks) >= maxTasks && !q.closed {
		q.canWrite.Wait()
	}
	q.noMoreTasks = q.noMoreTasks || q.closed || !next()
	if q.noMoreTasks {
		q.canRead.Signal()
		return nil
	}
	q.tasks = append(q.tasks, new(output))
	return q.tasks[len(q.tasks)-1]
}

// put adds a batch, and then waits until the budget allows another. It waits afterwards because
// the pages that the batch pins cost no extra memory until the worker moves on.
func (q *Queue) put(out *output, batch *vector.Batch) error {
	e := entries.Get().(*entry)
	e.data.Retain(batchdata.Of(batch), q.maxPinned)
	if e.view == nil || e.view.Schema() != batch.Schema() {
		e.view = batchdata.View(batch.Schema(), &e.data.Batch)
	}
	if wokeReader := q.push(out, e); wokeReader {
		// With a worker on every processor, the reader would not run until one of them
		// blocks. By then the batch would have left the cache, and so would its buffers.
		runtime.Gosched()
	}
	return q.waitForBudget(out)
}

func (q *Queue) push(out *output, e *entry) (wokeReader bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.budget -= e.data.Size
	if out.first == nil {
		out.first = e
	} else {
		out.last.next = e
	}
	out.last = e
	if out != q.tasks[0] {
		return false
	}
	q.canRead.Signal()
	return q.isReaderWaiting
}

func (q *Queue) waitForBudget(out *output) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed && q.budget <= 0 && (out != q.tasks[0] || out.first != out.last) {
		q.canWrite.Wait()
	}
	if q.closed {
		return context.Canceled
	}
	return nil
}

func (q *Queue) finish(out *output, o outcome) {
	q.mu.Lock()
	defer q.mu.Unlock()
	out.done, out.outcome = true, o
	q.noMoreTasks = q.noMoreTasks || o.err != nil
	q.canRead.Signal()
}

// Next returns the next batch, which is valid until Next or Close is called. After the last one the
// error is io.EOF. A task's error, or its panic, comes after the batches before it.
func (q *Queue) Next() (*vector.Batch, error) {
	freed := q.releaseCurrent()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.budget += freed
	for len(q.tasks) > 0 || !q.noMoreTasks {
		switch {
		case len(q.tasks) == 0, q.tasks[0].first == nil && !q.tasks[0].done:
			q.canWrite.Broadcast()
			q.isReaderWaiting = true
			q.canRead.Wait()
			q.isReaderWaiting = false
		case q.tasks[0].first != nil:
			out := q.tasks[0]
			q.current, out.first = out.first, out.first.next
			if out.first == nil {
				out.last = nil
			}
			q.canWrite.Broadcast()
			return q.current.view, nil
		case q.tasks[0].outcome.err != nil:
			return nil, q.tasks[0].outcome.result()
		default:
			q.tasks = q.tasks[1:]
		}
	}
	return nil, io.EOF
}

func (q *Queue) releaseCurrent() (size int64) {
	if q.current != nil {
		size = q.current.data.Size
		q.current.release()
		q.current = nil
	}
	return size
}

// Close stops the workers, and waits for them.
func (q *Queue) Close() {
	q.cancel()
	q.mu.Lock()
	q.closed = true
	q.canWrite.Broadcast()
	q.mu.Unlock()
	q.workers.Wait()

	q.releaseCurrent()
	for _, out := range q.tasks {
		for out.first != nil {
			e := out.first
			out.first = e.next
			e.release()
		}
	}
	q.tasks = nil
}
