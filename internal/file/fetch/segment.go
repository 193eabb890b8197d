package fetch

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
)

const (
	// maxSegment is large enough to repay a request, and small enough that a large chunk is
	// fetched by several in parallel.
	maxSegment = 2 << 20
	minSegment = 256 << 10
	// maxSlowGap is the most unwanted bytes that are read to save a request. They take far
	// less time than its latency.
	maxSlowGap = 64 << 10
)

// A segment is what one request prefetches: some small planned reads, or a part of a large one.
type segment struct {
	Range
	speculation Speculation
	// position is how far through its planned read it starts, from 0 to 1. The
	// columns of a row group advance together, so this is the order of need.
	position float64
	// unread has the planned reads whose workers have not yet passed the segment.
	unread []Range

	done    chan struct{} // nil until it is started
	cancel  context.CancelFunc
	arrived bool
	dropped bool
	bytes   []byte
	claim   limit.Claim
	err     error
}

func (s *segment) started() bool { return s.done != nil }

// pass records that the planned read which overlaps read has been consumed up to offset.
func (s *segment) pass(read Range, offset int64) {
	s.unread = slices.DeleteFunc(s.unread, func(planned Range) bool { return planned.overlaps(read) && offset >= min(planned.End, s.End) })
}

func (s *segment) release() {
	mem.Put(&s.bytes)
	s.claim.Drop()
}

// absorb extends s over the next segment, if both have the same position and lie close together, with no started one between.
func (s *segment) absorb(next *segment, maxSize int64, started []*segment) bool {
	_, barrier := find(started, s.Start)
	if s.speculation != next.speculation || s.position != next.position || next.Start-s.End > maxSlowGap || next.End > min(s.Start+maxSize, barrier) {
		return false
	}
	s.End, s.unread = next.End, append(s.unread, next.unread...)
	return true
}

// splitReads turns reads into segments, up to the position upTo and skipping the segments that have
// started. It sizes them so that one segment of every read fits in byteBudget, unless that would make
// them too small for a request.
func splitReads(reads []Read, upTo float64, started []*segment, byteBudget int64) (segments []*segment) {
	slices.SortFunc(reads, func(a, b Read) int { return cmp.Compare(a.Start, b.Start) })
	var total, end int64
	for _, planned := range reads {
		total += planned.Len()
	}
	size := min(maxSegment, byteBudget)
	if total > byteBudget {
		size = min(size, max(byteBudget/int64(2*len(reads)), minSegment))
	}
	size = max(size, minWindow) // or a tiny budget would make countless segments
	for _, planned := range reads {
		for start := max(planned.Start, end); start < planned.End; start = end {
			holder, next := find(started, start)
			if holder != nil {
				end = min(holder.End, planned.End)
				continue
			}
			end = min(start+size, planned.End, next)
			position := float64(start-planned.Start) / float64(planned.Len())
			if position > upTo {
				break
			}
			s := &segment{Range: Range{start, end}, speculation: planned.Speculation, position: position, unread: []Range{planned.Range}}
			if n := len(segments); n == 0 || !segments[n-1].absorb(s, size, started) {
				segments = append(segments, s)
			}
		}
	}
	return segments
}

// find returns the segment that has the byte at offset, or else where the next one starts.
func find(segments []*segment, offset int64) (holder *segment, next int64) {
	next = math.MaxInt64
	for _, s := range segments {
		if s.covers(offset, 1) {
			return s, 0
		}
		if s.Start > offset {
			next = min(next, s.Start)
		}
	}
	return nil, next
}
