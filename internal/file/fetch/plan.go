// Package fetch brings the bytes of a row group's column chunks into memory.
//
// Small neighbouring ranges are merged into blocks, each fetched by one read
// when it is first needed. Larger ranges stream through a window, so memory
// follows the pages in flight and not the size of the row group. For a slow source, a
// [Prefetcher] fetches the same plan in parallel, and across row groups.
package fetch

import (
	"cmp"
	"slices"

	"github.com/parqvec/parqvec/internal/base/limit"
	"github.com/parqvec/parqvec/internal/base/mem"
)

const (
	// maxBlock is the largest merged read, and the largest read-ahead.
	maxBlock = 1 << 20
	// maxLocalBlock is smaller, as calls cost little and the block then stays in cache.
	maxLocalBlock = 128 << 10
	// maxGap is the most unwanted bytes that are read to save a call.
	maxGap = 4 << 10
	// windowBudget is shared by the streams of a row group, down to minWindow each.
	windowBudget = 64 << 20
	minWindow    = 64 << 10
)

// A Range is the bytes of a file from Start up to End.
type Range struct{ Start, End int64 }

// Len returns the size of the range in bytes.
func (r Range) Len() int64 { return r.End - r.Start }

func (r Range) covers(offset int64, n int) bool { return r.Start <= offset && offset+int64(n) <= r.End }

func (r Range) overlaps(other Range) bool { return r.Start < other.End && other.Start < r.End }

// A Read is a range that a scan plans to read from its start to its end.
type Read struct {
	Range
	Speculation Speculation
}

// A Speculation says why a planned read may not be needed after all. A speculative read is prefetched only
// if the previous row group needed reads of the same kind.
type Speculation uint8

// The kinds of read, from the most likely to be needed.
const (
	Certain Speculation = iota
	// MayBePruned is for a filter's column that has a Bloom filter or a page index.
	MayBePruned
	// MayLackMatches is for the columns that the filter does not test, which are not needed if no row matches.
	MayLackMatches
)

// windowFor returns the read-ahead of each of that many streams.
func windowFor(numStreams int, budget *limit.Budget) int {
	return min(max(int(budget.Allow(windowBudget))/max(numStreams, 1), minWindow), maxBlock)
}

// A block is a range that is read at once.
type block struct {
	Read              // reads of different speculation never share a block
	buffer mem.Buffer // empty until read
	claim  limit.Claim

	users   int // the wanted ranges in it whose streams have not finished
	holders int // the streams whose window is in it
}

func (b *block) release() {
	b.buffer.Release()
	b.claim.Drop()
}

// merge returns the blocks for the ranges of at most window bytes, in order. It reuses wanted.
func merge(wanted []block, window, largest int) []block {
	slices.SortFunc(wanted, func(a, b block) int { return cmp.Compare(a.Start, b.Start) })
	blocks := wanted[:0]
	for _, r := range wanted {
		if r.Len() > int64(window) {
			continue
		}
		if len(blocks) > 0 {
			if last := &blocks[len(blocks)-1]; r.Speculation == last.Speculation && r.Start-last.End <= maxGap && r.End-last.Start <= int64(largest) {
				last.End = max(last.End, r.End)
				last.users++
				continue
			}
		}
		blocks = append(blocks, r)
	}
	return blocks
}
