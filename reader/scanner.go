package reader

import (
	"context"
	"errors"
	"io"
	"iter"
	"math"

	"github.com/parqvec/parqvec/vector"
)

// Batches scans the file, and yields its rows in order. Each batch is lent
// until the loop moves on or ends. An error ends the loop.
func (f *File) Batches(ctx context.Context, opts Options) iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		s, err := f.Scan(ctx, opts)
		if err != nil {
			yield(nil, err)
			return
		}
		defer s.Close()
		s.All()(yield)
	}
}

// A Scanner is one scan of a file, for one goroutine at a time.
type Scanner struct {
	ctx   context.Context
	file  *File
	opts  Options
	group *groupReader
	err   error // once set, the answer to every Next

	numGroupsSeen int
	quota         quota
}

// Scan starts a scan, which ctx can cancel. It checks the options, but reads no page yet.
func (f *File) Scan(ctx context.Context, opts Options) (*Scanner, error) {
	opts, err := opts.checked(f)
	if err != nil {
		return nil, f.errorIn(err)
	}
	s := &Scanner{ctx: ctx, file: f, opts: opts, quota: quota{offset: opts.Offset, limit: math.MaxInt64}}
	if opts.Limit != nil {
		s.quota.limit = *opts.Limit
	}
	if s.group, err = newGroupReader(ctx, f, &s.opts, &s.quota); err != nil {
		return nil, f.errorIn(err)
	}
	return s, nil
}

// Schema returns the columns of the scan's batches.
func (s *Scanner) Schema() *vector.Schema { return s.group.batch.Schema() }

// Next lends the next batch, until Next or Close is called. A batch is never
// empty, and never crosses a row group. After the last one the error is io.EOF.
func (s *Scanner) Next() (*vector.Batch, error) {
	if s.err == nil {
		s.err = s.fill()
	}
	if s.err != nil {
		return nil, s.err
	}
	return s.group.batch, nil
}

// All yields what Next returns, up to the end or the first error.
func (s *Scanner) All() iter.Seq2[*vector.Batch, error] {
	return func(yield func(*vector.Batch, error) bool) {
		for {
			batch, err := s.Next()
			if err == io.EOF || !yield(batch, err) || err != nil { //nolint:errorlint // a source's EOF is a failure
				return
			}
		}
	}
}

func (s *Scanner) fill() error {
	for {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if !s.group.done() {
			if err := s.group.readBatch(); err != nil || s.group.batch.NumRows() > 0 {
				return err
			}
			continue
		}
		index, ok := s.nextGroup()
		if !ok || s.quota.limit == 0 {
			return io.EOF
		}
		if err := s.group.open(index); err != nil {
			return err
		}
	}
}

func (s *Scanner) nextGroup() (index int, ok bool) {
	index = s.numGroupsSeen
	s.numGroupsSeen++
	if s.opts.RowGroups == nil {
		return index, index < s.file.NumRowGroups()
	}
	if index >= len(s.opts.RowGroups) {
		return 0, false
	}
	return s.opts.RowGroups[index], true
}

// Stats returns the scan's counters so far. It also works after Close.
func (s *Scanner) Stats() Stats {
	stats := s.group.stats()
	stats.RowsSkippedByOffset = s.opts.Offset - s.quota.offset
	return stats
}

var errScanClosed = errors.New("the scan is closed")

// Close ends the scan, and gives its buffers to later ones. It may be called more than once.
func (s *Scanner) Close() error {
	s.err = errScanClosed
	s.group.release()
	return nil
}
