package decode

import (
	"encoding/binary"
	"math"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/cpu"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
)

// RLE decodes the RLE and bit-packed hybrid, which holds levels, dictionary
// indices and some booleans. It is a series of runs, each behind a varint whose
// lowest bit tells its kind:
//
//	repeated:    count<<1        the value, little-endian, in as few bytes as its width needs
//	bit-packed:  groups<<1 | 1   8*groups values, laid out as for [Unpack]
//
// At a width of 3, the bytes 08 05 03 88 C6 FA are 5 5 5 5 and then 0 1 2 3 4 5 6 7.
//
// The stream does not say how many values it holds, so nothing after the last
// value asked for can cause an error. Runs may be empty, the last may stop short
// of the groups it promises, and bits of a repeated value above the width are dropped.
type RLE struct{ runs asm.RLECursor }

const (
	runGroup      = 8  // values that are packed together into whole bytes
	minKernelBits = 32 // fewer bits do not repay a call of their kernel
)

// Reset starts on src, which has no length or width in front of its first run.
// The width is 0 to 32.
func (d *RLE) Reset(src []byte, bitWidth int) error {
	d.runs = asm.RLECursor{}
	if err := checkPackedWidth(bitWidth, 32); err != nil {
		return err
	}
	d.runs.Src, d.runs.Width = src, bitWidth
	d.runs.End = max(0, min(len(src), cap(src)-asm.RLESlack)) // below 0, the address in a nil src would wrap
	return nil
}

// Read decodes the next len(dst) values.
func (d *RLE) Read(dst []uint32) error {
	for len(dst) > 0 {
		if err := d.openRun(); err != nil {
			return err
		}
		n := 0
		if count := d.kernelCount(len(dst)); count > 0 {
			n = asm.ReadRLEValues(&d.runs, dst[:count])
		}
		if n == 0 {
			n = readFromRun(d, dst[:d.portableCount(len(dst))])
		}
		dst = dst[n:]
	}
	return nil
}

// ReadLevels is like Read, for widths up to 16.
func (d *RLE) ReadLevels(dst []uint16) error {
	if err := checkPackedWidth(d.runs.Width, 16); err != nil {
		return err
	}
	for len(dst) > 0 {
		if err := d.openRun(); err != nil {
			return err
		}
		n := 0
		if count := d.kernelCount(len(dst)); count > 0 && d.runs.Width <= asm.RLEMaxLevelWidth {
			n = asm.ReadRLELevels(&d.runs, dst[:count])
		}
		if n == 0 {
			n = readFromRun(d, dst[:d.portableCount(len(dst))])
		}
		dst = dst[n:]
	}
	return nil
}

// ReadBits decodes the next n values, of width 1, into bits [at, at+n) of a
// bitmap that has room for them, and counts the ones among them. It keeps the
// bits below at, and zeroes the rest of the last word.
func (d *RLE) ReadBits(dst []uint64, at, n int) (ones int, err error) {
	r := &d.runs
	if r.Width != 1 {
		return 0, errs.Corrupt("values of bit width %d do not make a bitmap", r.Width)
	}
	truncateBitmap(dst, at)
	for end := at + n; at < end; {
		if cpu.AVX2 && r.Left == 0 && end-at >= minKernelBits {
			words := dst[uint(at)/64 : uint(end-1)/64+1]
			count, more := asm.ReadRLEBits(r, words, at%64, end-at)
			at, ones = at+count, ones+more
			if count > 0 {
				continue
			}
		}
		if err := d.openRun(); err != nil {
			return 0, err
		}
		count := min(end-at, r.Left)
		if r.Packed {
			ones += appendPackedBits(dst, at, count, r.Src[r.At:], r.Lane)
		} else {
			ones += appendRepeatedBit(dst, at, count, d.repeated())
		}
		d.advance(count)
		at += count
	}
	return ones, nil
}

// Skip passes over the next n values without unpacking them.
func (d *RLE) Skip(n int) error {
	for n > 0 {
		if err := d.openRun(); err != nil {
			return err
		}
		count := min(n, d.runs.Left)
		d.advance(count)
		n -= count
	}
	return nil
}

// SkipRepeated passes over the next n values if one repeated run of that value holds them all, and reports whether it did.
func (d *RLE) SkipRepeated(value uint32, n int) bool {
	// A damaged run is left for the next read to report.
	if n == 0 || d.openRun() != nil || d.runs.Packed || d.runs.Left < n || d.repeated() != value {
		return false
	}
	d.advance(n)
	return true
}

// kernelCount returns how many of the next n values a kernel may be asked for, perhaps none. Kernels start
// on a group, and check only the runs that they open themselves against the end of the source.
func (d *RLE) kernelCount(n int) int {
	r := &d.runs
	if !cpu.AVX2 || n < runGroup || r.Lane != 0 || r.At >= r.End {
		return 0
	}
	if r.Packed && r.Next > r.End && r.Width > 0 {
		return min(n/runGroup, (r.End-r.At)/r.Width) * runGroup
	}
	return n
}

// portableCount returns how many of the next n values to decode without a
// kernel: values of the current run, up to the first that a kernel could start on.
func (d *RLE) portableCount(n int) int {
	r := &d.runs
	if r.Lane != 0 && n >= 2*runGroup {
		n = runGroup - r.Lane
	}
	return min(n, r.Left)
}

// readFromRun fills dst from the current run, and returns len(dst).
func readFromRun[T uint16 | uint32](d *RLE, dst []T) int {
	r := &d.runs
	if r.Packed {
		unpackFrom(dst, r.Src[r.At:], r.Lane, r.Width)
	} else {
		fillRun(dst, T(d.repeated()))
	}
	d.advance(len(dst))
	return len(dst)
}

// repeated returns the value of the current run, which is a repeated one.
func (d *RLE) repeated() uint32 {
	return packedValue(d.runs.Src[d.runs.At:], 0, uint64(d.runs.Width)&63)
}

// advance passes over n values of the current run.
func (d *RLE) advance(n int) {
	r := &d.runs
	r.Left -= n
	if r.Packed {
		lanes := uint(r.Lane + n)
		r.At += int(lanes/runGroup) * r.Width
		r.Lane = int(lanes % runGroup)
	}
}

// openRun makes sure that the current run has a value left.
func (d *RLE) openRun() error {
	if d.runs.Left > 0 {
		return nil
	}
	return d.nextRun()
}

// nextRun moves to the next run that is not empty.
func (d *RLE) nextRun() error {
	r := &d.runs
	for {
		header, headerSize := binary.Uvarint(r.Src[r.Next:])
		if headerSize == 0 {
			return errs.Corrupt("RLE data ends early, after %d bytes", len(r.Src))
		}
		if headerSize < 0 || header > math.MaxUint32 {
			return errs.Corrupt("RLE run header at byte %d overflows 32 bits", r.Next)
		}
		at, packed := r.Next+headerSize, header&1 == 1
		count, size := header>>1, uint64(r.Width+7)/8
		if packed {
			count, size = count*runGroup, count*uint64(r.Width)
		}
		if rest := uint64(len(r.Src) - at); size > rest {
			// fastparquet stops at the last value, not at the end of its group.
			count, size = 0, rest
			if packed {
				count = rest * 8 / uint64(r.Width)
			}
		}
		if count > math.MaxInt32 {
			return errs.Corrupt("RLE run at byte %d is too long: %d values", r.Next, count)
		}
		r.Left, r.At, r.Lane, r.Packed, r.Next = int(count), at, 0, packed, at+int(size)
		if count > 0 {
			return nil
		}
	}
}

// fillRun sets all of dst to value.
func fillRun[T any](dst []T, value T) {
	const byHand = 32 // below this, a call to copy costs more than it saves
	for i := range dst[:min(len(dst), byHand)] {
		dst[i] = value
	}
	mem.RepeatPrefix(dst, byHand)
}
