package render

import (
	"cmp"
	"io"
	"iter"
	"sync/atomic"

	"github.com/parqvec/parqvec/internal/columnar/batchdata"
	storage "github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

const (
	// workerBufferSize holds the text of most batches, so that a worker need not wait for its turn to write.
	workerBufferSize = 2 << 20
	// maxPinnedBytes bounds the pages that a worker's batch keeps alive.
	maxPinnedBytes = 8 << 20
)

// WriteAll prints the batches in order, and flushes. Up to that many threads format
// them side by side. The rows before an error are printed too.
func (l *Lines) WriteAll(batches iter.Seq2[*vector.Batch, error], threads int) error {
	var pool *printerPool
	var err error
	isFirst := true
	for batch, failure := range batches {
		if err = failure; err != nil {
			break
		}
		if isFirst || threads == 1 { // most small outputs need no goroutine
			err, isFirst = l.Write(batch), false
		} else {
			if pool == nil {
				pool = l.newPool(threads + 1) // one of them may be waiting to write
			}
			err = pool.print(batch)
		}
		if err != nil {
			break
		}
	}
	if pool != nil {
		return cmp.Or(pool.wait(), err)
	}
	return cmp.Or(err, l.Flush())
}

// A printerPool formats each batch on a goroutine, which writes once that of the batch before it has.
type printerPool struct {
	w        io.Writer
	idle     chan *printer
	lastDone chan struct{}
	failure  atomic.Pointer[error] // the first, in the order of the batches
}

type printer struct {
	pool  *printerPool
	lines *Lines
	batch storage.Retained
	// previousDone is closed when the batch before this one has been written.
	previousDone <-chan struct{}
}

func (l *Lines) newPool(size int) *printerPool {
	pool := &printerPool{w: l.out.W, idle: make(chan *printer, size), lastDone: make(chan struct{})}
	pool.fail(l.Flush())
	close(pool.lastDone)
	for range size {
		p := &printer{pool: pool}
		p.lines = l.another(p)
		p.lines.out.BufferSize = workerBufferSize
		pool.idle <- p
	}
	return pool
}

func (pool *printerPool) print(batch *vector.Batch) error {
	p, done := <-pool.idle, make(chan struct{})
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
	return pool.err()
}

// Write waits for the printer's turn. Nothing follows a failure.
func (p *printer) Write(text []byte) (int, error) {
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
