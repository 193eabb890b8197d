package format

import (
	"encoding/binary"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// maxDepth bounds the nesting of a skipped value, and with it the stack. It is
// Thrift's own default; Parquet's structs nest less than ten deep.
const maxDepth = 64

// Skipping is nearly all the work of opening a wide file, so these functions
// keep the position in a register: they take it, and return the position after
// the value or one of these failures. As unsigned numbers the failures lie past
// the end of any slice, so a bounds check catches them too.
const (
	cutShort = -1 - iota
	tooDeep
	badWireType
	longVarint
)

var skipErrors = [...]error{
	^cutShort:    ErrTruncated,
	^tooDeep:     errs.Corrupt("metadata nests more than %d deep", maxDepth),
	^badWireType: errs.Corrupt("metadata has an unknown Thrift type"),
	^longVarint:  errLongVarint,
}

// skip passes over the value of f.
func (d *decoder) skip(f field) {
	if f.wire() <= wireFalse {
		return // the value was in the header
	}
	if end := skipValue(d.b, d.pos, f.wire(), maxDepth); end >= 0 {
		d.pos = end
	} else {
		d.fail(skipErrors[^end])
	}
}

// skipValue passes over a value as a list holds it: a boolean takes a byte.
func skipValue(b []byte, pos int, wire byte, depth int) int {
	switch wire {
	case wireTrue, wireFalse, wireI8:
		return skipBytes(b, pos, 1)
	case wireI16, wireI32, wireI64:
		return skipVarint(b, pos)
	case wireDouble:
		return skipBytes(b, pos, 8)
	case wireUUID:
		return skipBytes(b, pos, 16)
	case wireBinary:
		size, pos := readSize(b, pos)
		if pos < 0 {
			return pos
		}
		return pos + size
	case wireList, wireSet:
		return skipList(b, pos, depth)
	case wireMap:
		return skipMap(b, pos, depth)
	case wireStruct:
		return skipStruct(b, pos, depth)
	}
	return badWireType
}

// skipStruct handles the wire types of a column chunk itself, to save a call.
func skipStruct(b []byte, pos, depth int) int {
	if depth == 0 {
		return tooDeep
	}
	for uint(pos) < uint(len(b)) {
		header := b[pos]
		pos++
		wire := header & 15
		if wire == wireStop {
			return pos
		}
		if header == wire { // the id follows in full
			pos = skipVarint(b, pos)
			if pos < 0 {
				break
			}
		}
		switch {
		case wire-wireI16 <= wireI64-wireI16:
			pos = skipVarint(b, pos)
		case wire == wireBinary && uint(pos) < uint(len(b)) && b[pos] < 0x80:
			pos = skipBytes(b, pos, 1+int(b[pos]))
		case wire == wireList:
			pos = skipList(b, pos, depth-1)
		case wire == wireStruct:
			pos = skipStruct(b, pos, depth-1)
		case wire > wireFalse:
			pos = skipValue(b, pos, wire, depth-1)
		}
	}
	return min(pos, cutShort)
}

func skipList(b []byte, pos, depth int) int {
	if depth == 0 {
		return tooDeep
	}
	if uint(pos) >= uint(len(b)) {
		return cutShort
	}
	count, wire := int(b[pos]>>4), b[pos]&15
	pos++
	if count == 15 {
		count, pos = readSize(b, pos)
	}
	for ; count > 0 && pos >= 0; count-- {
		switch wire {
		case wireI32, wireI64:
			pos = skipVarint(b, pos)
		case wireStruct:
			pos = skipStruct(b, pos, depth-1)
		default:
			pos = skipValue(b, pos, wire, depth-1)
		}
	}
	return pos
}

func skipMap(b []byte, pos, depth int) int {
	if depth == 0 {
		return tooDeep
	}
	count, pos := readSize(b, pos)
	if count == 0 {
		return pos // an empty map states no types
	}
	keyWire, valueWire := b[pos]>>4, b[pos]&15
	pos++
	for ; count > 0 && pos >= 0; count-- {
		pos = skipValue(b, pos, keyWire, depth-1)
		if pos >= 0 {
			pos = skipValue(b, pos, valueWire, depth-1)
		}
	}
	return pos
}

func skipVarint(b []byte, pos int) int {
	for ; uint(pos) < uint(len(b)); pos++ {
		if b[pos] < 0x80 {
			return pos + 1
		}
	}
	return cutShort
}

func skipBytes(b []byte, pos, size int) int {
	if size > len(b)-pos {
		return cutShort
	}
	return pos + size
}

// readSize reads a length or count, which cannot exceed the bytes that follow.
// On failure the size is zero.
func readSize(b []byte, pos int) (size, next int) {
	value, n := binary.Uvarint(b[pos:])
	switch {
	case n < 0:
		return 0, longVarint
	case n == 0 || value > uint64(len(b)-pos-n):
		return 0, cutShort
	}
	return int(value), pos + n
}
