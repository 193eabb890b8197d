package render

import (
	"cmp"
	"io"
	"iter"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	storage "github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/internal/expr/eval"
	"github.com/parqvec/parqvec/vector"
)

const (
	// A batch is printed in parts of at most about partBytes. A printer's buffer is larger, so
	// that it seldom fills up and has to wait for the earlier parts to be written.
	partBytes         = 1 << 20
	printerBufferSize = 4 * partBytes
	// firstPartRows is the length of the first parts, before the size of a row is known.
	firstPartRows = 64
	// maxPinnedBytes bounds the pages that a worker's batch keeps alive.
	maxPinnedBytes = 8 << 20
)

// WriteAll prints the batches in order, and flushes. It formats them in parallel on up
// to that many threads. The rows before an error are printed too.
func (l *Lines) WriteAll(batches iter.Seq2[*vector.Batch, error], threads int) error {
	write, finish := l.Write, l.Flush
	if threads > 1 {
		pool := l.newPool(threads + 1) // one of them may be waiting to write
		write, finish = pool.print, pool.wait
	}
	for batch, err := range batches {
		if err == nil {
			err = write(batch)
		}
		if err != nil {
			return cmp.Or(finish(), err)
		}
	}
	return finish()
}

// A printerPool formats the parts of batches in parallel, each on its own goroutine, and writes them in order.
type printerPool struct {
	w        io.Writer
	partRows int
	slicer   eval.Slicer
	idle     chan *printer
	lastDone chan struct{}
	failure  atomic.Pointer[error] // the first, in the order of the batches
}

type printer struct {
	pool  *printerPool
	lines *Lines
	batch storage.Retained
	// previousDone is closed when the part before this one has been written.
	previousDone <-chan struct{}
	rows, bytes  int64 // of its last part
}

func (l *Lines) newPool(size int) *printerPool {
	pool := &printerPool{w: l.out.W, partRows: firstPartRows, idle: make(chan *printer, size), lastDone: make(chan struct{})}
	pool.fail(l.Flush())
	close(pool.lastDone)
	for range size {
		p := &printer{pool: pool}
		p.lines = l.newHeaderless(p)
		p.lines.out.BufferSize = printerBufferSize
		pool.idle <- p
	}
	return pool
}

func (pool *printerPool) print(batch *vector.Batch) error {
	for from, n := 0, batch.NumRows(); from < n && pool.err() == nil; {
		p := <-pool.idle
		if p.bytes > 0 {
			pool.partRows = int(max(1, partBytes*p.rows/p.bytes))
		}
		to := from + pool.partRows
		if n-to < pool.partRows { // a cut costs a copy, so the last part may be longer
			to = n
		}
		part, err := pool.slicer.Slice(batch, from, to)
		if err != nil {
			return err
		}
		p.start(part)
		from = to
	}
	return pool.err()
}

func (p *printer) start(batch *vector.Batch) {
	pool, done := p.pool, make(chan struct{})
	p.rows, p.bytes = int64(batch.NumRows()), 0
	p.batch.Retain(batchdata.Of(batch), maxPinnedBytes)
	p.previousDone, pool.lastDone = pool.lastDone, done
	kept := batchdata.View(batch.Schema(), &p.batch.Batch)
	go func() {
		err := p.lines.Write(kept)
		p.batch.Release()
		<-p.previousDone
		pool.fail(cmp.Or(err, p.lines.Flush()))
		close(done)
		pool.idle <- p
	}()
}

// Write waits until the previous part has been written. It writes nothing after a failure.
func (p *printer) Write(text []byte) (int, error) {
	p.bytes += int64(len(text))
	<-p.previousDone
	if err := p.pool.err(); err != nil {
		return 0, err
	}
	return p.pool.w.Write(text)
}

func (pool *printerPool) wait() error {
	<-pool.lastDone
	return pool.err()
}

func (pool *printerPool) fail(err error) {
	if err != nil {
		pool.failure.CompareAndSwap(nil, &err)
	}
}

func (pool *printerPool) err() error {
	if err := pool.failure.Load(); err != nil {
		return *err
	}
	return nil
}
