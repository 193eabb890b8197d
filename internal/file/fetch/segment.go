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
	// maxSegment is worth a request, and leaves a large chunk enough of them to run side by side.
	maxSegment = 2 << 20
	minSegment = 256 << 10
	// maxSlowGap is transferred in far less time than a request takes.
	maxSlowGap = 64 << 10
)

// A Need is a range that is likely to be read from its start to its end.
type Need struct {
	Range
	Doubt Doubt
}

// A Doubt is why a need may come to nothing. Doubtful bytes are fetched ahead
// only while the row groups before them have needed theirs.
type Doubt uint8

// The doubts, from the least.
const (
	NoDoubt Doubt = iota
	// MayBePruned is for a filter's column that has a Bloom filter or a page index.
	MayBePruned
	// MayLackSurvivors is for the other columns of a scan with a filter.
	MayLackSurvivors
)

// A segment is what one read fetches ahead: some small needs, or a piece of a large one.
type segment struct {
	Range
	doubt Doubt
	// due is how far through its need it starts, from 0 to 1. The columns of a row group advance together.
	due float64
	// unread has the needs whose readers have not yet passed the segment.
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

// pass notes that the need which read lies in has got as far as offset.
func (s *segment) pass(read Range, offset int64) {
	s.unread = slices.DeleteFunc(s.unread, func(need Range) bool { return need.overlaps(read) && offset >= min(need.End, s.End) })
}

func (s *segment) release() {
	mem.Put(&s.bytes)
	s.claim.Drop()
}

// absorb extends s over the next segment, if both are due at once and lie close together, with no started one between.
func (s *segment) absorb(next *segment, maxSize int64, started []*segment) bool {
	_, barrier := find(started, s.Start)
	if s.doubt != next.doubt || s.due != next.due || next.Start-s.End > maxSlowGap || next.End > min(s.Start+maxSize, barrier) {
		return false
	}
	s.End, s.unread = next.End, append(s.unread, next.unread...)
	return true
}

// cut turns needs into segments, as far as they are due before upTo and no started segment has them.
// The segments fit into room side by side, as far as that leaves them worth a request.
func cut(needs []Need, upTo float64, started []*segment, room int64) (segments []*segment) {
	slices.SortFunc(needs, func(a, b Need) int { return cmp.Compare(a.Start, b.Start) })
	var total, end int64
	for _, need := range needs {
		total += need.Len()
	}
	size := min(maxSegment, room)
	if total > room {
		size = min(size, max(room/int64(2*len(needs)), minSegment))
	}
	size = max(size, minWindow) // or a tiny room would make countless segments
	for _, need := range needs {
		for start := max(need.Start, end); start < need.End; start = end {
			holder, next := find(started, start)
			if holder != nil {
				end = min(holder.End, need.End)
				continue
			}
			end = min(start+size, need.End, next)
			due := float64(start-need.Start) / float64(need.Len())
			if due > upTo {
				break
			}
			s := &segment{Range: Range{start, end}, doubt: need.Doubt, due: due, unread: []Range{need.Range}}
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
