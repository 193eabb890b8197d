package parallel

import (
	"context"
	"io"
	"sync"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// DefaultReadAhead is the bytes of batches that may wait in a queue.
const DefaultReadAhead = 64 << 20

// tasksAhead bounds the tasks that each worker may be ahead by, when they make few batches or none.
const tasksAhead = 4

// A Queue hands out a job's batches in the order of its tasks. Workers copy
// each batch, since its buffers are theirs, and wait while the copies fill the
// budget. The first task never waits for the others, so the queue cannot stall.
type Queue struct {
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu             sync.Mutex
	filled, vacant sync.Cond // wake the reader, and the workers
	tasks          []*output // that are not read to their end
	dealtAll       bool
	closed         bool
	budget         int64 // what is left of it
	lent           *copied
	free           *copied
}

// An output is the copies of one task that are still to be read, as a linked list.
type output struct {
	first, last *copied
	done        bool
	outcome     outcome
}

type copied struct {
	data column.Batch
	view *vector.Batch
	size int64
	next *copied
}

// copies carries the buffers of copies from one queue to the next.
var copies = sync.Pool{New: func() any { return new(copied) }}

// InOrder starts the job. The queue must be closed.
func (j Job[T]) InOrder(ctx context.Context, budget int64) *Queue {
	q := &Queue{budget: budget}
	q.filled.L, q.vacant.L = &q.mu, &q.mu
	ctx, q.cancel = context.WithCancel(ctx)
	for worker := range j.Workers {
		start(ctx, &q.workers, worker, func(ctx context.Context) {
			var task T
			var out *output
			dictionaries := column.Dictionaries{}
			next := func() (ok bool) { task, ok = j.Next(); return ok }
			emit := func(batch *vector.Batch) error { return q.put(out, batch, dictionaries) }
			for failed := false; !failed; {
				if out = q.claim(next, j.Workers*tasksAhead); out == nil {
					return
				}
				clear(dictionaries)
				guard(func() error { return j.Run(ctx, worker, task, emit) }, func(o outcome) {
					failed = o.err != nil
					q.finish(out, o)
				})
			}
		})
	}
	return q
}

// claim takes the next task and gives it its place, or returns nil if there is none.
func (q *Queue) claim(next func() bool, maxTasks int) *output {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.tasks) >= maxTasks && !q.closed {
		q.vacant.Wait()
	}
	if q.dealtAll = q.dealtAll || q.closed || !next(); q.dealtAll {
		q.filled.Signal()
		return nil
	}
	q.tasks = append(q.tasks, new(output))
	return q.tasks[len(q.tasks)-1]
}

func (q *Queue) put(out *output, batch *vector.Batch, dictionaries column.Dictionaries) error {
	c := q.reserve(out)
	if c == nil {
		return context.Canceled
	}
	src := batchdata.Of(batch)
	c.data.FitTo(src)
	c.data.CopyFrom(src, dictionaries)
	if c.size = c.data.Size(); c.view == nil || c.view.Schema() != batch.Schema() {
		c.view = batchdata.View(batch.Schema(), &c.data)
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	if q.budget -= c.size; out.first == nil {
		out.first = c
	} else {
		out.last.next = c
	}
	if out.last = c; out == q.tasks[0] {
		q.filled.Signal()
	}
	return nil
}

// reserve waits for room, and returns a spare copy, or nil once the queue is closed.
func (q *Queue) reserve(out *output) *copied {
	q.mu.Lock()
	defer q.mu.Unlock()
	for !q.closed && q.budget <= 0 && (out != q.tasks[0] || out.first != out.last) {
		q.vacant.Wait()
	}
	switch c := q.free; {
	case q.closed:
		return nil
	case c == nil:
		return copies.Get().(*copied)
	default:
		q.free, c.next = c.next, nil
		return c
	}
}

func (q *Queue) finish(out *output, o outcome) {
	q.mu.Lock()
	defer q.mu.Unlock()
	out.done, out.outcome = true, o
	q.dealtAll = q.dealtAll || o.err != nil
	q.filled.Signal()
}

// Next lends the next batch until Next or Close is called. After the last one the
// error is io.EOF. A task's error, or its panic, comes after the batches before it.
func (q *Queue) Next() (*vector.Batch, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if c := q.lent; c != nil {
		q.budget += c.size
		q.lent, q.free, c.next = nil, c, q.free
	}
	for len(q.tasks) > 0 || !q.dealtAll {
		switch {
		case len(q.tasks) == 0, q.tasks[0].first == nil && !q.tasks[0].done:
			q.vacant.Broadcast()
			q.filled.Wait()
		case q.tasks[0].first != nil:
			out := q.tasks[0]
			if q.lent, out.first = out.first, out.first.next; out.first == nil {
				out.last = nil
			}
			q.lent.next = nil
			q.vacant.Broadcast()
			return q.lent.view, nil
		case q.tasks[0].outcome.err != nil:
			return nil, q.tasks[0].outcome.result()
		default:
			q.tasks = q.tasks[1:]
		}
	}
	return nil, io.EOF
}

// Close stops the workers, and waits for them.
func (q *Queue) Close() {
	q.cancel()
	q.mu.Lock()
	q.closed = true
	q.vacant.Broadcast()
	q.mu.Unlock()
	q.workers.Wait()

	recycle(q.lent)
	recycle(q.free)
	for _, out := range q.tasks {
		recycle(out.first)
	}
	q.lent, q.free, q.tasks = nil, nil, nil
}

func recycle(list *copied) {
	for list != nil {
		c := list
		list, c.next = c.next, nil
		copies.Put(c)
	}
}
