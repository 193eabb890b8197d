package rowconv

import (
	"encoding/binary"
	"math/bits"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
)

const (
	// tileSize keeps a tile in the first-level cache while each column passes over it.
	tileSize = 24 << 10

	// Strings shorter than wideMove are copied in fixed-size blocks, with no branch on their length. Rows
	// are that far apart in a tile, so that the excess bytes land in the gap between them.
	wideMove = 64
)

// A tile is a run of a batch's rows, written a column at a time.
type tile struct {
	first int // the batch's row that comes first
	rows  []extent
	buf   []byte
}

// An extent is a row's place in the buffer. It grows with each variable part.
type extent struct{ start, size uint32 }

// place lays out as many rows as fill a tile, starting at first, given the size of
// each one's variable parts. It stops before a row that is too large.
func (t *tile) place(first int, variableSizes []int64, numFields, gap int) {
	head, rows, end := int64(structHeadSize(numFields)), t.rows[:0], int64(0)
	for _, size := range variableSizes[first:] {
		if end >= tileSize || head+size > maxRowSize {
			break
		}
		rows = append(rows, extent{uint32(end), uint32(head)})
		end += head + size + int64(gap)
	}
	t.first, t.rows = first, rows
	mem.Reuse(&t.buf, int(end)+wideMove)

	for word := range bitmapSize(numFields) / wordSize {
		words := mem.Cast[uint64](t.buf)[word:]
		for _, row := range rows {
			words[row.start/wordSize] = 0
		}
	}
}

// put writes a column as the field whose slot is that word of each row.
func (t *tile) put(in *input, word int) error {
	d, slots := in.data, mem.Cast[uint64](t.buf)[word:]
	switch {
	case in.form == formString:
		t.putStrings(word, d.Spans()[t.first:], d.Bytes, in.lengthBits)
	case in.form != formPlain:
		return t.putAny(slots, in.layout, d)
	case in.size == 1:
		scatter(slots, t.rows, d.Values[t.first:])
	case in.size == 2:
		scatter(slots, t.rows, mem.Cast[uint16](d.Values)[t.first:])
	case in.size == 4:
		scatter(slots, t.rows, mem.Cast[uint32](d.Values)[t.first:])
	default:
		scatter(slots, t.rows, mem.Cast[uint64](d.Values)[t.first:])
	}
	return nil
}

// scatter is not inlined: in a larger function its loop spills registers.
//
//go:noinline
func scatter[T uint8 | uint16 | uint32 | uint64](slots []uint64, rows []extent, values []T) {
	values = values[:len(rows)]
	for i, row := range rows {
		slots[row.start/wordSize] = uint64(values[i])
	}
}

// putStrings writes strings whose lengths, ORed together, give lengthBits.
func (t *tile) putStrings(word int, spans []decode.Span, bytes []byte, lengthBits uint32) {
	for i := 0; i < len(t.rows); i++ {
		if spans[i].Length < wideMove {
			i += moveStrings(t.buf, t.rows[i:], uint(word*wordSize), spans[i:], bytes, lengthBits)
			if i == len(t.rows) {
				return
			}
		}
		row, span := &t.rows[i], spans[i]
		size := putPadded(t.buf[row.start+row.size:], bytes[span.Offset:][:span.Length])
		binary.LittleEndian.PutUint64(t.buf[int(row.start)+word*wordSize:], pointer(int(row.size), size))
		row.size += uint32(padded(size))
	}
}

// moveStrings writes strings up to the first that is too long, or too near the end
// of its buffer, for a wide move, and returns their number. With no call and only
// slices of constant capacity, the loop stays in registers.
func moveStrings(buf []byte, rows []extent, slotAt uint, spans []decode.Span, bytes []byte, lengthBits uint32) int {
	spans = spans[:len(rows)]
	for i := range rows {
		from, size := uint(spans[i].Offset), uint(spans[i].Length)
		if size >= wideMove || from+wideMove > uint(cap(bytes)) {
			return i
		}
		src := bytes[from : from+wideMove : from+wideMove]
		start, free := uint(rows[i].start), uint(rows[i].size)
		rows[i].size = uint32(free + padded(size))
		slot, at := start+slotAt, start+free
		binary.LittleEndian.PutUint64(buf[slot:slot+wordSize:slot+wordSize], pointer(int(free), int(size)))
		dst := buf[at : at+wideMove+wordSize : at+wideMove+wordSize]
		*(*[16]byte)(dst) = [16]byte(src)
		if lengthBits > 16 {
			*(*[16]byte)(dst[16:]) = [16]byte(src[16:])
			if lengthBits > 32 {
				*(*[16]byte)(dst[32:]) = [16]byte(src[32:])
				*(*[16]byte)(dst[48:]) = [16]byte(src[48:])
			}
		}
		binary.LittleEndian.PutUint64(dst[size:], 0) // the padding
	}
	return len(rows)
}

func (t *tile) putAny(slots []uint64, l *layout, d *column.Data) error {
	for i, row := range t.rows {
		slot, end, err := l.putField(t.buf[row.start:], int(row.size), d, t.first+i)
		if err != nil {
			return err
		}
		slots[row.start/wordSize], t.rows[i].size = slot, uint32(end)
	}
	return nil
}

// putNulls sets the null bits of a column that has been written, and zeroes the slots of its nulls.
func (t *tile) putNulls(in *input, field, word int) {
	words, end := mem.Cast[uint64](t.buf), t.first+len(t.rows)
	for from := t.first; from < end; from = from&^63 + 64 {
		for nulls := ^in.data.Valid[from>>6] >> (from & 63); nulls != 0; nulls &= nulls - 1 {
			i := from + bits.TrailingZeros64(nulls)
			if i >= end {
				return
			}
			row := words[t.rows[i-t.first].start/wordSize:]
			row[field>>6] |= 1 << (field & 63)
			if in.reserved == 0 {
				row[word] = 0
			}
		}
	}
}
