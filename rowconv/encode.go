package rowconv

import (
	"encoding/binary"

	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/column"
	"github.com/parqvec/parqvec/vector"
)

// The methods here measure and write one value of any type. They set every byte
// of it, padding included, so the destination needs no clearing.

// fieldSize returns the variable bytes that slot i of d takes in a row or struct.
func (l *layout) fieldSize(d *column.Data, i int) int64 {
	if l.reserved > 0 {
		return int64(l.reserved)
	}
	return l.partSize(d, i)
}

// partSize returns the padded size of a variable part, or some size over maxRowSize.
func (l *layout) partSize(d *column.Data, i int) (size int64) {
	if !l.isVariable() || d.IsNull(i) {
		return 0
	}
	switch l.form {
	case formDecimal:
		x := unscaledOf(d.Slot(i))
		size = int64(shortestSize(&x))
	case formList, formMap:
		size = int64(l.arraysAt())
		for c := range l.children {
			size += l.children[c].arraySize(d.Children[c], int(d.Offsets[i]), int(d.Offsets[i+1]))
		}
	case formStruct:
		size = int64(structHeadSize(len(l.children)))
		for c := range l.children {
			size += l.children[c].fieldSize(d.Children[c], i)
		}
	case formVariant:
		metadata, value := d.Variant(i).Parts()
		size = lengthSize + int64(len(value)) + int64(len(metadata))
	default:
		size = int64(len(d.Slot(i)))
	}
	return padded(size)
}

// arraysAt returns where the arrays of a list or map start: a map opens with the size of its keys.
func (l *layout) arraysAt() int { return (len(l.children) - 1) * wordSize }

func (l *layout) arraySize(d *column.Data, from, to int) int64 {
	size := arrayHeadSize(int64(to-from), int64(l.width))
	for i := from; i < to && l.isVariable() && size <= maxRowSize; i++ {
		size += l.partSize(d, i)
	}
	return size
}

// putField writes the variable part of slot i at dst[free:], where dst starts at
// the enclosing row or struct. It returns the slot's bits and the next free byte.
func (l *layout) putField(dst []byte, free int, d *column.Data, i int) (slot uint64, end int, err error) {
	if l.reserved == 0 {
		return l.putElement(dst, free, d, i)
	}
	end = free + l.reserved
	clear(dst[free:end])
	size := 0
	if !d.IsNull(i) {
		size, err = l.putDecimal(dst[free:], d.Slot(i))
	}
	return pointer(free, size), end, err
}

// putElement is like putField, in an array.
func (l *layout) putElement(dst []byte, free int, d *column.Data, i int) (slot uint64, end int, err error) {
	if d.IsNull(i) {
		return 0, free, nil
	}
	var size int
	switch l.form {
	case formString, formFixed:
		size = putPadded(dst[free:], d.Slot(i))
	case formDecimal:
		size, err = l.putDecimal(dst[free:], d.Slot(i))
	case formList, formMap:
		size, err = l.putArrays(dst[free:], d, i)
	case formStruct:
		size, err = l.putStruct(dst[free:], d, i)
	case formVariant:
		size = putVariant(dst[free:], d.Variant(i))
	default:
		slot, err = l.bitsOf(d, i)
		return slot, free, err
	}
	return pointer(free, size), free + padded(size), err
}

// bitsOf returns the slot of a value that has no variable part.
func (l *layout) bitsOf(d *column.Data, i int) (uint64, error) {
	if l.form == formBool {
		return d.Bits[i>>6] >> (i & 63) & 1, nil
	}
	var word [wordSize]byte
	copy(word[:], d.Slot(i))
	bits := binary.LittleEndian.Uint64(word[:])
	switch l.form {
	case formMillis:
		return microsOf(int64(bits))
	case formHalf:
		return uint64(widenHalf(vector.Float16(bits))), nil
	default:
		return bits, nil
	}
}

func putPadded(dst, value []byte) int {
	if len(value) > 0 {
		binary.LittleEndian.PutUint64(dst[padded(len(value))-wordSize:], 0)
	}
	return copy(dst, value)
}

func (l *layout) putStruct(dst []byte, d *column.Data, i int) (int, error) {
	slotsAt, free := bitmapSize(len(l.children)), structHeadSize(len(l.children))
	clear(dst[:slotsAt])
	for c, child := range d.Children {
		slot, end, err := l.children[c].putField(dst, free, child, i)
		if err != nil {
			return 0, l.children[c].withName(err)
		}
		if child.IsNull(i) {
			dst[c>>3] |= 1 << (c & 7)
		}
		binary.LittleEndian.PutUint64(dst[slotsAt+c*wordSize:], slot)
		free = end
	}
	return free, nil
}

// putArrays writes a list or a map.
func (l *layout) putArrays(dst []byte, d *column.Data, i int) (int, error) {
	free := l.arraysAt()
	for c, child := range d.Children {
		size, err := l.children[c].putArray(dst[free:], child, int(d.Offsets[i]), int(d.Offsets[i+1]))
		if err != nil {
			return 0, l.children[c].withName(err)
		}
		if l.form == formMap && c == 0 {
			binary.LittleEndian.PutUint64(dst, uint64(size))
		}
		free += size
	}
	return free, nil
}

func (l *layout) putArray(dst []byte, d *column.Data, from, to int) (int, error) {
	n := to - from
	free := arrayHeadSize(n, l.width)
	clear(dst[:free])
	binary.LittleEndian.PutUint64(dst, uint64(n))
	for i := 0; i < n && d.Nulls > 0; i++ {
		if d.IsNull(from + i) {
			dst[wordSize+i>>3] |= 1 << (i & 7)
		}
	}
	elements := dst[wordSize+bitmapSize(n):]
	if l.form == formPlain && l.width == l.size && !d.Indexed {
		copy(elements, d.Values[from*l.size:to*l.size])
		return free, nil
	}
	for i := range n {
		slot, end, err := l.putElement(dst, free, d, from+i)
		if err != nil {
			return 0, err
		}
		if l.width == wordSize {
			binary.LittleEndian.PutUint64(elements[i*wordSize:], slot)
		} else {
			copy(elements[i*l.width:][:l.width], mem.Bytes([]uint64{slot}))
		}
		free = end
	}
	return free, nil
}
