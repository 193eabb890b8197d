package arrowmeta

import "encoding/binary"

// A buffer holds a FlatBuffer. A read outside it gives zero, and marks it as damaged.
type buffer struct {
	bytes   []byte
	damaged bool
}

func (b *buffer) has(at, size int64) bool {
	if at < 0 || at+size > int64(len(b.bytes)) {
		b.damaged = true
	}
	return !b.damaged
}

func (b *buffer) uint16(at int64) int64 {
	if !b.has(at, 2) {
		return 0
	}
	return int64(binary.LittleEndian.Uint16(b.bytes[at:]))
}

func (b *buffer) uint32(at int64) int64 {
	if !b.has(at, 4) {
		return 0
	}
	return int64(binary.LittleEndian.Uint32(b.bytes[at:]))
}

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
	if at, found := t.find(field); found && t.has(at, 1) {
		return t.bytes[at]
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

func (t table) stringField(field int64) []byte {
	if first, size := t.vectorField(field); t.has(first, size) {
		return t.bytes[first : first+size]
	}
	return nil
}
