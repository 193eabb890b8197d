package colread

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/errs"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
	"github.com/parqvec/parqvec/internal/file/format"
)

// A levelDecoder reads the repetition or definition levels of one page.
type levelDecoder struct {
	rle    decode.RLE
	packed *decode.BitPacked // replaces rle if set; a pointer, as only very old files need it
}

func (d *levelDecoder) reset(src []byte, maxLevel uint16) error {
	return d.rle.Reset(src, bits.Len16(maxLevel))
}

// resetV1 starts on the levels at the front of a version 1 page, and returns what follows them.
func (d *levelDecoder) resetV1(page []byte, encoding format.Encoding, maxLevel uint16, count int) ([]byte, error) {
	switch {
	case maxLevel == 0:
		return page, nil
	case encoding == format.RLE:
		levels, rest, err := cutPrefixed(page)
		if err != nil {
			return nil, fmt.Errorf("levels: %w", err)
		}
		return rest, d.reset(levels, maxLevel)
	case encoding == format.BitPacked:
		size := (int64(count)*int64(bits.Len16(maxLevel)) + 7) / 8
		if size > int64(len(page)) {
			return nil, errs.Corrupt("%d bit-packed levels do not fit in a page of %d bytes", count, len(page))
		}
		d.packed = new(decode.BitPacked)
		return page[size:], d.packed.Reset(page[:size], bits.Len16(maxLevel))
	default:
		return nil, errs.Unsupported("unsupported encoding %v of levels", encoding)
	}
}

const prefixSize = 4

// cutPrefixed splits off a section that has its length before it.
func cutPrefixed(b []byte) (section, rest []byte, err error) {
	if len(b) < prefixSize {
		return nil, nil, errs.Corrupt("the page ends before the length of an RLE section")
	}
	size, b := binary.LittleEndian.Uint32(b), b[prefixSize:]
	if uint64(size) > uint64(len(b)) {
		return nil, nil, errs.Corrupt("an RLE section of %d bytes is longer than the %d left in the page", size, len(b))
	}
	return b[:size], b[size:], nil
}

func (d *levelDecoder) readLevels(dst []uint16) error {
	if d.packed != nil {
		return d.packed.ReadLevels(dst)
	}
	return d.rle.ReadLevels(dst)
}

func (d *levelDecoder) readBits(dst []uint64, at, n int) (ones int, err error) {
	if d.packed == nil {
		return d.rle.ReadBits(dst, at, n)
	}
	var tile [64]uint16
	var word [1]uint64
	for end := at + n; at < end; at += len(tile) {
		part := tile[:min(len(tile), end-at)]
		if err := d.packed.ReadLevels(part); err != nil {
			return 0, err
		}
		kernel.AtLeast(word[:], part, 1)
		kernel.AppendBits(dst, at, word[:], 0, len(part))
		ones += bits.OnesCount64(word[0])
	}
	return ones, nil
}

// levels holds decoded levels in the cheapest form for their maximum: as a mere
// count for 0, as a bitmap for 1, and as numbers above that.
type levels struct {
	max     uint16
	len     int
	bitmap  []uint64 // scratch space when there are numbers
	numbers []uint16 // empty while isAllMax
}

// isAllMax reports whether all levels are the maximum, and are held as a count alone. See decodeLazily.
func (l *levels) isAllMax() bool { return l.max > 1 && len(l.numbers) < l.len }

// expand stores the numbers of levels that were held as a count.
func (l *levels) expand() {
	if l.isAllMax() {
		numbers := mem.Extend(&l.numbers, l.len)
		numbers[0] = l.max
		mem.RepeatPrefix(numbers, 1)
	}
}

func (l *levels) clear() { l.len, l.bitmap, l.numbers = 0, l.bitmap[:0], l.numbers[:0] }

func (l *levels) release() {
	mem.Put(&l.bitmap)
	mem.Put(&l.numbers)
}

// decodeLazily is like decode, but only counts the levels for as long as all are the maximum. That is the
// usual case for the definition levels of long lists, such as embeddings.
func (l *levels) decodeLazily(d *levelDecoder, n int) (atMax int, err error) {
	if l.appendIfAllMax(d, n, n) {
		return n, nil
	}
	l.expand()
	return l.decode(d, n)
}

// appendIfAllMax passes over the next n levels and appends numKept of them, if one run of the maximum holds them all.
func (l *levels) appendIfAllMax(d *levelDecoder, n, numKept int) bool {
	if l.max > 0 && (len(l.numbers) > 0 || d.packed != nil || !d.rle.SkipRepeated(uint32(l.max), n)) {
		return false
	}
	if l.max == 1 {
		growBitmap(&l.bitmap, l.len+numKept)
		kernel.Fill(l.bitmap, l.len, numKept)
	}
	l.len += numKept
	return true
}

// decode appends the next n levels, and counts those that are the maximum.
func (l *levels) decode(d *levelDecoder, n int) (atMax int, err error) {
	at := l.len
	l.len += n
	switch l.max {
	case 0:
		return n, nil
	case 1:
		growBitmap(&l.bitmap, l.len)
		atMax, err = d.readBits(l.bitmap, at, n)
	default:
		atMax, err = l.decodeNumbers(d, n)
	}
	if err != nil {
		return 0, fmt.Errorf("levels: %w", err)
	}
	return atMax, nil
}

func (l *levels) decodeNumbers(d *levelDecoder, n int) (atMax int, err error) {
	added := mem.Extend(&l.numbers, n)
	if err := d.readLevels(added); err != nil {
		return 0, err
	}
	mem.Reuse(&l.bitmap, kernel.Words(n))
	if fillsWidth := l.max&(l.max+1) == 0; !fillsWidth {
		kernel.AtLeast(l.bitmap, added, l.max+1)
		if kernel.Count(l.bitmap) > 0 {
			return 0, errs.Corrupt("level %d is above the column's maximum of %d", added[kernel.Select(l.bitmap, 0)], l.max)
		}
	}
	kernel.AtLeast(l.bitmap, added, l.max)
	return kernel.Count(l.bitmap), nil
}

// append adds n levels of src, which has the same maximum, starting at from.
func (l *levels) append(src *levels, from, n int) {
	if l.max == 1 {
		growBitmap(&l.bitmap, l.len+n)
		kernel.AppendBits(l.bitmap, l.len, src.bitmap, from, n)
	} else {
		copy(mem.Extend(&l.numbers, n), src.numbers[from:])
	}
	l.len += n
}

// appendSome is like append, but adds only the levels whose bit is set in mask.
func (l *levels) appendSome(src *levels, from, n int, mask []uint64, scratch *[]uint64) {
	switch l.max {
	case 0:
		l.len += kernel.Count(mask)
	case 1:
		part := cutBits(scratch, src.bitmap, from, n)
		kept := kernel.CompactBits(part, part, mask)
		growBitmap(&l.bitmap, l.len+kept)
		kernel.AppendBits(l.bitmap, l.len, part, 0, kept)
		l.len += kept
	default:
		l.expand()
		l.len += kernel.Compact(mem.Bytes(mem.Extend(&l.numbers, n)), mem.Bytes(src.numbers[from:][:n]), 2, mask)
		l.numbers = l.numbers[:l.len]
	}
}

// atLeast makes *dst the bitmap of the levels that reach level, which is at most the maximum.
func (l *levels) atLeast(dst *[]uint64, level uint16) {
	mem.Reuse(dst, kernel.Words(l.len))
	switch {
	case level == 0 || l.isAllMax():
		kernel.Fill(*dst, 0, l.len)
	case l.max == 1:
		copy(*dst, l.bitmap)
	default:
		kernel.AtLeast(*dst, l.numbers, level)
	}
}

// atMost makes *dst the bitmap of the levels that do not exceed level.
func (l *levels) atMost(dst *[]uint64, level uint16) {
	mem.Reuse(dst, kernel.Words(l.len))
	if l.max > 1 {
		kernel.Below(*dst, l.numbers, level+1)
		return
	}
	if level < l.max {
		kernel.Not(*dst, l.bitmap, l.len)
	} else {
		kernel.Fill(*dst, 0, l.len)
	}
}

// growBitmap lengthens a pooled bitmap to hold n bits, and keeps those that it has.
func growBitmap(bitmap *[]uint64, n int) {
	mem.Extend(bitmap, kernel.Words(n)-len(*bitmap))
}
