package format

import (
	"encoding/binary"

	"github.com/parqvec/parqvec/internal/base/errs"
)

// ErrTruncated says that the bytes end inside a Thrift struct. It matches errs.ErrCorrupt, since the file
// is corrupt if the caller has no more bytes to fetch.
var ErrTruncated = errs.Corrupt("metadata is cut short")

var errLongVarint = errs.Corrupt("metadata has a varint of more than 64 bits")

// The compact protocol's wire types.
const (
	wireStop = iota
	wireTrue
	wireFalse
	wireI8
	wireI16
	wireI32
	wireI64
	wireDouble
	wireBinary
	wireList
	wireSet
	wireMap
	wireStruct
	wireUUID
)

// A field is id<<4 | wire type, so that one case of a switch matches both, and
// a known id with the wrong type is left to the default, which skips it.
type field int64

// noField comes before the first field of a struct and after the last.
const noField field = 0

func (f field) id() int64    { return int64(f >> 4) }
func (f field) wire() byte   { return byte(f & 15) }
func (f field) isTrue() bool { return f.wire() == wireTrue }

// A fieldSet records which of a struct's fields were decoded, a bit for each id.
type fieldSet uint32

func (s *fieldSet) add(f field)    { *s |= 1 << uint64(f.id()) }
func (s fieldSet) has(id int) bool { return s&(1<<id) != 0 }

// A requirement names a field without which its struct cannot be used.
type requirement struct {
	id   int
	name string
}

// A decoder reads compact protocol values from b. Its first error sticks and
// moves pos to the end, where every read gives zero and every struct ends, so
// callers check err once.
type decoder struct {
	b   []byte
	pos int
	err error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.pos = len(d.b)
}

func (d *decoder) left() int { return len(d.b) - d.pos }

// require fails unless the struct called owner had all the fields.
func (d *decoder) require(seen fieldSet, owner string, fields []requirement) {
	for _, f := range fields {
		if !seen.has(f.id) && d.err == nil {
			d.fail(errs.Corrupt("%s lacks the required field %s", owner, f.name))
		}
	}
}

// nonNegative fails if the size or count called name is negative.
func (d *decoder) nonNegative(name string, value int64) {
	if value < 0 {
		d.fail(errs.Corrupt("%s is negative (%d)", name, value))
	}
}

// next reads the header of the field that follows last.
func (d *decoder) next(last field) field {
	header := field(d.byte())
	switch {
	case header.wire() == wireStop:
		return noField
	case header.id() == 0:
		return field(d.i32())<<4 | header
	default:
		return last&^15 + header
	}
}

func (d *decoder) byte() byte {
	if d.pos >= len(d.b) {
		d.fail(ErrTruncated)
		return 0
	}
	d.pos++
	return d.b[d.pos-1]
}

func (d *decoder) uvarint() uint64 {
	if d.pos < len(d.b) && d.b[d.pos] < 0x80 { // most are enums and small counts
		d.pos++
		return uint64(d.b[d.pos-1])
	}
	value, size := binary.Uvarint(d.b[d.pos:])
	switch {
	case size > 0:
		d.pos += size
	case size == 0:
		d.fail(ErrTruncated)
	default:
		d.fail(errLongVarint)
	}
	return value
}

// i32 drops the bits past 32 as Thrift does, for writers that extend the sign.
func (d *decoder) i32() int32 {
	zigzag := uint32(d.uvarint())
	return int32(zigzag>>1) ^ -int32(zigzag&1)
}

func (d *decoder) i64() int64 {
	zigzag := d.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// fit checks a count of things that take at least a byte each.
func (d *decoder) fit(count uint64) int {
	if count > uint64(d.left()) {
		d.fail(ErrTruncated)
		return 0
	}
	return int(count)
}

// binary returns a view of b, which is not nil even when it is empty.
func (d *decoder) binary() []byte {
	size := d.fit(d.uvarint())
	d.pos += size
	return d.b[d.pos-size : d.pos : d.pos]
}

// list reads a list's header. If the elements are not of the wanted wire type,
// it skips them and reports false. An empty list may state any type, and an
// integer of any width passes for an i32, as they look the same on the wire.
func (d *decoder) list(want byte) (count int, ok bool) {
	start := d.pos
	header := d.byte()
	size, wire := uint64(header>>4), header&15
	if size == 15 {
		size = d.uvarint()
	}
	if wire == wireI16 || wire == wireI64 {
		wire = wireI32
	}
	if size > 0 && wire != want {
		d.pos = start
		d.skip(wireList)
		return 0, false
	}
	return d.fit(size), true
}

// scalars holds the i32 and boolean fields of a small struct, by id.
type scalars struct {
	i32          [8]int32
	seen, falses fieldSet // the i32 fields; the boolean fields that are false
}

func (d *decoder) scalars() (s scalars) {
	for f := d.next(noField); f != noField; f = d.next(f) {
		switch {
		case f.wire() == wireI32 && uint64(f.id()) < uint64(len(s.i32)):
			s.i32[f.id()] = d.i32()
			s.seen.add(f)
		case f.wire() == wireFalse:
			s.falses.add(f)
		default:
			d.skip(f)
		}
	}
	return s
}
