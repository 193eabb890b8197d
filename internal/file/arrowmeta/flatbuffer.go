package arrowmeta

import (
	"math/bits"
	"strings"
)

// A buffer holds a FlatBuffer in base64, and decodes only the bytes that are read: a few
// for each column. A read outside it, or of bad text, gives zero and marks it as damaged.
type buffer struct {
	text    string
	damaged bool
}

const notADigit = 0xff

var base64Digits = func() (digits [256]byte) {
	for c := range digits {
		digits[c] = byte(strings.IndexByte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", byte(c)))
	}
	return digits
}()

// uint reads a little-endian number of up to 4 bytes.
func (b *buffer) uint(at int64, size uint64) int64 {
	firstBit := 8 * uint64(at)
	first, end := firstBit/6, (firstBit+8*size+5)/6
	if at < 0 || end > uint64(len(b.text)) {
		b.damaged = true
		return 0
	}
	var stream uint64
	var all byte
	for i := first; i < end; i++ {
		digit := base64Digits[b.text[i]]
		stream, all = stream<<6|uint64(digit), all|digit
	}
	if all == notADigit {
		b.damaged = true
		return 0
	}
	stream >>= (6*end - firstBit - 8*size) & 63
	return int64(bits.ReverseBytes64(stream << ((64 - 8*size) & 63)))
}

func (b *buffer) uint16(at int64) int64 { return b.uint(at, 2) }
func (b *buffer) uint32(at int64) int64 { return b.uint(at, 4) }

// follow returns the position that the offset at a position points to.
func (b *buffer) follow(at int64) int64 { return at + b.uint32(at) }

// A table finds its fields through its vtable: two sizes, and then an offset for each.
type table struct {
	*buffer
	start, vtable, vtableSize int64
}

// tableAt returns the table that the offset at a position points to.
func (b *buffer) tableAt(at int64) table {
	start := b.follow(at)
	vtable := start - int64(int32(b.uint32(start)))
	return table{b, start, vtable, b.uint16(vtable)}
}

// find returns the position of a field, if the table has it.
func (t table) find(field int64) (at int64, found bool) {
	entry := 4 + 2*field
	if entry >= t.vtableSize {
		return 0, false
	}
	offset := t.uint16(t.vtable + entry)
	return t.start + offset, offset != 0
}

func (t table) byteField(field int64) byte {
	if at, found := t.find(field); found {
		return byte(t.uint(at, 1))
	}
	return 0
}

func (t table) shortField(field, absent int64) int64 {
	if at, found := t.find(field); found {
		return t.uint16(at)
	}
	return absent
}

func (t table) intField(field int64) int32 {
	if at, found := t.find(field); found {
		return int32(t.uint32(at))
	}
	return 0
}

// tableField returns a table of no fields for one that is absent.
func (t table) tableField(field int64) (inner table, found bool) {
	if at, found := t.find(field); found {
		return t.tableAt(at), true
	}
	return table{buffer: t.buffer}, false
}

// vectorField returns the position of the first element, and their number.
func (t table) vectorField(field int64) (first, count int64) {
	at, found := t.find(field)
	if !found {
		return 0, 0
	}
	at = t.follow(at)
	return at + 4, t.uint32(at)
}

// stringField returns "" for a string of more than maxSize bytes.
func (t table) stringField(field int64, maxSize int) string {
	first, size := t.vectorField(field)
	if size > int64(maxSize) {
		return ""
	}
	bytes := make([]byte, size)
	for i := range bytes {
		bytes[i] = byte(t.uint(first+int64(i), 1))
	}
	return string(bytes)
}
