package fetch

import (
	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
)

const (
	// headerReadAhead is how much is read beyond a page, or after a jump, to include the next page header.
	headerReadAhead = 1 << 10
	// localWindow is the least that a local source is read ahead, for tiny pages.
	localWindow = 32 << 10
)

// A Stream reads forwards through one column chunk.
type Stream struct {
	fetcher    *Fetcher
	end        int64 // reading ahead stops here
	isExpected bool  // all bytes up to end are likely to be needed

	offset int64  // of window in the file
	window []byte // a part of buffer, or of one of the fetcher's blocks
	buffer mem.Buffer
	claim  limit.Claim // for buffer
	block  *block      // the block that window lies in, if any
	epoch  int         // of that block
}

// Reset starts on a range of the fetcher's current plan.
func (s *Stream) Reset(f *Fetcher, r Range) {
	s.leaveBlock(false)
	s.fetcher, s.offset, s.end, s.window = f, r.Start, r.End, nil
	s.isExpected = false
}

// Expect says that the bytes up to end are needed next, and that those after may not be.
func (s *Stream) Expect(end int64) { s.end, s.isExpected = end, true }

// Bytes returns at least n bytes from offset, valid until the next call.
func (s *Stream) Bytes(offset int64, n int) ([]byte, error) {
	var held []byte
	skipped := offset - s.offset
	jumped := skipped < 0 || skipped > int64(len(s.window))
	if !jumped {
		held = s.window[skipped:]
		if len(held) >= n {
			return held, nil
		}
	}
	if known := s.fetcher.known(offset, n); known != nil {
		return known, nil
	}
	var window []byte
	b, err := s.fetcher.hold(offset, n)
	if b != nil {
		window = b.buffer.Bytes[offset-b.Start:]
	} else if err == nil {
		window, err = s.refill(held, offset, s.readSize(offset, n, jumped))
	}
	s.leaveBlock(false)
	s.offset, s.window, s.block, s.epoch = offset, window, b, s.fetcher.epoch
	return window, err
}

// leaveBlock returns a block to the pool once its last user has finished, so that the next block reuses
// the memory while it is in cache.
func (s *Stream) leaveBlock(finished bool) {
	if b := s.block; b != nil && s.epoch == s.fetcher.epoch {
		if finished {
			b.users--
		}
		b.holders--
		if b.holders == 0 && b.users <= 0 {
			b.release()
		}
	}
	s.block = nil
}

func (s *Stream) readSize(offset int64, n int, jumped bool) int {
	ahead := int64(n) + headerReadAhead
	switch {
	case jumped && !s.isExpected: // pages are being skipped, so the next one may be too
	case s.fetcher.local:
		ahead = max(ahead, localWindow)
	default:
		ahead = max(ahead, int64(s.fetcher.window))
	}
	return int(max(int64(n), min(ahead, s.end-offset)))
}

// refill makes the buffer the size bytes at offset, which start with held.
func (s *Stream) refill(held []byte, offset int64, size int) ([]byte, error) {
	if err := s.claim.Raise(s.fetcher.Budget, int64(size)); err != nil {
		return nil, err
	}
	s.buffer.ReuseWithPrefix(size, held)
	if err := s.fetcher.read(s.buffer.Bytes[len(held):], offset+int64(len(held))); err != nil {
		return nil, err
	}
	return s.buffer.Bytes, nil
}

// Owner returns the buffer that the last result of Bytes may lie in.
func (s *Stream) Owner() *mem.Buffer {
	if s.block != nil && s.epoch == s.fetcher.epoch {
		return &s.block.buffer
	}
	return &s.buffer
}

// Release gives the stream's memory to the pool.
func (s *Stream) Release() {
	s.leaveBlock(!s.isExpected) // a stream that expected only a part of its range does not count as that range's user
	s.buffer.Release()
	s.claim.Drop()
	s.window = nil
}
