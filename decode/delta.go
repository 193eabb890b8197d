package decode

import (
	"encoding/binary"
	"math"

	"github.com/parqvec/parqvec/decode/asm"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
)

const (
	// deltaGroup is the fewest values that fill whole bytes at any bit width.
	deltaGroup = 8
	// deltaSkipTile is how many values a Skip decodes at a time.
	deltaSkipTile = 256
)

// Delta decodes DELTA_BINARY_PACKED integers. A header is followed by blocks,
// which hold the differences between neighbouring values:
//
//	header   block size, miniblocks in a block, number of values, first value
//	block    smallest difference, a bit width for each miniblock, miniblocks
//
// A miniblock packs what its differences have over the smallest, lowest bit
// first. The widths are bytes; the other numbers are varints, and zigzag if
// they have a sign. The values 7, 5, 6, 6 differ by -2, 1 and 0:
//
//	80 01  04  04  0e    blocks of 128 in 4 miniblocks; 4 values; the first is 7
//	03  02 00 00 00      the smallest difference is -2; 2 bits in the first miniblock
//	2c 00 00 ...         0, 3 and 2, padded to 32 values
//
// Sums wrap around. The last miniblock may lack its padding, and the widths of
// those after it may be anything.
type Delta[T int32 | int64] struct {
	src    []byte
	left   int // values not yet read
	cursor asm.DeltaCursor
}

// Reset starts on src and checks its header. An empty src holds no values.
func (d *Delta[T]) Reset(src []byte) error {
	*d = Delta[T]{src: src}
	if len(src) == 0 {
		return nil
	}
	var header [4]uint64
	for i := range header {
		var err error
		if header[i], err = d.uvarint(); err != nil {
			return err
		}
	}
	blockSize, miniblocks, count, first := header[0], header[1], header[2], header[3]
	if count > math.MaxInt32 {
		return errs.Corrupt("DELTA_BINARY_PACKED header states %d values, more than a page can hold", count)
	}
	c := &d.cursor
	if count > 1 { // or else there is no block, and its shape does not matter
		// The specification asks for multiples of 32, but parquet-java takes those of 8.
		if blockSize > math.MaxInt32 || miniblocks == 0 || miniblocks > blockSize || blockSize%(miniblocks*deltaGroup) != 0 {
			return errs.Corrupt("DELTA_BINARY_PACKED header states blocks of %d values in %d miniblocks", blockSize, miniblocks)
		}
		c.Miniblocks, c.MiniblockSize = int(miniblocks), int(blockSize/miniblocks)
	}
	// The first value acts as a miniblock of one difference from zero, in no bits.
	c.MinDelta, c.Left = deltaUnzigzag(first), 1
	d.left = int(count)
	return nil
}

// Len returns the number of values left according to the header. The data may hold fewer, so do not use
// it to size an allocation.
func (d *Delta[T]) Len() int { return d.left }

// Read fills dst with the next len(dst) values.
func (d *Delta[T]) Read(dst []T) error {
	if err := d.expect(len(dst)); err != nil {
		return err
	}
	d.left -= len(dst)
	for {
		dst = dst[d.readGroups(dst):]
		if len(dst) == 0 {
			return nil
		}
		n, err := d.readRun(dst)
		if err != nil {
			return err
		}
		dst = dst[n:]
	}
}

// Skip passes over the next n values. It decodes them, as later ones are their sum.
func (d *Delta[T]) Skip(n int) error {
	var tile [deltaSkipTile]T
	for ; n > 0; n -= len(tile) {
		if err := d.Read(tile[:min(n, len(tile))]); err != nil {
			return err
		}
	}
	return nil
}

func (d *Delta[T]) expect(n int) error {
	if n > d.left {
		return errs.Corrupt("DELTA_BINARY_PACKED data ends early: %d values left, %d wanted", d.left, n)
	}
	return nil
}

// readRun decodes values of one miniblock into dst, and returns their number.
// If it starts inside a group it stops at the group's end, where a kernel can go on.
func (d *Delta[T]) readRun(dst []T) (int, error) {
	c := &d.cursor
	if c.Left == 0 {
		if err := d.nextMiniblock(); err != nil {
			return 0, err
		}
	}
	n, done := min(len(dst), c.Left), -c.Left&(deltaGroup-1)
	if done > 0 {
		n = min(n, deltaGroup-done)
	}
	packed := d.src[c.Pos:]
	if uint64(done+n)*uint64(c.BitWidth) > 8*uint64(len(packed)) {
		return 0, d.endsEarly()
	}
	whole := 0
	if done == 0 && c.BitWidth <= 32 {
		whole = d.sumGroups(dst[:n], packed)
	}
	if whole < n {
		bitWidth := uint64(c.BitWidth)
		c.Last = sumDeltas(dst[whole:n], packed, uint64(done+whole)*bitWidth, bitWidth, c.MinDelta, c.Last)
	}
	c.Pos += (done + n) / deltaGroup * c.BitWidth
	c.Left -= n
	return n, nil
}

// sumGroups decodes the whole groups of dst, of up to 32 bits, and returns the number of values.
func (d *Delta[T]) sumGroups(dst []T, packed []byte) int {
	c := &d.cursor
	minDelta, last := T(c.MinDelta), T(c.Last)
	var tile [8][deltaGroup]uint32
	for groups := mem.Cast[[deltaGroup]T](mem.Bytes(dst)); len(groups) > 0; {
		n := min(len(groups), len(tile))
		unpackGroups(tile[:n], packed, c.BitWidth)
		for i := range n {
			out, in := &groups[i], &tile[i]
			out[0] = last + (minDelta + T(in[0])) // unrolled, which the compiler does not do
			out[1] = out[0] + (minDelta + T(in[1]))
			out[2] = out[1] + (minDelta + T(in[2]))
			out[3] = out[2] + (minDelta + T(in[3]))
			out[4] = out[3] + (minDelta + T(in[4]))
			out[5] = out[4] + (minDelta + T(in[5]))
			out[6] = out[5] + (minDelta + T(in[6]))
			out[7] = out[6] + (minDelta + T(in[7]))
			last = out[7]
		}
		groups, packed = groups[n:], packed[n*c.BitWidth:]
	}
	c.Last = int64(last)
	return len(dst) &^ (deltaGroup - 1)
}

// sumDeltas fills dst with the running sum, from last on, of minDelta plus each
// number in packed from the given bit on. It returns the final sum.
func sumDeltas[T int32 | int64](dst []T, packed []byte, bit, bitWidth uint64, minDelta, last int64) int64 {
	mask := uint64(1)<<bitWidth - 1
	i := 0
	if bitWidth <= 64-7 { // one load holds the number wherever in a byte it starts
		for ; i < len(dst) && bit/8+8 <= uint64(len(packed)); i++ {
			word := binary.LittleEndian.Uint64(packed[bit/8 : bit/8+8 : bit/8+8])
			last += minDelta + int64(word>>(bit%8)&mask)
			dst[i] = T(last)
			bit += bitWidth
		}
	}
	for ; i < len(dst); i++ {
		last += minDelta + int64(wordAtBit(packed, bit)&mask)
		dst[i] = T(last)
		bit += bitWidth
	}
	return last
}

// nextMiniblock enters the miniblock at the cursor, and its block if it is the first.
func (d *Delta[T]) nextMiniblock() error {
	c := &d.cursor
	if c.NextWidth == c.WidthsEnd {
		if err := d.nextBlock(); err != nil {
			return err
		}
	}
	// INT32 may be wider than 32 bits too: some writers subtract in 64.
	bitWidth := int(d.src[c.NextWidth])
	if bitWidth > 64 {
		return errs.Corrupt("DELTA_BINARY_PACKED bit width %d at byte %d is over 64", bitWidth, c.NextWidth)
	}
	c.NextWidth++
	c.BitWidth, c.Left = bitWidth, c.MiniblockSize
	return nil
}

// nextBlock reads the header of the block at the cursor.
func (d *Delta[T]) nextBlock() error {
	minDelta, err := d.uvarint()
	if err != nil {
		return err
	}
	c := &d.cursor
	if c.Miniblocks > len(d.src)-c.Pos {
		return d.endsEarly()
	}
	c.MinDelta = deltaUnzigzag(minDelta)
	c.NextWidth, c.WidthsEnd = c.Pos, c.Pos+c.Miniblocks
	c.Pos = c.WidthsEnd
	return nil
}

// size returns the number of bytes that the values take, with as much of their
// padding as src holds. No value may have been read yet.
func (d *Delta[T]) size() (int, error) {
	walk := *d
	c := &walk.cursor
	for left := d.left - 1; left > 0; {
		if err := walk.nextBlock(); err != nil {
			return 0, err
		}
		var bitWidths int64
		for _, bitWidth := range d.src[c.NextWidth:c.WidthsEnd] {
			bitWidths += int64(bitWidth)
			left -= c.MiniblockSize
			if left <= 0 {
				break
			}
		}
		c.Pos += int(min(bitWidths*int64(c.MiniblockSize/deltaGroup), int64(len(d.src)-c.Pos)))
	}
	return c.Pos, nil
}

// uvarint reads the varint at the cursor.
func (d *Delta[T]) uvarint() (uint64, error) {
	value, n := binary.Uvarint(d.src[d.cursor.Pos:])
	if n == 0 {
		return 0, d.endsEarly()
	}
	if n < 0 {
		return 0, errs.Corrupt("DELTA_BINARY_PACKED varint at byte %d is over 64 bits", d.cursor.Pos)
	}
	d.cursor.Pos += n
	return value, nil
}

func (d *Delta[T]) endsEarly() error {
	return errs.Corrupt("DELTA_BINARY_PACKED data ends early, after %d bytes", len(d.src))
}

func deltaUnzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }
