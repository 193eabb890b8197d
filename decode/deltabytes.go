package decode

import (
	"math"
	"slices"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/errs"
)

// ErrLimit is matched, through errors.Is, by the error for values too large to hold.
var ErrLimit = errs.ErrLimit

// DeltaBytes decodes DELTA_BYTE_ARRAY, in which a value is a prefix of the one
// before it and a suffix of its own. The lengths of all prefixes come first, as
// [Delta] reads them, and then the suffixes, as [DeltaLengthBytes] does.
//
//	Delta(0, 2, 3) Delta(4, 2, 0) "axisle"    "axis", "axle" and "axl"
//
// It owns memory, which it keeps across Resets, so it must not be copied.
type DeltaBytes struct {
	// CheckSize, if it is set, may refuse the size that Read is about to give
	// its buffer. Shared prefixes let a few bytes stand for gigabytes.
	CheckSize func(size int) error
	// Grow, if it is set, takes the place of [slices.Grow] for that buffer, as for one from a pool.
	Grow func(buf []byte, n int) []byte

	prefixes deltaLengths
	suffixes DeltaLengthBytes
	previous []byte // a copy of the value before the next one
}

// A frontCoded is a run of values whose lengths have been checked.
type frontCoded struct {
	prefixLengths []int32
	suffixLengths []int32
	pos           int    // of the first suffix in the suffixes' src
	end           uint64 // offset after the last value
}

// Reset starts on src and finds the end of the lengths. An empty src holds no values.
func (d *DeltaBytes) Reset(src []byte) error {
	d.previous = d.previous[:0]
	return d.Continue(src)
}

// Continue is like Reset, but the first value of src may take its prefix from the
// last one that was read or skipped, as in the pages of parquet-mr before 1.8.
func (d *DeltaBytes) Continue(src []byte) error {
	size, err := d.prefixes.reset(src)
	if err != nil {
		return err
	}
	return d.suffixes.Reset(src[size:])
}

// Read appends the next len(dst) values to buf, back to back, and fills dst
// with their places in the buffer that it returns. It keeps no hold on buf, but
// may write to its spare capacity, and grows it unless 64 bytes stay spare. A
// buffer that would pass math.MaxInt32 bytes is refused with [ErrLimit].
func (d *DeltaBytes) Read(dst []Span, buf []byte) ([]byte, error) {
	if len(dst) == 0 {
		return buf, nil
	}
	start := len(buf)
	run, err := d.next(dst, uint64(start))
	if err != nil {
		return buf, err
	}
	if run.end > math.MaxInt32 {
		return buf, errs.Limit("%d DELTA_BYTE_ARRAY values need a buffer of %d bytes, over the limit of %d", len(dst), run.end, math.MaxInt32)
	}
	if d.CheckSize != nil {
		if err := d.CheckSize(int(run.end)); err != nil {
			return buf, err
		}
	}
	grow := d.Grow
	if grow == nil {
		grow = slices.Grow[[]byte]
	}
	buf = grow(buf, int(min(run.end+asm.PrefixSlack, math.MaxInt32))-start)[:run.end]
	d.previous = slices.Grow(d.previous, asm.PrefixSlack)
	if !d.joinPrefixesFast(buf[start:], run) {
		joinPrefixes(buf[start:], d.previous, d.suffixes.src[run.pos:], run.prefixLengths, run.suffixLengths)
	}
	d.previous = append(d.previous[:0], buf[dst[len(dst)-1].Offset:]...)
	return buf, nil
}

// Skip passes over the next n values, at the cost of their suffixes alone.
func (d *DeltaBytes) Skip(n int) error {
	var tile [deltaSkipTile]Span
	for ; n > 0; n -= len(tile) {
		run, err := d.next(tile[:min(n, len(tile))], 0)
		if err != nil {
			return err
		}
		suffixes := d.suffixes.src[run.pos:]
		for i, length := range run.suffixLengths {
			d.previous = append(d.previous[:run.prefixLengths[i]], suffixes[:length]...)
			suffixes = suffixes[length:]
		}
	}
	return nil
}

// next takes and checks the lengths of the next len(dst) values. It fills dst
// with the places that they would have, back to back from start on.
func (d *DeltaBytes) next(dst []Span, start uint64) (frontCoded, error) {
	prefixes, err := d.prefixes.next(len(dst))
	if err != nil {
		return frontCoded{}, err
	}
	suffixes, err := d.suffixes.lengths.next(len(dst))
	if err != nil {
		return frontCoded{}, err
	}
	end, suffixBytes, err := placePrefixed(dst, prefixes, suffixes, start, uint64(len(d.previous)))
	if err != nil {
		return frontCoded{}, err
	}
	run := frontCoded{prefixes, suffixes, d.suffixes.pos, end}
	return run, d.suffixes.advance(uint64(run.pos) + suffixBytes)
}

// placePrefixed fills dst with the places of values laid back to back from
// offset on, after a value of the given length. It returns the offset of their
// end and the sum of their suffixes' lengths.
func placePrefixed(dst []Span, prefixes, suffixes []int32, offset, length uint64) (end, suffixBytes uint64, err error) {
	prefixes, suffixes = prefixes[:len(dst)], suffixes[:len(dst)]
	for i := range dst {
		prefix, suffix := uint64(uint32(prefixes[i])), uint64(uint32(suffixes[i]))
		if prefix > length {
			return 0, 0, errs.Corrupt("DELTA_BYTE_ARRAY prefix of %d bytes follows a value of %d", int32(prefix), length)
		}
		length = prefix + suffix
		dst[i] = Span{uint32(offset), uint32(length)}
		offset += length
		suffixBytes += suffix
	}
	return offset, suffixBytes, nil
}

// joinPrefixes writes values to dst, each a prefix of the one before it and the next suffix.
func joinPrefixes(dst, previous, suffixes []byte, prefixLengths, suffixLengths []int32) {
	for i, prefix := range prefixLengths {
		value := dst[:prefix+suffixLengths[i]]
		copy(value, previous[:prefix])
		suffixes = suffixes[copy(value[prefix:], suffixes):]
		previous, dst = value, dst[len(value):]
	}
}
