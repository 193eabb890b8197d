package arrow

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/parqvec/parqvec/decode"
	"github.com/parqvec/parqvec/internal/base/mem"
	"github.com/parqvec/parqvec/internal/columnar/kernel"
)

// A view has a length, and then either a short value or its first 4 bytes, a buffer's number and an offset.
type view [arrow.ViewHeaderSizeBytes]byte

const maxInline = 12

// fillViews points into the scan's page where it can, and otherwise into a copy of the values.
func fillViews(c *converter, m *mapping, s slots) (contents, error) {
	buffer := c.buffer(mem.SizeOf[view]() * s.size())
	views, isText := mem.Cast[view](buffer.Bytes()), m.Type.ID() == arrow.STRING_VIEW
	if data, start := c.wrapPage(s, isText && !c.opts.KeepInvalidUTF8); data != nil {
		for i, span := range s.Spans()[s.start:s.end] {
			views[i].set(data.Bytes(), span.Offset-start, span.Length)
		}
		return flat(buffer, data), nil
	}
	fill := fillBinary
	if isText {
		fill = fillStrings
	}
	copied, err := fill(c, m, s)
	if err != nil {
		return contents{}, err
	}
	offsets, data, longest := mem.Cast[uint32](copied.buffers[0].Bytes()), copied.buffers[1], uint32(0)
	for i := range views {
		length := offsets[i+1] - offsets[i]
		views[i].set(data.Bytes(), offsets[i], length)
		longest = max(longest, length)
	}
	if longest <= maxInline {
		return flat(buffer), nil
	}
	return flat(buffer, data), nil
}

func (v *view) set(data []byte, offset, length uint32) {
	word := new([maxInline]byte)
	if int64(offset) <= int64(cap(data)-len(word)) {
		word = (*[maxInline]byte)(data[offset:cap(data)])
	} else if length > 0 {
		copy(word[:], data[offset:])
	}
	low, high := binary.LittleEndian.Uint64(word[:]), binary.LittleEndian.Uint64(word[4:])
	low &= 1<<(8*min(length, 4)) - 1
	high &= 1<<(8*(max(length, 4)-4)) - 1
	if length > maxInline {
		high = uint64(offset) << 32
	}
	binary.LittleEndian.PutUint64(v[:], uint64(length)|low<<32)
	binary.LittleEndian.PutUint64(v[8:], high)
}

// wrapPage returns the part of a page that holds the values, and its offset. It returns nil unless that part has nothing
// else but their lengths: rows that a filter has dropped must not travel with the record.
func (c *converter) wrapPage(s slots, mustBeText bool) (_ *memory.Buffer, start uint32) {
	if s.Indexed {
		return nil, 0
	}
	spans := s.Spans()[s.start:s.end]
	var end uint32
	for _, span := range spans {
		switch {
		case span.Length == 0:
			continue
		case end == 0:
			start = span.Offset
		case span.Offset < end || !onlyLengths(s.Bytes[end:span.Offset], span.Length):
			return nil, 0
		}
		end = span.Offset + span.Length
	}
	part := s.Bytes[start:end]
	if len(part) <= maxInline*len(spans)/2 || mustBeText && !isASCII(part) && !eachIsText(s.Bytes[:end], start, spans) {
		return nil, 0
	}
	return c.wrap(part, s.BytesOwner, 1), start
}

// onlyLengths reports whether the gap before a value is empty, or has its PLAIN length after those of any empty values.
func onlyLengths(gap []byte, length uint32) bool {
	for len(gap) > 4 && gap[0] == 0 {
		gap = gap[1:]
	}
	return len(gap) == 0 || len(gap) == 4 && binary.LittleEndian.Uint32(gap) == length
}

// eachIsText reports whether all values are UTF-8. They lie in source[start:], which is itself UTF-8 unless a length spoils it.
func eachIsText(source []byte, start uint32, spans []decode.Span) bool {
	isBoundary := func(at uint32) bool { return int(at) == len(source) || utf8.RuneStart(source[at]) }
	isAllText := kernel.ValidUTF8(source[start:])
	for _, span := range spans {
		end := span.Offset + span.Length
		if span.Length > 0 && (!isAllText || !isBoundary(span.Offset) || !isBoundary(end)) && !kernel.ValidUTF8(source[span.Offset:end]) {
			return false
		}
	}
	return true
}
